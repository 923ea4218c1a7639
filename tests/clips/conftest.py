import io
import re
from html import unescape

import pytest
from PIL import Image

from tests.support.browser import driven_browser
from tests.support.waiting import eventually


@pytest.fixture
def png():
    def make(width, colour="red"):
        content = io.BytesIO()
        Image.new("RGB", (width, 10), colour).save(content, "png")
        return content.getvalue()

    return make


@pytest.fixture
async def reader(invite):
    """A user who is signed in by a session cookie, as in a browser."""
    return await invite("reader")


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
    async with driven_browser() as browser:
        context = await browser.new_context(viewport={"width": 1280, "height": 900})
        context.set_default_timeout(90_000)
        cookies = reader.api.cookies.items()
        await context.add_cookies([{"name": n, "value": v, "url": reader.url} for n, v in cookies])
        yield await context.new_page()
