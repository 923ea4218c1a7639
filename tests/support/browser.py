"""Browsers for the tests: found, or installed where that is possible."""

import os
from contextlib import asynccontextmanager

from pagequilt_fetcher.browser.program import find_browser, how_to_install
from tests.support.servers.installing import debian_program, unavailable

LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


def require_browser():
    """The path of Chromium. Without one the test is skipped, or fails when CI=true."""
    if configured := os.environ.get("PAGEQUILT_BROWSER"):
        return find_browser(configured) or unavailable(how_to_install(configured))
    return find_browser() or debian_program("chromium-headless-shell", "chromium-headless-shell")


@asynccontextmanager
async def driven_browser():
    """A Playwright browser in which no name but localhost resolves."""
    from playwright.async_api import async_playwright  # most who import this module need none

    program = require_browser()
    async with async_playwright() as driver:
        browser = await driver.chromium.launch(executable_path=program, args=[LOOPBACK_ONLY])
        yield browser
        await browser.close()


@asynccontextmanager
async def driven_firefox():
    """Debian's Firefox, which Playwright drives over WebDriver BiDi. No name resolves in it."""
    from playwright.async_api import async_playwright

    program = debian_program("firefox-esr", "firefox-esr")
    async with async_playwright() as driver:
        browser = await driver.firefox.launch(
            channel="moz-firefox",
            executable_path=program,
            firefox_user_prefs={
                "network.dns.disabled": True,
                "dom.events.testing.asyncClipboard": True,
            },
        )
        yield browser
        await browser.close()
