"""One page in one tab, from its first request to its snapshot."""

import asyncio
import base64
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from pagequilt.errors import FetchError
from pagequilt.settings import Settings
from pagequilt.web.headers import OF_THE_TRANSFER
from pagequilt.web.outbound import Reply
from pagequilt_fetcher.browser.devtools import DevToolsError, Json
from pagequilt_fetcher.browser.driver import Driver, Script
from pagequilt_fetcher.browser.loading import Loading, NoPageError
from pagequilt_fetcher.browser.navigation import Navigation
from pagequilt_fetcher.browser.proxy import GuardedProxy
from pagequilt_fetcher.browser.settling import Settling
from pagequilt_fetcher.browser.sight.inline_styles import INLINED_PROPERTIES
from pagequilt_fetcher.browser.sight.style import SIGHT_PROPERTIES
from pagequilt_fetcher.browser.tabs import Purpose, Tab

UrlCheck = Callable[[str], Awaitable[object]]
AnswerHook = Callable[[str, int, Mapping[str, str]], Awaitable[object]]  # URL, status and headers

_NO_SHADOW_ROOTS = b'"shadowRootType":{"index":[]'


@dataclass(frozen=True)
class RenderRequest:
    url: str
    purpose: Purpose
    check_url: UrlCheck | None
    on_answer: AnswerHook | None
    answer: Reply | None
    script: Script | None = None


@dataclass(frozen=True)
class Capture:
    navigation: Navigation
    url: str
    snapshot: bytes = b""  # none if there was no page to show
    settled: bool = True
    outage: int | None = None


class Visit:
    def __init__(
        self, tab: Tab, request: RenderRequest, proxy: GuardedProxy, settings: Settings
    ) -> None:
        self._tab = tab
        self._request = request
        self._patience = settings.render_timeout / 2
        self._loading = Loading(tab, request.purpose, proxy, settings.max_page_bytes)
        self._settling = Settling(
            tab,
            self._loading,
            with_styles=request.purpose.with_styles,
            scrolls=settings.render_scrolls,
        )
        self._is_first_request = True
        self._last_checked: str | None = None  # the id of the last request let through

    async def run(self, deadline: asyncio.Timeout) -> Capture:
        """Load the page.

        The caller's task checks each request, while another task watches the page.
        """
        interruptions = self._loading.interruptions
        self._tab.listener = self._loading.on_event
        watching = asyncio.create_task(self._watch(deadline))
        watching.add_done_callback(lambda _: interruptions.put_nowait(None))
        try:
            while (interruption := await interruptions.get()) is not None:
                if isinstance(interruption, Exception):
                    raise interruption
                if isinstance(interruption, Navigation):
                    await self._report(interruption)
                else:
                    await self._admit(interruption, deadline)
            return watching.result()
        except NoPageError as error:
            return Capture(error.navigation, error.navigation.url)
        finally:
            self._tab.listener = None
            if not watching.cancel() and not watching.cancelled():
                watching.exception()  # marks it as seen, since another error may be the one raised

    async def _admit(self, paused: Json, deadline: asyncio.Timeout) -> None:
        url = paused["request"]["url"]
        is_first, self._is_first_request = self._is_first_request, False
        if not self._loading.history.may_load(url):
            self._loading.abort_request(paused)
        elif is_first and self._request.answer:
            self._answer_with(self._request.answer, paused)
        else:
            if self._request.check_url:
                await _off_the_clock(self._request.check_url(url), deadline)
            self._last_checked = paused.get("networkId")
            self._loading.let_through(paused)

    async def _report(self, answered: Navigation) -> None:
        if self._request.on_answer and answered.request == self._last_checked:
            await self._request.on_answer(answered.url, answered.status, answered.headers)

    def _answer_with(self, reply: Reply, paused: Json) -> None:
        headers = reply.headers.multi_items()
        self._tab.tell(
            "Fetch.fulfillRequest",
            requestId=paused["requestId"],
            responseCode=reply.status,
            responsePhrase="-",
            responseHeaders=[
                {"name": n, "value": v} for n, v in headers if n not in OF_THE_TRANSFER
            ],
            body=base64.b64encode(reply.body).decode(),
        )

    async def _watch(self, deadline: asyncio.Timeout) -> Capture:
        loading = self._loading
        try:
            await self._tab.ask("Page.navigate", url=self._request.url)
        except DevToolsError:
            raise FetchError("bad_url", "The browser cannot open this URL.") from None
        settled = await self._settle_or_take(deadline)
        if self._request.script:

            async def settle_again() -> None:
                nonlocal settled
                self._renew(deadline)
                settled = await self._settle_or_take(deadline)
                self._renew(deadline)

            self._renew(deadline)
            await self._request.script(Driver(self._tab, loading, settle_again, self._snapshot))
        while True:
            navigation, url = loading.history.shown, loading.url
            with suppress(DevToolsError):
                snapshot = await self._snapshot()
                if navigation and navigation is loading.history.shown:
                    self._settling.leave()
                    self._tab.url, self._tab.is_reusable = url, settled
                    return Capture(navigation, url, snapshot, settled, loading.outage)
            settled = await self._settle_or_take(deadline)

    def _renew(self, deadline: asyncio.Timeout) -> None:
        """Each action of a script has the time of a page. A stopped clock is left so."""
        if deadline.when() is not None:
            deadline.reschedule(asyncio.get_running_loop().time() + 2 * self._patience)

    async def _settle_or_take(self, deadline: asyncio.Timeout) -> bool:
        if not (settled := await self._settle(deadline)):
            await self._settling.take_as_it_is()
        return settled

    async def _settle(self, deadline: asyncio.Timeout) -> bool:
        """Wait for the page to settle. False if it has not after half of the time allowed.

        The deadline is read anew each time, because time spent in `check_url` moves it.
        """
        loop = asyncio.get_running_loop()
        settling = asyncio.create_task(self._settling.settle())
        try:
            while not settling.done():
                end = deadline.when()
                seconds = 1.0 if end is None else end - self._patience - loop.time()
                if seconds <= 0:
                    return False
                await asyncio.wait([settling], timeout=seconds)
            settling.result()
            return True
        finally:
            settling.cancel()

    async def _snapshot(self) -> bytes:
        with_styles = self._request.purpose.with_styles
        if not (with_styles and self._loading.has_frames):
            snapshot = await self._capture(SIGHT_PROPERTIES)
            if not with_styles or _NO_SHADOW_ROOTS in snapshot:
                return snapshot
        return await self._capture(INLINED_PROPERTIES)

    async def _capture(self, properties: tuple[str, ...]) -> bytes:
        return bytes(
            await self._tab.ask_raw(
                "DOMSnapshot.captureSnapshot", computedStyles=properties, includePaintOrder=True
            )
        )


async def _off_the_clock(work: Awaitable[object], deadline: asyncio.Timeout) -> None:
    loop = asyncio.get_running_loop()
    left = (deadline.when() or 0) - loop.time()
    deadline.reschedule(None)
    try:
        await work
    finally:
        deadline.reschedule(loop.time() + left)
