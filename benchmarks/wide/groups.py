"""Two fields, followed on 200 pages as one table."""

import asyncio
from collections.abc import Callable
from typing import Any

from benchmarks.serving import Server, serve
from benchmarks.wide.screens import time_screen
from benchmarks.wide.stopwatch import Stopwatch
from tests.groups.shop import book, examples
from tests.support.site import Site, running_site

ROWS = 200
POLL_SECONDS = 1.0  # as the screen does
_MENU = "".join(f"<li><a href=/shelf/{n}>Books of shelf {n}</a></li>" for n in range(300))


def _publish(site: Site, number: int, pence: int = 99) -> str:
    html = book(f"Volume {number}", f"£{number}.{pence}", extra=f"<nav><ul>{_MENU}</ul></nav>")
    return str(site.publish(html, f"/volume/{number}"))


async def _until(server: Server, path: str, holds: Callable[[dict[str, Any]], bool]) -> None:
    """Until it holds for the price on each of the other pages."""
    async with asyncio.timeout(600):
        while not all(holds(row["cells"][0]) for row in (await server.quilt.get(path))["rows"][1:]):  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)


async def run(watch: Stopwatch) -> None:
    with running_site() as site:
        async with serve() as server:
            quilt, name = server.quilt, f"a group of {ROWS} pages"
            _, *components = await examples(quilt, site)
            addresses = "\n".join(_publish(site, number) for number in range(1, ROWS))
            draft = {"components": components, "addresses": addresses, "preview": True}
            async with watch.timing(server, f"{name}: previewed, for each page", count=ROWS):
                group = await quilt.post("/v1/groups", draft)
                path = f"/v1/groups/{group['id']}"
                await _until(server, path, lambda cell: cell["state"] == "found")
            async with watch.timing(server, f"{name}: followed, for each page", count=ROWS):
                await quilt.post(f"{path}/follow")
                await _until(server, path, lambda cell: cell["state"] == "current")
            await watch.request(server, f"{name}: its rows", path, "Volume 199")

            page = await quilt.post("/v1/pages", {})
            await quilt.post(f"/v1/pages/{page['id']}/tables", {"group_id": group["id"]})
            await watch.request(server, f"{name}: its tile's HTML", page["url"], "Volume 199")
            shown = f"document.querySelectorAll('tbody tr').length === {ROWS}"
            await time_screen(watch, server, f"{name}: as a tile", page["url"], shown)
            await time_screen(watch, server, f"{name}: its screen", f"/#{path[3:]}", shown)

            for number in range(1, ROWS):
                _publish(site, number, pence=49)
            async with watch.timing(server, f"{name}: all changed, for each page", count=ROWS):
                await quilt.post(f"{path}/refresh")
                await _until(server, path, lambda cell: cell["text"].endswith("49"))
            async with watch.timing(server, f"{name}: deleted, for each page", count=ROWS):
                await quilt.call("DELETE", path)
