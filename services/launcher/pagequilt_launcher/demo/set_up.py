"""Making the demo's personal page, through the same API that any frontend uses."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx

from pagequilt.errors import PagequiltError
from pagequilt.records.accounts import FIRST_ADMIN_ID
from pagequilt.service.runtime import Runtime
from pagequilt_composer.http.credentials import issue_link
from pagequilt_launcher.demo.editions import EDITIONS_A_DESIGN
from pagequilt_launcher.demo.server import sample_site

# A page, a selector in the site's first design, and the tile's name, columns, rows and style.
_TILES = (
    ("/", ".top-stories", "Top stories", 1, 3, "headlines"),
    ("/", ".days", "Weather in the bay", 2, 1, "original"),
    ("/shop", ".price", "Storm lantern: price", 1, 1, "value"),
    ("/harbour", ".tides svg", "Tides", 2, 2, "original"),
    ("/harbour", ".wind p", "Wind at the pier", 1, 1, "value"),
    ("/", ".league table", "Coast league", 1, 2, "reading"),
    ("/ferries", ".departures", "Getting home", 1, 2, "original"),
    ("/shop", ".product", "Wish list", 1, 2, "original"),
    ("/", ".lost-and-found", "Notices", 1, 1, "reading"),
)
_LINKS = {
    "News": "/",
    "Chandlery": "/shop",
    "Ferries": "/ferries",
    "Harbour": "/harbour",
    "Letters": "/news/letters",
    "Moorings": "/harbour/moorings",
}
_NOTE = "Return the library's ladder.\nBook the night ferry for Friday.\nBuy the lantern below €90."


@asynccontextmanager
async def running(runtime: Runtime, seconds: float) -> AsyncIterator[None]:
    settings = runtime.settings
    assert settings.admin_token
    began = None  # the site stands still until its blocks are pinned

    def edition_number() -> int:
        return 0 if began is None else int((runtime.clock() - began) / seconds)

    async with sample_site(edition_number) as origin:
        async with httpx.AsyncClient(
            base_url=settings.base_url,
            headers={"Authorization": f"Bearer {settings.admin_token.get_secret_value()}"},
            trust_env=False,
            timeout=60,
        ) as api:
            await _make_page(api, origin, interval=max(1.0, seconds / 3))
        link = await issue_link(runtime.store, runtime.clock(), FIRST_ADMIN_ID, settings.base_url)
        print(
            f"\nThe sample site, {origin}, updates every {seconds:g} seconds and redesigns itself "
            f"every {seconds * EDITIONS_A_DESIGN:g}.\nOne block is dropped in the redesign."
            f"\n\nOpen the personal page that follows it:\n\n  {link}\n\nCtrl-C ends the demo.",
            flush=True,
        )
        began = runtime.clock()
        yield


async def _make_page(api: httpx.AsyncClient, origin: str, interval: float) -> None:
    async def call(method: str, path: str, **body: object) -> Any:
        response = await api.request(method, path, json=body or None)
        if response.is_error:
            raise PagequiltError(f"The demo could not be set up: {response.json()['detail']}")
        return response.json()

    sources = {}
    for path in dict.fromkeys(path for path, *_ in _TILES):
        bounds = {"min_interval": interval, "max_interval": interval}
        sources[path] = (await call("POST", "/v1/sources", url=origin + path, **bounds))["id"]
    tiles = []
    for path, selector, title, width, height, style in _TILES:
        source = f"/v1/sources/{sources[path]}"
        while not (await call("GET", source))["checks"]:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        component = await call("POST", f"{source}/components", selector=selector, title=title)
        tiles.append(
            {"component_id": component["id"], "width": width, "height": height, "style": style}
        )
    page = await call("POST", "/v1/pages", title="Morning", tiles=tiles)
    notes = f"/v1/pages/{page['id']}/notes"
    links = [{"title": title, "url": origin + path} for title, path in _LINKS.items()]
    await call("POST", notes, title="This week", text=_NOTE, position=5)
    await call("POST", notes, title="Around town", links=links, position=6)
