"""Where the main frame goes: its requests, their answers and the redirects between them."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from ada_url import URL

from pagequilt.errors import FetchError
from pagequilt.web.rendered import Redirect
from pagequilt_fetcher.browser.devtools import Json
from pagequilt_fetcher.browser.proxy import GuardedProxy

MAX_REDIRECTS = 20
MAX_LOADS = 3  # of one address: a page may set a cookie and reload, but not for ever

Cause = Literal["refresh", "script"]


@dataclass
class Navigation:
    """One navigation, with the HTTP redirects that it met."""

    request: str
    url: str
    before: list[Redirect]
    status: int = 0
    headers: dict[str, str] = field(default_factory=dict)
    media_type: str = ""
    size: int = 0

    def answered(self, status: int, headers: Json) -> None:
        self.status = status
        self.headers = {name.lower(): text.replace("\n", ", ") for name, text in headers.items()}


class NavigationHistory:
    def __init__(self) -> None:
        self.shown: Navigation | None = None
        self.under_way: Navigation | None = None
        self.cause: Cause = "script"
        self._loads: Counter[str] = Counter()

    def navigation_of(self, request: str) -> Navigation | None:
        legs = (self.under_way, self.shown)
        return next(
            (navigation for navigation in legs if navigation and navigation.request == request),
            None,
        )

    def request(self, request: str, url: str, redirect_status: int | None) -> None:
        if redirect_status and (navigation := self.under_way):
            before = [*navigation.before, Redirect(navigation.url, redirect_status, "http")]
        elif navigation := self.shown:
            before = [*navigation.before, Redirect(navigation.url, navigation.status, self.cause)]
        else:
            before = []
        if len(before) > MAX_REDIRECTS:
            raise _redirect_loop()
        self.under_way = Navigation(request, url, before)

    def may_load(self, url: str) -> bool:
        """False for a page that keeps reloading itself, which is then read as it is."""
        self._loads[url] += 1
        if self._loads[url] <= MAX_LOADS:
            return True
        if self.shown and self.shown.url.partition("#")[0] == url:
            return False
        raise _redirect_loop()

    def start_afresh(self) -> None:
        self._loads.clear()
        if self.shown:
            self.shown.before.clear()

    def arrive(self) -> None:
        self.shown, self.under_way = self.under_way, None


def _redirect_loop() -> FetchError:
    return FetchError("redirect_loop", "The site keeps redirecting, and never shows a page.")


def explain(error: str, url: str, proxy: GuardedProxy) -> FetchError:
    """Put one of Chromium's network errors into the words of a plain fetch."""
    address = URL(url)
    host, name = address.host, error.removeprefix("net::")
    if name == "ERR_SOCKS_CONNECTION_FAILED":
        return proxy.failure_of(url) or FetchError("unreachable", f"{host} is unreachable.")
    if name.startswith("ERR_CERT"):
        return FetchError("tls", f"The TLS certificate of {host} was refused ({name}).")
    if "SSL" in name:
        return FetchError("tls", f"No TLS connection could be made to {host} ({name}).")
    if name == "ERR_TOO_MANY_REDIRECTS":
        return _redirect_loop()
    if name == "ERR_UNSAFE_PORT":
        return FetchError("bad_url", f"Browsers do not connect to port {address.port}.")
    if name in ("ERR_UNSAFE_REDIRECT", "ERR_UNKNOWN_URL_SCHEME", "ERR_INVALID_REDIRECT"):
        return not_a_web_address()
    if "TIMED_OUT" in name:
        return FetchError("timeout", f"{host} did not answer in time.")
    if name.startswith(("ERR_INVALID", "ERR_RESPONSE", "ERR_CONTENT_DECODING")):
        return FetchError("bad_answer", f"The answer from {host} is not valid HTTP ({name}).")
    return FetchError("unreachable", f"{host} gave no whole answer ({name}).")


def not_a_web_address() -> FetchError:
    return FetchError("bad_url", "The site redirects to something that is not a web address.")
