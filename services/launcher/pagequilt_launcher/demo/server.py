"""Serving the sample site on loopback. The manual's examples use its pages too."""

import secrets
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from pathlib import Path

from aiohttp import web
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pagequilt_launcher.demo.editions import edition
from pagequilt_launcher.side_server import serving_on_loopback

_FOLDER = Path(__file__).parent / "site"
_MEMBER, _PASSWORD = "ada", "low-tide"


def sample_site(edition_number: Callable[[], int]) -> AbstractAsyncContextManager[str]:
    """Yields the site's origin."""
    templates = Environment(
        loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined
    )

    session = secrets.token_urlsafe()

    def render(name: str, **values: object) -> web.Response:
        text = templates.get_template(f"{name}.html").render(edition(edition_number()), **values)
        return web.Response(text=text, content_type="text/html")

    async def page(request: web.Request) -> web.Response:
        return render(request.match_info.get("name", "news"))

    async def prices(_: web.Request) -> web.Response:
        lantern = float(edition(edition_number())["price"])
        goods = [("Storm lantern", lantern), ("Lamp oil", 8.5), ("Spare wicks", 3.2)]
        rows = [{"name": name, "price": price} for name, price in goods]
        return web.json_response({"currency": "EUR", "goods": rows})

    async def berth(request: web.Request) -> web.Response:
        form = await request.post()
        if (form.get("name"), form.get("password")) == (_MEMBER, _PASSWORD):
            return _to_berth(session)
        return render(
            "berth",
            is_member=request.cookies.get("marina") == session,
            is_refused=bool(form),
            member=_MEMBER,
            password=_PASSWORD,
        )

    async def sign_out(_: web.Request) -> web.Response:
        return _to_berth(session="")

    app = web.Application()
    app.router.add_get("/", page)
    app.router.add_get("/{name:news|shop|ferries|harbour|hire}{rest:.*}", page)
    app.router.add_get("/prices.json", prices)
    app.router.add_route("*", "/berth", berth)
    app.router.add_get("/sign-out", sign_out)
    app.router.add_static("/files", _FOLDER / "files")
    return serving_on_loopback(app)


def _to_berth(session: str) -> web.Response:
    response = web.Response(status=303, headers={"Location": "/berth"})
    response.set_cookie("marina", session, httponly=True)
    return response
