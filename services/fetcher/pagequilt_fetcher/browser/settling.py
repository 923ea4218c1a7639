"""Waiting, and scrolling, until a page has shown all that it will."""

import asyncio
from contextlib import suppress

import msgspec

from pagequilt.errors import FetchError
from pagequilt_fetcher.browser.devtools import DevToolsError
from pagequilt_fetcher.browser.loading import Loading
from pagequilt_fetcher.browser.tabs import Tab

MAX_ELEMENTS = 250_000  # in all frames; the longest reference pages have a quarter of that
_PATIENCE_SECONDS = 2.0  # a request may never end, so scrolling goes on after this long
_WATCHER = 'window[Symbol.for("pagequilt")]'


class _Report(msgspec.Struct, rename="camel"):
    """What the watcher says of its frame."""

    elements: int = 0
    has_more_below: bool = False
    is_away: bool = False
    wants_drawing: bool = False


class Settling:
    def __init__(self, tab: Tab, loading: Loading, *, with_styles: bool, scrolls: int) -> None:
        self._tab = tab
        self._loading = loading
        self._with_styles = "true" if with_styles else "false"
        self._scrolls = scrolls

    async def settle(self) -> None:
        loading = self._loading
        while True:
            was_idle = await loading.until_idle(_PATIENCE_SECONDS)
            before = loading.traffic.begun, set(self._tab.worlds)
            reports = await self._ask_frames(f"settle({self._with_styles})")
            if any(report.wants_drawing for report in reports.values()):
                self._tab.set_drawing(True)
                continue
            after = loading.traffic.begun, set(self._tab.worlds)
            is_calm = before == after and not loading.seconds_to_wait()
            scrolled = (is_calm or not was_idle) and await self._scroll(reports)
            if is_calm and not scrolled:
                return

    async def take_as_it_is(self) -> None:
        await self._loading.until_shown()
        await self._ask_frames(f"takeAsItIs({self._with_styles})")

    def leave(self) -> None:
        for world in self._tab.worlds:
            self._tab.tell("Runtime.evaluate", expression=f"{_WATCHER}.leave()", contextId=world)
        self._tab.set_drawing(False)

    async def _scroll(self, reports: dict[int, _Report]) -> bool:
        """Whether anything was left to scroll. One frame at a time, as each moves its parents."""
        if self._scrolls and (longer := [w for w, each in reports.items() if each.has_more_below]):
            self._scrolls -= 1
            self._loading.traffic.forget_polls()
            for world in longer:
                await self._call(world, "scrollDown()")
            return True
        away = [world for world, report in reports.items() if report.is_away]
        for world in away:
            await self._call(world, "scrollBack()")
        return bool(away)

    async def _ask_frames(self, call: str) -> dict[int, _Report]:
        worlds = list(self._tab.worlds)
        reports = await asyncio.gather(*(self._call(world, call) for world in worlds))
        if sum(report.elements for report in reports) > MAX_ELEMENTS:
            raise FetchError("too_large", f"The page has more than {MAX_ELEMENTS:,} elements.")
        return dict(zip(worlds, reports, strict=True))

    async def _call(self, world: int, call: str) -> _Report:
        # A frame can go at any moment, and a page can break the built-ins that the watcher uses.
        with suppress(DevToolsError, msgspec.ValidationError):
            answer = await self._tab.ask(
                "Runtime.evaluate",
                expression=f"{_WATCHER}.{call}",
                contextId=world,
                awaitPromise=True,
                returnByValue=True,
            )
            return msgspec.convert(answer["result"].get("value"), _Report)
        return _Report()
