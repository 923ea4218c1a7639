"""Fetching as a good guest: the blocklist, robots.txt and the site's pace, at every redirect."""

import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import httpx

from pagequilt.encryption import Keyring
from pagequilt.errors import FetchError
from pagequilt.service.runtime import Clock
from pagequilt.settings.fetching import FetchSettings
from pagequilt.store import Store
from pagequilt.web.media_types import XHTML, may_be_html, media_type
from pagequilt.web.outbound import Outbound, Reply, user_agent
from pagequilt.web.urls import is_web_url, may_get_secrets, origin_of, resolve
from pagequilt_fetcher.cookie_jar import CookieJar
from pagequilt_fetcher.pacing import Pacer, Part, Urgency
from pagequilt_fetcher.robots import MAX_ROBOTS_BYTES, RECHECK_REFUSAL_SECONDS, Robots, Rules
from pagequilt_fetcher.sites import is_listed, site_of

if TYPE_CHECKING:
    from pagequilt.records.sources import Source

MAX_REDIRECTS = 20  # as in browsers
MAX_PROBED_BYTES = 8 << 20
_SMALL_BYTES = 32 << 10  # cheaper to read than to open another connection
_REDIRECTS = (301, 302, 303, 307, 308)
_SURROGATE = re.compile("[\udc80-\udcff]")
_ACCEPT_PAGE = "text/html,application/xhtml+xml;q=0.9,*/*;q=0.5"


