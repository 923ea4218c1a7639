"""The two ways through a site's forms: plain HTTP, and the browser."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from http import HTTPStatus

import httpx

from pagequilt.errors import FetchError
from pagequilt.web.urls import is_web_url, origin_of, resolve
from pagequilt_fetcher.answers import Answer
from pagequilt_fetcher.browser.driver import Driver, Outgoing
from pagequilt_fetcher.pacing import Urgency
from pagequilt_fetcher.polite import MAX_REDIRECTS, PoliteClient, Secrets
from pagequilt_fetcher.signing_in.forms import Form
from pagequilt_fetcher.signing_in.password import Password, sent_elsewhere
from pagequilt_fetcher.signing_in.procedure import Entries, NeedsBrowserError
from pagequilt_fetcher.signing_in.screens import Entrance, Screen

Reader = Callable[[Answer], Awaitable[Screen]]

_SEND_AGAIN = (HTTPStatus.TEMPORARY_REDIRECT, HTTPStatus.PERMANENT_REDIRECT)
# What a server says to a form that only a script was meant to send.
_NOT_A_FORM_HANDLER = (404, 405, 415, 501)


@dataclass
class OverHttp:
    client: PoliteClient
    secrets: Secrets
    password: Password
    read: Reader
    urgency: Urgency  # of the next request
    has_browser: bool

    async def open(self, url: str) -> Screen:
        urgency, self.urgency = self.urgency, Urgency.UNDER_WAY
        page = url.partition("#")[0]
        reply = await self.client.get_page(page, urgency=urgency, secrets=self.secrets)
        return await self.read(Answer.of(reply))

    async def enter(self, entrance: Entrance) -> Screen:
        if not entrance.url or "#" in entrance.url:
            raise NeedsBrowserError
        return await self.open(entrance.url)

    async def submit(self, screen: Screen, form: Form, entries: Entries) -> Screen:
        if form.needs_browser or (form.has_scripts and self.has_browser):
            raise NeedsBrowserError
        url, fields = form.action, [*form.others, *((c.name, text) for c, text in entries)]
        content_type, body = _encoded(fields, form.is_multipart)
        # Frameworks take a form without these for a forgery.
        headers = {"origin": origin_of(screen.url), "referer": screen.url.partition("#")[0]}
        headers["content-type"] = content_type
        for _ in range(MAX_REDIRECTS):
            self.password.require_home(url)
            reply = await self.client.post_form(url, body, headers, self.secrets)
            location = reply.headers.get("location") if 300 < reply.status < 400 else None
            if not location:
                if reply.status in _NOT_A_FORM_HANDLER and screen.has_scripts:
                    raise NeedsBrowserError
                return await self.read(Answer.of(reply))
            url = (resolve(url, location) or "").partition("#")[0]
            if not is_web_url(url):
                break
            if reply.status not in _SEND_AGAIN:
                return await self.open(url)
        raise FetchError("redirect_loop", "The site's sign-in redirects, and never shows a page.")


def _encoded(fields: list[tuple[str, str]], is_multipart: bool) -> tuple[str, bytes]:
    if not is_multipart:
        query = httpx.QueryParams(tuple(fields))
        return "application/x-www-form-urlencoded", str(query).encode()
    parts = [(name, (None, value)) for name, value in fields]
    request = httpx.Request("POST", "/", files=parts)
    return request.headers["content-type"], request.read()


class InBrowser:
    def __init__(self, driver: Driver, password: Password, read: Reader) -> None:
        self._driver = driver
        self._password = password
        self._read = read
        self._stopped: str | None = None  # where the page tried to send the password

    async def look(self) -> Screen:
        return await self._read(Answer.of(await self._driver.look(), with_nodes=True))

    async def open(self, url: str) -> Screen:
        await self._driver.open(url)
        return await self.look()

    async def enter(self, entrance: Entrance) -> Screen:
        if entrance.url:
            return await self.open(entrance.url)
        await self._driver.click(entrance.node)
        return await self.look()

    async def submit(self, screen: Screen, form: Form, entries: Entries) -> Screen:
        driver = self._driver
        for control, _ in entries:
            self._password.require_home(driver.frame_url_of(control.node))
        await driver.restrict(self._may_send)
        for control, text in entries:
            await driver.type(control.node, text)
        await driver.settle()
        # A page may enable its button only now, or have sent a code at its last digit.
        now = await self.look()
        if now.form and now.form.stage == form.stage:
            field = now.form.password or next(iter(now.form.code), now.form.username)
            if now.form.button:
                await driver.click(now.form.button.node)
            elif field:
                await driver.press_enter(field.node)
            now = await self.look()
        if self._stopped:
            raise sent_elsewhere(self._stopped)
        return now

    def _may_send(self, request: Outgoing) -> bool:
        """A script can disguise the password, so other sites get no request with a body at all."""
        if self._password.may_go_to(request.url):
            return True
        if self._password.is_in(request.text):
            self._stopped = request.url
            return False
        return request.method in ("GET", "HEAD", "OPTIONS")
