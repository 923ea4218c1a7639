"""A real browser on the running product. Every test also fails on a script error."""

from urllib.parse import urldefrag, urljoin

import pytest
from playwright.async_api import expect

from tests.support.browser import driven_browser, driven_firefox

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(params=["chromium", pytest.param("firefox", marks=pytest.mark.long)])
async def browser(request):
    async with (driven_firefox if request.param == "firefox" else driven_browser)() as browser:
        yield browser


def _reach_fragments_by_script(tab, base_url):
    """Playwright's `goto` waits for ever in Firefox if only the address's fragment differs."""
    load = tab.goto

    async def goto(url, **options):
        wanted = urljoin(base_url, url)
        if "#" in wanted and urldefrag(wanted).url == urldefrag(tab.url).url:
            return await tab.evaluate("url => location.assign(url)", wanted)
        return await load(url, **options)

    tab.goto = goto


@pytest.fixture
async def new_tab(quilt, browser, request):
    """Each is another person's browser."""
    errors = []

    async def new_tab():
        tab = await browser.new_page(base_url=quilt.url, viewport={"width": 1400, "height": 900})
        tab.set_default_timeout(PATIENCE_MS)
        if request.node.callspec.params["browser"] == "firefox":
            _reach_fragments_by_script(tab, quilt.url)
        tab.on("pageerror", lambda error: errors.append(error))  # Playwright 1.58 needs a function
        return tab

    yield new_tab
    assert errors == []


@pytest.fixture
async def tab(quilt, new_tab):
    """Signed in as the administrator, by a one-time link."""
    tab = await new_tab()
    me = await quilt.get("/v1/me")
    await tab.goto((await quilt.post(f"/v1/users/{me['id']}/link"))["link"])
    await expect(tab.get_by_role("navigation")).to_be_visible()
    await expect(tab.locator("h1")).to_be_visible()  # the start screen has stopped redirecting
    return tab
