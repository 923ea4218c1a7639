"""Serving the sample site on loopback."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pagequilt_launcher.demo.editions import edition

_FOLDER = Path(__file__).parent / "site"


@asynccontextmanager
async def sample_site(edition_number: Callable[[], int]) -> AsyncIterator[str]:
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
    app.router.add_get("/{name:news|shop|ferries}{rest:.*}", page)
    app.router.add_static("/files", _FOLDER / "files")
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()
