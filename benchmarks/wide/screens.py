"""The screens, in Chromium."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from playwright.async_api import Page

from benchmarks.measuring import at_rest
from benchmarks.serving import Server
from benchmarks.wide.stopwatch import Stopwatch
from tests.support.browser import driven_browser
from tests.support.quilt import ADMIN_TOKEN

_PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


@asynccontextmanager
async def browser_tab(server: Server) -> AsyncIterator[Page]:
    async with driven_browser() as browser:
        context = await browser.new_context(
            base_url=server.quilt.url,
            viewport={"width": 1280, "height": 900},
            extra_http_headers={"Authorization": f"Bearer {ADMIN_TOKEN}"},
        )
        context.set_default_timeout(120_000)
        yield await context.new_page()


async def time_screen(watch: Stopwatch, server: Server, work: str, path: str, sign: str) -> None:
    """From an empty cache until the script `sign` is true and has been painted."""
    async with browser_tab(server) as tab:
        await at_rest(server.pid)
        started = time.perf_counter()
        await tab.goto(path)
        await tab.wait_for_function(f"() => {sign}", polling=20)
        await tab.evaluate(_PAINTED)
        watch.note(work, "UI", time.perf_counter() - started)


def framed(selector: str) -> str:
    """A script that is true once the first frame has loaded, and holds such an element."""
    frame = "document.querySelector('iframe')?.contentDocument"
    return f"{frame}?.readyState === 'complete' && !!{frame}.querySelector({selector!r})"
