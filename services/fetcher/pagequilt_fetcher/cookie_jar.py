"""The cookies of a session or of one fetch, in a form that HTTP, browser and store all take."""

import time
from collections.abc import Iterable
from http.cookiejar import parse_ns_headers  # type: ignore[attr-defined]

from ada_url import URL
from msgspec import Struct

from pagequilt.web.urls import origin_of
from pagequilt_fetcher.sites import site_of

MAX_COOKIES = 180  # as Chromium keeps for one site
MAX_COOKIE_LENGTH = 4096


class Cookie(Struct, frozen=True):
    name: str
    value: str
    domain: str  # with a leading dot if it is for subdomains too
    path: str = "/"
    secure: bool = False
    http_only: bool = False
    expires: float | None = None

    def is_for_host(self, host: str) -> bool:
        return f".{host}".endswith(self.domain) if self.domain[:1] == "." else host == self.domain

    def is_for(self, url: URL) -> bool:
        path = url.pathname
        return (
            self.is_for_host(url.hostname)
            and (path == self.path or path.startswith(self.path.removesuffix("/") + "/"))
            and (not self.secure or url.protocol == "https:")
        )


class CookieJar:
    """Takes and gives cookies only for the sites of `urls`."""

    def __init__(self, urls: Iterable[str], cookies: Iterable[Cookie] = ()) -> None:
        self.urls = tuple(urls)
        self._sites = {site_of(origin_of(url)) for url in self.urls}
        self._cookies: dict[tuple[str, str, str], Cookie] = {}
        self.replace(cookies)

    @property
    def cookies(self) -> list[Cookie]:
        now = time.time()
        live = [c for c in self._cookies.values() if c.expires is None or c.expires > now]
        return live[-MAX_COOKIES:]

    def replace(self, cookies: Iterable[Cookie]) -> None:
        self._cookies = {(each.name, each.domain, each.path): each for each in cookies}

    def header_for(self, url: str, others: str = "") -> str:
        """A Cookie header. Of `others`, those stay that the site has not renewed or deleted."""
        address = URL(url)
        if site_of(address.origin) not in self._sites:
            return others
        ours = [each for each in self.cookies if each.is_for(address)]
        names = {each.name for each in self._cookies.values() if each.is_for(address)}
        pairs = [pair for pair in others.split("; ") if pair.partition("=")[0] not in names]
        ours.sort(key=lambda each: -len(each.path))
        return "; ".join(filter(None, [*(f"{each.name}={each.value}" for each in ours), *pairs]))

    def take(self, url: str, set_cookie_headers: list[str]) -> None:
        address = URL(url)
        if site_of(address.origin) not in self._sites:
            return
        for (name, value), *attributes in parse_ns_headers(set_cookie_headers):
            cookie = _cookie_of(address, name, value or "", dict(attributes))
            if cookie.is_for_host(address.hostname) and len(cookie.value) <= MAX_COOKIE_LENGTH:
                self._cookies[cookie.name, cookie.domain, cookie.path] = cookie


def _cookie_of(url: URL, name: str, value: str, given: dict[str, str | int | None]) -> Cookie:
    attributes = {key.lower(): each for key, each in given.items()}
    domain = str(attributes.get("domain") or "").lower().lstrip(".")
    path, age = str(attributes.get("path") or ""), str(attributes.get("max-age") or "")[:12]
    date = attributes.get("expires")
    expires = time.time() + int(age) if age.removeprefix("-").isdecimal() else date
    return Cookie(
        name,
        value,
        domain=f".{domain}" if domain and not url.host_type else url.hostname,
        path=path if path.startswith("/") else url.pathname.rpartition("/")[0] or "/",
        secure="secure" in attributes and url.protocol == "https:",
        http_only="httponly" in attributes,
        expires=None if expires is None else float(expires),
    )
