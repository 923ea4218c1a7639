"""Serving the sample site on loopback."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from pathlib import Path

from aiohttp import web
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pagequilt_launcher.demo.editions import edition
from pagequilt_launcher.side_server import serving_on_loopback

_FOLDER = Path(__file__).parent / "site"


def sample_site(edition_number: Callable[[], int]) -> AbstractAsyncContextManager[str]:
    """Yields the site's origin."""
    templates = Environment(
        loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined
    )

    async def page(request: web.Request) -> web.Response:
        template = templates.get_template(f"{request.match_info.get('name', 'news')}.html")
        return web.Response(
            text=template.render(edition(edition_number())), content_type="text/html"
        )

    app = web.Application()
    app.router.add_get("/", page)
    app.router.add_get("/{name:news|shop|ferries|harbour}{rest:.*}", page)
    app.router.add_static("/files", _FOLDER / "files")
    return serving_on_loopback(app)
