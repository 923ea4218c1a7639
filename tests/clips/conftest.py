import io
import re
from html import unescape

import httpx
import pytest
from PIL import Image
from playwright.async_api import async_playwright

from tests.support.browser import LOOPBACK_ONLY, require_browser
from tests.support.quilt import Quilt
from tests.support.waiting import eventually


@pytest.fixture
def png():
    def make(width, colour="red"):
        content = io.BytesIO()
        Image.new("RGB", (width, 10), colour).save(content, "png")
        return content.getvalue()

    return make


@pytest.fixture
async def reader(quilt):
    """A user who is signed in by a session cookie, as in a browser."""
    link = (await quilt.post("/v1/users", {"name": "reader"}))["link"]
    async with httpx.AsyncClient(base_url=quilt.url, timeout=60, trust_env=False) as client:
        user = Quilt(client, quilt.runtime)
        session = await user.post("/v1/session/link", {"token": link.partition("#welcome=")[2]})
        client.headers["X-CSRF-Token"] = session["csrf_token"]
        yield user


@pytest.fixture
def assets_of(reader):
    """The asset URLs in a component's tile, once none of them is still awaited."""

    async def find(component_id):
        async def settled():
            url = (await reader.component(component_id))["tile_url"]
            html = (await reader.api.get(url)).text
            return "/images/" not in html and "/v1/assets/" in html and html

        return re.findall(r"/v1/assets/\w+", unescape(await eventually(settled, "the look")))

    return find


@pytest.fixture
async def tab(reader):
    """The reader's browser tab."""
    program = require_browser()
    async with async_playwright() as driver:
        browser = await driver.chromium.launch(executable_path=program, args=[LOOPBACK_ONLY])
        context = await browser.new_context(viewport={"width": 1280, "height": 900})
        context.set_default_timeout(90_000)
        cookies = reader.api.cookies.items()
        await context.add_cookies([{"name": n, "value": v, "url": reader.url} for n, v in cookies])
        yield await context.new_page()
        await browser.close()
