"""What the rendering tests share."""

from contextlib import asynccontextmanager
from functools import partial

from pagequilt.settings import read_settings
from pagequilt.web.guard import AddressGuard
from pagequilt_fetcher.browser import Renderer
from tests.support.browser import require_browser

USER_AGENT = "pagequilt-test"
# 127.0.0.1 to 127.0.0.3, so that the guard refuses a server of ours at 127.0.0.9.
LOOPBACK = {"allow_networks": "127.0.0.0/30", "only_allowed_networks": True}


@asynccontextmanager
async def open_renderer(**changes):
    browser = changes.pop("browser", None) or require_browser()
    settings = read_settings({}, **LOOPBACK | {"render_timeout": 120} | changes, browser=browser)
    async with Renderer(settings, AddressGuard(settings)) as renderer:
        renderer.render = partial(renderer.render, user_agent=USER_AGENT)
        yield renderer


def visible_paths(rendered):
    return {link.url.split("/", 3)[3] for link in rendered.links if link.visible}
