"""The one way in: a URL goes in, and what a visitor sees comes out."""

import asyncio
from collections.abc import Mapping
from contextlib import AsyncExitStack
from typing import Self

from msgspec.structs import asdict

from pagequilt.errors import FetchError
from pagequilt.fairness import Slots
from pagequilt.settings import Settings
from pagequilt.web.guard import AddressGuard
from pagequilt.web.outbound import Reply
from pagequilt.web.rendered import Rendered, View
from pagequilt.web.urls import is_web_url, resolve
from pagequilt_fetcher.browser.devtools import BrowserGoneError, DevToolsError
from pagequilt_fetcher.browser.driver import Script
from pagequilt_fetcher.browser.identity import Identity
from pagequilt_fetcher.browser.loading import too_large
from pagequilt_fetcher.browser.pool import BrowserPool
from pagequilt_fetcher.browser.program import find_browser
from pagequilt_fetcher.browser.sight.view import view_of
from pagequilt_fetcher.browser.tabs import Purpose
from pagequilt_fetcher.browser.visit import AnswerHook, Capture, RenderRequest, UrlCheck, Visit
from pagequilt_fetcher.cookie_jar import CookieJar

_INLINE_SNAPSHOT_BYTES = 1_000_000  # a larger one would hold up the event loop for over 50 ms


class Renderer:
    """Starts the browser when it is first needed, and stops it when it has long been idle."""

    def __init__(self, settings: Settings, guard: AddressGuard) -> None:
        self._settings = settings
        self._pool = BrowserPool(settings, guard)
        self._exit = AsyncExitStack()
        # Two limits, so that a crawl never makes a refresh wait.
        self._private_slots = Slots(settings.render_concurrency)
        self._session_slots = Slots(settings.render_concurrency)

    @property
    def available(self) -> bool:
        return find_browser(self._settings.browser) is not None

    @property
    def is_expected(self) -> bool:
        """A browser that the settings name and that is not there is a fault, not a choice."""
        return bool(self._settings.browser) or self.available

    async def __aenter__(self) -> Self:
        await self._exit.enter_async_context(self._pool.running())
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._exit.aclose()

    async def render(
        self,
        url: str,
        *,
        user_agent: str,
        cookies: str = "",
        headers: Mapping[str, str] | None = None,
        jar: CookieJar | None = None,
        storage: str = "",
        script: Script | None = None,
        check_url: UrlCheck | None = None,
        on_answer: AnswerHook | None = None,
        session: str | None = None,
        with_styles: bool = True,
        answer: Reply | None = None,
    ) -> Rendered:
        """Any status is a result; no page is a FetchError.

        `check_url` is awaited before each top-level request, and may raise; its time is not
        counted. `on_answer` is awaited once that request's document has all come. Renders with the
        same `session` share tabs, cookies and cache; without one, nothing is shared. Without
        `with_styles`, fonts are not loaded and no styles are kept for clips. An `answer` already
        fetched from `url` stands in for the first request. `jar` and `storage` are those of a
        signed-in session. A `script` uses the page once it has settled, before it is read.
        """
        address = resolve(url, url)
        if address is None or not is_web_url(address):
            raise FetchError("bad_url", "Only http and https URLs can be rendered.")
        identity = Identity.of(address, user_agent, cookies, headers or {})
        identity = identity.signed_in(address, jar, storage) if jar else identity
        request = RenderRequest(
            address, Purpose(session, identity, with_styles), check_url, on_answer, answer, script
        )
        slots = self._session_slots if session else self._private_slots
        async with slots.hold(lendable=True):
            capture = await self._capture(request)
            view = await _view_of(capture.snapshot)
        if len(view.html) > self._settings.max_page_bytes:
            raise too_large(self._settings.max_page_bytes)
        return Rendered(
            **asdict(view),
            url=capture.url,
            status=capture.navigation.status,
            headers=capture.navigation.headers,
            redirects=tuple(capture.navigation.before),
            settled=capture.settled,
            outage=capture.outage,
        )

    async def _capture(self, request: RenderRequest) -> Capture:
        # Another page may have crashed the browser, so each page gets a second try.
        for _ in range(2):
            try:
                return await self._visit(request)
            except (BrowserGoneError, DevToolsError):
                continue
        raise FetchError("crashed", "The browser crashed twice while it showed this page.")

    async def _visit(self, request: RenderRequest) -> Capture:
        seconds = self._settings.render_timeout
        async with self._pool.borrow(request.purpose.proxy) as tabs:
            try:
                async with (
                    asyncio.timeout(seconds) as deadline,
                    tabs.lend(request.purpose, request.url) as tab,
                ):
                    proxy = tabs.browser.proxies.way_through(request.purpose.proxy)
                    visit = Visit(tab, request, proxy, self._settings)
                    return await visit.run(deadline)
            except TimeoutError:
                self._pool.suspect(tabs)
                message = f"The page did not finish loading within {seconds:g} seconds."
                raise FetchError("timeout", message) from None


async def _view_of(snapshot: bytes) -> View:
    if len(snapshot) > _INLINE_SNAPSHOT_BYTES:
        return await asyncio.to_thread(view_of, snapshot)
    return view_of(snapshot) if snapshot else View()