@dataclass(frozen=True)
class Secrets:
    """A source's cookies and headers, and the URL that they were given for."""

    url: str
    cookies: str = field(default="", repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    # Of a signed-in session. The jar takes in what the site sets.
    jar: CookieJar | None = field(default=None, repr=False)
    storage: str = field(default="", repr=False)

    @classmethod
    def of(cls, source: "Source", keys: Keyring) -> "Secrets":
        """Raises FetchError if they are lost: signed out, the site would show other content."""
        words = {"sign_in": "sign-in details", "step_texts": "secret texts of the steps"}
        if lost := " and ".join(words.get(name, name) for name in source.lost_secrets(keys)):
            raise FetchError(
                "secrets_lost",
                f"The {lost} of this source were encrypted with a key that pagequilt no longer "
                "has. Enter them again in the source's settings; until then it is not fetched.",
            )
        headers = json.loads(keys.decrypt(source.headers) or "{}")
        return cls(source.url, keys.decrypt(source.cookies), headers)

    def for_request(self, url: str) -> dict[str, str]:
        if not (self.cookies or self.headers) or not may_get_secrets(self.url, url):
            return {}
        headers = {name.lower(): value for name, value in self.headers.items()}
        return _with_cookies(headers, self.cookies)


@dataclass(frozen=True)
class Validators:
    """What lets `url` answer 304."""

    url: str
    etag: str | None
    last_modified: str | None

    def for_request(self, url: str) -> dict[str, str]:
        if url != self.url:
            return {}
        # Prefer the ETag: a date misses two changes within one second.
        if self.etag:
            return {"if-none-match": self.etag}
        return {"if-modified-since": self.last_modified} if self.last_modified else {}


@dataclass(frozen=True)
class Fetched(Reply):
    """The last answer, whose `url` is the final one."""

    redirects: tuple[tuple[str, int], ...]  # each URL that sent us on, with its status


class PoliteClient:
    def __init__(
        self, settings: FetchSettings, store: Store, clock: Clock, outbound: Outbound
    ) -> None:
        self.user_agent = user_agent(settings)
        self._blocklist = settings.blocklist
        self._outbound = outbound
        self._pacer = Pacer(settings, store, clock)
        self._robots = Robots(store, clock, self._download_robots)

    async def get_page(
        self,
        url: str,
        *,
        urgency: Urgency = Urgency.REFRESH,
        secrets: Secrets | None = None,
        validators: Validators | None = None,
        wanted: Callable[[str], bool] | None = may_be_html,
        before_redirect: Callable[[str], None] | None = None,
    ) -> Fetched:
        """Any final status is an answer. Raises FetchError, or NotYetError to come back later.

        A body whose content type is not `wanted` is not downloaded. `before_redirect` may raise.
        """

        async def hop(at: str, jar: CookieJar | None, is_first: bool) -> Reply:
            if before_redirect and not is_first:
                before_redirect(at)
            headers = {"accept": _ACCEPT_PAGE}
            for extra in (secrets, validators):
                headers |= extra.for_request(at) if extra else {}
            async with self.permit(at, urgency if is_first else Urgency.UNDER_WAY):
                reply = await self._outbound.request(
                    "GET",
                    at,
                    headers=_with_session(_with_jar(headers, at, jar), at, secrets),
                    wants_body=partial(_is_wanted, wanted) if wanted else None,
                )
                _renew_session(reply, secrets)
                await self.pause_if_asked(at, reply.status, reply.headers)
                return reply

        return await _follow_redirects(url, hop)

    async def probe(self, url: str, before_redirect: Callable[[str], None]) -> Fetched:
        """See whether an address works, at the site's pace. A large file is not downloaded.

        It asks with GET, as many servers answer HEAD wrongly. A pause stops no page of the site.
        """

        async def hop(at: str, jar: CookieJar | None, is_first: bool) -> Reply:
            if not is_first:
                before_redirect(at)
            site = site_of(origin_of(at))
            await self._pacer.unpaused(site, "file")
            async with self.permit(at, Urgency.BACKGROUND if is_first else Urgency.UNDER_WAY):
                reply = await self._outbound.request(
                    "GET",
                    at,
                    headers=_with_jar({}, at, jar),
                    max_bytes=MAX_PROBED_BYTES,
                    truncate=True,
                    wants_body=_is_page_or_small,
                )
                await self._pacer.pause_if_asked(site, reply.status, reply.headers, "file")
                return reply

        return await _follow_redirects(url, hop)

    async def post_form(
        self, url: str, body: bytes, headers: Mapping[str, str], secrets: Secrets
    ) -> Reply:
        """Follows no redirect: the caller decides where the form may go."""
        sent = _with_session({"accept": _ACCEPT_PAGE, **secrets.for_request(url)}, url, secrets)
        async with self.permit(url, Urgency.UNDER_WAY):
            reply = await self._outbound.request(
                "POST", url, headers={**sent, **headers}, content=body
            )
            _renew_session(reply, secrets)
            await self.pause_if_asked(url, reply.status, reply.headers)
            return reply

    async def get_asset(
        self,
        url: str,
        *,
        max_bytes: int,
        part: Part | None,
        truncate: bool = False,
        headers: Mapping[str, str] | None = None,
        secrets: Secrets | None = None,
    ) -> Fetched:
        """Fetch a part of an allowed page. It needs no permit, but a site's pause still holds.

        If it is told to come back later, only other parts of its kind wait with it.
        """

        async def hop(at: str, jar: CookieJar | None, _: bool) -> Reply:
            self.check_not_blocklisted(at)
            await self._pacer.unpaused(site_of(origin_of(at)), part)
            sent = {**(headers or {}), **(secrets.for_request(at) if secrets else {})}
            # As in a browser, only a page's own origin learns its whole address.
            if "referer" in sent and (origin := origin_of(sent["referer"])) != origin_of(at):
                sent["referer"] = f"{origin}/"
            reply = await self._outbound.request(
                "GET",
                at,
                headers=_with_session(_with_jar(sent, at, jar), at, secrets),
                max_bytes=max_bytes,
                truncate=truncate,
            )
            await self._pacer.pause_if_asked(
                site_of(origin_of(at)), reply.status, reply.headers, part
            )
            return reply

        return await _follow_redirects(url, hop)

    @asynccontextmanager
    async def permit(self, url: str, urgency: Urgency) -> AsyncIterator[None]:
        """Permission to request one page, over HTTP or in the browser."""
        rules = await self.admit(url)
        async with self._pacer.permit(site_of(origin_of(url)), rules.crawl_delay, urgency):
            yield

    async def admit(self, url: str) -> Rules:
        """The site's robots.txt rules, or FetchError if they or the blocklist forbid the URL."""
        rules = await self.rules_for(url)
        if not rules.allows(url):
            rules = await self._robots.rules_for(origin_of(url), RECHECK_REFUSAL_SECONDS)
            if not rules.allows(url):
                raise FetchError("robots", "The site's robots.txt does not allow this page.")
        return rules

    async def rules_for(self, url: str) -> Rules:
        self.check_not_blocklisted(url)
        return await self._robots.rules_for(origin_of(url))

    async def pause_if_asked(self, url: str, status: int, headers: Mapping[str, str]) -> None:
        """Pause the site, for all replicas, if this answer asks for it."""
        await self._pacer.pause_if_asked(site_of(origin_of(url)), status, headers)

    def check_not_blocklisted(self, url: str) -> None:
        if self._blocklist and is_listed(url, self._blocklist):
            raise FetchError(
                "blocklisted", "The site is on the operator's blocklist (PAGEQUILT_BLOCKLIST)."
            )

    async def _download_robots(self, url: str) -> Reply:
        return await self.get_asset(url, max_bytes=MAX_ROBOTS_BYTES, part=None, truncate=True)


def _is_wanted(wanted: Callable[[str], bool], _: int, headers: httpx.Headers) -> bool:
    return wanted(headers.get("content-type", ""))


def _is_page_or_small(_: int, headers: httpx.Headers) -> bool:
    length = headers.get("content-length", "")
    is_small = length.isdecimal() and len(length) < 10 and int(length) <= _SMALL_BYTES
    return is_small or media_type(headers.get("content-type", "")) in ("text/html", XHTML)


def _with_cookies(headers: dict[str, str], cookies: str) -> dict[str, str]:
    if not cookies:
        return headers
    return headers | {"cookie": "; ".join(filter(None, (headers.get("cookie"), cookies)))}


def _with_jar(headers: dict[str, str], url: str, jar: CookieJar | None) -> dict[str, str]:
    if jar is None:
        return headers
    others = {name: value for name, value in headers.items() if name != "cookie"}
    return _with_cookies(others, jar.header_for(url, headers.get("cookie", "")))


def _with_session(headers: dict[str, str], url: str, secrets: Secrets | None) -> dict[str, str]:
    return _with_jar(headers, url, secrets.jar if secrets else None)


def _cookies_set_by(reply: Reply) -> list[str]:
    """Bytes that are not UTF-8 become lone surrogates, and are sent back as they came."""
    sent = (value for name, value in reply.headers.raw if name == b"set-cookie")
    return [value.decode(errors="surrogateescape") for value in sent]


def _renew_session(reply: Reply, secrets: Secrets | None) -> None:
    if secrets and secrets.jar:
        # A session is stored, and lone surrogates cannot be.
        storable = [each for each in _cookies_set_by(reply) if not _SURROGATE.search(each)]
        secrets.jar.take(reply.url, storable)


async def _follow_redirects(
    url: str, hop: Callable[[str, CookieJar | None, bool], Awaitable[Reply]]
) -> Fetched:
    redirects: list[tuple[str, int]] = []
    # By site. Some set a cookie and redirect to see it; it lasts for this fetch alone.
    jars: dict[str, CookieJar] = {}
    while len(redirects) <= MAX_REDIRECTS:
        reply = await hop(url, jars.get(site_of(origin_of(url))) if jars else None, not redirects)
        if reply.status not in _REDIRECTS or "location" not in reply.headers:
            return Fetched(url, reply.status, reply.headers, reply.body, tuple(redirects))
        redirects.append((url, reply.status))
        target = resolve(url, reply.headers["location"])
        if target is None or not is_web_url(target):
            raise FetchError(
                "bad_url", "The site redirects to something that is not a web address."
            )
        if cookies := _cookies_set_by(reply):
            jars.setdefault(site_of(origin_of(url)), CookieJar([url])).take(url, cookies)
        url = target.partition("#")[0]
    raise FetchError("redirect_loop", f"The site redirects more than {MAX_REDIRECTS} times.")
