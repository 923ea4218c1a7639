"""A page as it loads, followed through the browser's events."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from msgspec import Raw, Struct
from msgspec.json import Decoder

from pagequilt.errors import FetchError
from pagequilt.web.media_types import require_html
from pagequilt.web.urls import is_web_url
from pagequilt_fetcher.browser.devtools import BrowserGoneError, Json, decoded
from pagequilt_fetcher.browser.navigation import (
    Navigation,
    NavigationHistory,
    explain,
    not_a_web_address,
)
from pagequilt_fetcher.browser.proxy import GuardedProxy
from pagequilt_fetcher.browser.tabs import Purpose, Tab
from pagequilt_fetcher.browser.traffic import Traffic
from pagequilt_fetcher.sites import site_of

REFRESH_SECONDS = 10  # a page that asks to be left later than this is meant to be read
PARTS_TO_PAGE = 10  # all that a page loads may be this many times the limit for the page itself
_NO_CONTENT = (204, 205)


class _Progress(Struct, rename="camel", gc=False):
    request_id: str
    data_length: int = 0
    type: str = ""


_read_progress = Decoder(_Progress).decode  # these events are most of all there are


class NoPageError(Exception):
    """The site answered with a status, and nothing that a browser shows."""

    def __init__(self, navigation: Navigation) -> None:
        self.navigation = navigation


def too_large(limit: int) -> FetchError:
    return FetchError("too_large", f"The page is larger than {limit / 2**20:.3g} MB.")


class Loading:
    def __init__(self, tab: Tab, purpose: Purpose, proxy: GuardedProxy, max_bytes: int) -> None:
        self.history = NavigationHistory()
        self.traffic = Traffic()
        self.url = ""
        self.has_frames = False
        self.outage: int | None = None
        self.may_send: Callable[[Json], bool] | None = None  # asked of each request
        # Top-level requests that wait to be allowed, their whole answers, and what ends the visit.
        self.interruptions: asyncio.Queue[Json | Navigation | Exception | None] = asyncio.Queue()
        self._tab = tab
        self._purpose = purpose
        self._proxy = proxy
        self._max_bytes = max_bytes
        self._received = 0
        self._is_parsed = False
        self._leaving_until = 0.0
        self._changed = asyncio.Event()
        self._handlers: dict[str, Callable[[Json], None]] = {
            "Fetch.requestPaused": self._on_paused,
            "Network.requestWillBeSent": self._on_request,
            "Network.loadingFailed": self._on_failure,
            "Network.webSocketCreated": self._on_socket,
            "Page.frameNavigated": self._on_arrival,
            "Page.navigatedWithinDocument": self._on_new_address,
            "Page.frameScheduledNavigation": self._on_plan_to_leave,
            "Page.domContentEventFired": self._on_parsed,
            "Page.frameStoppedLoading": self._on_stopped,
            "Inspector.targetCrashed": self._on_crash,
            "Inspector.detached": self._on_detached,
        }

    def seconds_to_wait(self) -> float:
        if self.history.under_way or not self._is_parsed:
            return 1.0
        return max(self.traffic.seconds_to_wait(), self._leaving_until - time.monotonic())

    async def until_idle(self, patience: float) -> bool:
        """False if the page is there, but some request has outlasted the patience."""
        until = time.monotonic() + patience
        while (seconds := self.seconds_to_wait()) > 0:
            if self._is_parsed and not self.history.under_way and time.monotonic() > until:
                return False
            await self._next_change(seconds)
        return True

    def start_afresh(self) -> None:
        """What an action causes is no redirect of the last page, and no repeat of its polls."""
        self.history.start_afresh()
        self.traffic.forget_polls()

    async def until_shown(self) -> None:
        while self.history.under_way or not self.history.shown:
            await self._next_change(1.0)

    async def _next_change(self, seconds: float) -> None:
        self._changed.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(min(seconds, 1.0)):
                await self._changed.wait()

    def let_through(self, paused: Json) -> None:
        request = paused["request"]
        if self.may_send and not self.may_send(request):
            self.abort_request(paused)
            return
        headers = self._purpose.identity.headers_for(request["url"], request["headers"])
        changes = {"headers": headers} if headers else {}
        self._tab.tell("Fetch.continueRequest", requestId=paused["requestId"], **changes)

    def abort_request(self, paused: Json) -> None:
        self._tab.tell("Fetch.failRequest", requestId=paused["requestId"], errorReason="Aborted")

    def on_event(self, method: str, raw: Raw) -> None:
        try:
            if method == "Network.dataReceived":
                self._on_data(_read_progress(raw))
            elif method in _BRINGS_MESSAGE:
                self.traffic.progress(_read_progress(raw).request_id)
            elif method in _ENDS_WAITING:
                request = _read_progress(raw).request_id
                self.traffic.end(request)
                if navigation := self.history.navigation_of(request):
                    self.interruptions.put_nowait(navigation)
                self._changed.set()
            elif method in _BRINGS_STATUS:
                if (progress := _read_progress(raw)).type == "Fetch":
                    self.traffic.progress(progress.request_id)
                if progress.type in ("Fetch", "XHR"):
                    self._on_data_answer(decoded(raw)["response"])
                if self.history.under_way:
                    self._on_answer(decoded(raw))
            elif handler := self._handlers.get(method):
                handler(decoded(raw))
                self._changed.set()
        except Exception as error:
            self.interruptions.put_nowait(error)

    def _is_top(self, event: Json) -> bool:
        return bool(event.get("frameId") == self._tab.id)

    def _on_paused(self, event: Json) -> None:
        kind = event["resourceType"]
        if kind == "Document" and self._is_top(event):
            self.interruptions.put_nowait(event)
        elif kind == "Media" or (kind == "Font" and not self._purpose.with_styles):
            self.abort_request(event)
        else:
            self.let_through(event)

    def _on_request(self, event: Json) -> None:
        request, kind = event["request"], event.get("type", "Other")
        if kind == "Document" and self._is_top(event):
            url = request["url"] + request.get("urlFragment", "")
            status = event.get("redirectResponse", {}).get("status")
            if is_web_url(url):
                self.history.request(event["requestId"], url, status)
            elif status and not self.history.shown:
                raise not_a_web_address()
        # A worker's script has no loader id. Only the worker hears of its end, so it is not waited
        # for.
        elif event["loaderId"]:
            body = request.get("postData", "")
            self.traffic.begin(event["requestId"], kind, request["url"], body)

    def _on_socket(self, event: Json) -> None:
        self.traffic.begin(event["requestId"], "WebSocket", event["url"])

    def _on_answer(self, event: Json) -> None:
        if navigation := self.history.navigation_of(event["requestId"]):
            if response := event.get("response"):
                navigation.answered(response["status"], response["headers"])
                navigation.media_type = response["mimeType"]
            # Chromium reports a demand for a password in this event alone.
            elif event["statusCode"] >= 400:
                navigation.answered(event["statusCode"], event["headers"])

    def _on_data_answer(self, response: Json) -> None:
        status, url = response["status"], response["url"]
        if (status >= 500 or status == 429) and site_of(url) == site_of(self.url):
            self.outage = status

    def _on_data(self, progress: _Progress) -> None:
        self._received += progress.data_length
        self.traffic.progress(progress.request_id)
        if self._received > self._max_bytes * PARTS_TO_PAGE:
            raise too_large(self._max_bytes * PARTS_TO_PAGE)
        if navigation := self.history.navigation_of(progress.request_id):
            navigation.size += progress.data_length
            if navigation.size > self._max_bytes:
                raise too_large(self._max_bytes)

    def _on_failure(self, event: Json) -> None:
        self.traffic.end(event["requestId"])
        navigation = self.history.navigation_of(event["requestId"])
        if navigation is None:
            return
        was_dropped = event["errorText"] == "net::ERR_ABORTED"
        if was_dropped and self.history.shown:
            if navigation is self.history.under_way:  # such as a download: the page stays
                self.history.under_way, self._leaving_until = None, 0.0
        elif navigation.status >= 400 or navigation.status in _NO_CONTENT:
            raise NoPageError(navigation)
        elif was_dropped:
            require_html(navigation.headers.get("content-type", ""))
            raise FetchError("not_html", "This is a download, not an HTML page.")
        else:
            raise explain(event["errorText"], navigation.url, self._proxy)

    def _on_arrival(self, event: Json) -> None:
        frame = event["frame"]
        if frame["id"] != self._tab.id:
            self.has_frames = True
            self.traffic.begun += 1
            return
        navigation = self.history.navigation_of(frame["loaderId"])
        if navigation is None and self.history.shown:
            raise not_a_web_address()
        if navigation is None or "unreachableUrl" in frame:
            return  # the tab's first blank page, or an error page, whose cause is another event
        self.history.arrive()
        self.traffic.restart()
        self.url = frame["url"] + frame.get("urlFragment", "")
        self._is_parsed, self._leaving_until = False, 0.0
        try:
            require_html(navigation.media_type)
        except FetchError:
            if navigation.status >= 400:
                raise NoPageError(navigation) from None
            raise

    def _on_new_address(self, event: Json) -> None:
        if self._is_top(event):
            self.url, self._leaving_until = event["url"], 0.0

    def _on_plan_to_leave(self, event: Json) -> None:
        if not self._is_top(event):
            return
        is_refresh = event["reason"] in ("metaTagRefresh", "httpHeaderRefresh")
        self.history.cause = "refresh" if is_refresh else "script"
        goes_elsewhere = is_web_url(event["url"]) and event["url"] != self.url
        if event["delay"] == 0 or (goes_elsewhere and event["delay"] <= REFRESH_SECONDS):
            self.traffic.begun += 1
            self._leaving_until = time.monotonic() + event["delay"] + 2

    def _on_parsed(self, _: Json) -> None:
        self._is_parsed = self.history.shown is not None

    def _on_stopped(self, event: Json) -> None:
        if self._is_top(event):  # a page that starts to leave stops its own parser
            self._on_parsed(event)

    def _on_crash(self, _: Json) -> None:
        raise FetchError("crashed", "The page crashed its tab, most likely for want of memory.")

    def _on_detached(self, _: Json) -> None:
        raise BrowserGoneError


_ENDS_WAITING = ("Network.loadingFinished", "Network.webSocketClosed")
_BRINGS_MESSAGE = ("Network.eventSourceMessageReceived", "Network.webSocketFrameReceived")
_BRINGS_STATUS = ("Network.responseReceived", "Network.responseReceivedExtraInfo")
