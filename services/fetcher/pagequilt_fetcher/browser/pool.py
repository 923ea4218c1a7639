"""The browser's life: started on demand, replaced when worn, dead or stuck, stopped when idle."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from pagequilt.background import every
from pagequilt.errors import FetchError
from pagequilt.proxies import Proxy
from pagequilt.settings import Settings
from pagequilt.web.dialing import Dialer
from pagequilt.web.guard import AddressGuard
from pagequilt_fetcher.browser.chromium import Chromium
from pagequilt_fetcher.browser.program import find_browser, how_to_install
from pagequilt_fetcher.browser.proxy import GuardedProxies
from pagequilt_fetcher.browser.tabs import Tabs

RENDERS_PER_BROWSER = 1000
_TIDY_SECONDS = 1.0


class BrowserPool:
    """One browser takes new work. Those that it replaced only finish theirs."""

    def __init__(self, settings: Settings, guard: AddressGuard) -> None:
        self._settings = settings
        self._dialer = Dialer(settings, guard)
        self._starting = asyncio.Lock()
        self._current: Tabs | None = None
        self._renders = 0
        self._last_used = 0.0
        self._borrowers: Counter[Tabs] = Counter()  # has every browser that runs
        self._suspects: set[Tabs] = set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            async with every(_TIDY_SECONDS, self._tidy):
                yield
        finally:
            await asyncio.gather(*map(self._stop, list(self._borrowers)))

    @asynccontextmanager
    async def borrow(self, proxy: Proxy | None) -> AsyncIterator[Tabs]:
        async with self._starting:
            tabs = self._current
            if not (tabs and self._takes_more(tabs.browser, proxy)):
                tabs = self._current = await self._start()
                self._renders = 0
            tabs.browser.proxies.way_through(proxy)  # before another render takes the last one
        self._renders += 1
        self._borrowers[tabs] += 1
        try:
            yield tabs
        finally:
            if tabs in self._borrowers:
                self._borrowers[tabs] -= 1
            self._last_used = time.monotonic()

    def suspect(self, tabs: Tabs) -> None:
        """A page timed out, which may have been the browser's fault."""
        self._suspects.add(tabs)

    def _takes_more(self, browser: Chromium, proxy: Proxy | None) -> bool:
        is_worn = self._renders >= RENDERS_PER_BROWSER
        return not (is_worn or browser.connection.closed) and browser.proxies.has_way_through(proxy)

    async def _start(self) -> Tabs:
        settings = self._settings
        if (program := find_browser(settings.browser)) is None:
            raise FetchError("no_browser", how_to_install(settings.browser))
        new_proxies = partial(GuardedProxies, self._dialer, settings.blocklist)
        browser = await Chromium.start(program, new_proxies, settings)
        return Tabs(browser, most_idle=settings.render_concurrency)

    async def _tidy(self) -> None:
        idle_seconds = self._settings.browser_idle_seconds
        while self._suspects:
            browser = self._suspects.pop().browser
            # Wait half a render's deadline, so that renders stuck on it have time for another
            # browser.
            if not await browser.answers_within(self._settings.render_timeout / 2):
                browser.connection.close()
        for tabs in list(self._borrowers):
            tabs.end_sessions(idle_seconds)
            is_idle = time.monotonic() - self._last_used > idle_seconds
            is_over = is_idle or tabs is not self._current or tabs.browser.connection.closed
            if is_over and not self._borrowers[tabs]:
                await self._stop(tabs)

    async def _stop(self, tabs: Tabs) -> None:
        await tabs.browser.stop()
        del self._borrowers[tabs]
