"""Large pages, large blocks and many blocks."""

from collections.abc import Callable
from functools import partial

from benchmarks.serving import Server, serve
from benchmarks.wide.inputs import boxes, huge_page, long_table
from benchmarks.wide.screens import browser_tab, framed, time_screen
from benchmarks.wide.stopwatch import Stopwatch
from tests.support.site import Site, running_site
from tests.support.waiting import eventually

MANY = 100
CHECKS = 3


async def run(watch: Stopwatch) -> None:
    with running_site() as site:
        async with serve() as server:
            await server.quilt.pin(await server.quilt.add_source(site.publish(boxes(2))), "#box-0")
            for part in (_huge_page, _long_table, _table_of_links, _many_blocks):
                await part(watch, server, site)


async def _follow(watch: Stopwatch, server: Server, name: str, url: str) -> tuple[str, str]:
    async with watch.timing(server, f"{name}: added, and its components offered"):
        source = await server.quilt.add_source(url)

        async def offered() -> object:
            return (await server.quilt.get(f"/v1/sources/{source}/components"))["items"]

        await eventually(offered, "the offered components")
    path = f"/#/sources/{source}/pick"
    await time_screen(watch, server, f"{name}: in the picker", path, framed("#box-0"))
    async with watch.timing(server, f"{name}: a block pinned"):
        return source, await server.quilt.pin(source, "#box-0")


async def _check(
    watch: Stopwatch,
    server: Server,
    work: str,
    source: str,
    publish: Callable[[str], object],
    editions: list[str],
) -> None:
    known = len(await server.quilt.events(source))
    async with watch.timing(server, work, count=len(editions)):
        for edition in editions:
            publish(edition)
            await server.quilt.refresh(source)
    assert len(await server.quilt.events(source, known)) >= len(editions)


async def _huge_page(watch: Stopwatch, server: Server, site: Site) -> None:
    publish = partial(site.publish, path="/huge")
    source, _ = await _follow(watch, server, "a 5 MB page", publish(huge_page()))
    editions = [huge_page(1 + number) for number in range(CHECKS)]
    await _check(watch, server, "a 5 MB page: a changed check", source, publish, editions)


async def _long_table(watch: Stopwatch, server: Server, site: Site) -> None:
    name, publish = "a 10,000-row table", partial(site.publish, path="/table")
    source, block = await _follow(watch, server, name, publish(long_table()))
    editions = [long_table(1 + number) for number in range(CHECKS)]
    await _check(watch, server, f"{name}: a check, one row changed", source, publish, editions)
    before = (await server.quilt.component(block))["clip"]
    editions = [long_table(9, changing=10_000)]
    await _check(watch, server, f"{name}: a check, all rows changed", source, publish, editions)
    path = f"/v1/components/{block}"
    await watch.request(server, f"{name}: the component", path, "In stock")
    await watch.request(server, f"{name}: 100 of its items", f"{path}/items", "In stock")
    await watch.request(server, f"{name}: the diff of all rows", f"{path}/diff?from={before}")
    page = await server.quilt.post("/v1/pages", {"title": "Table", "components": [block]})
    await time_screen(watch, server, f"{name}: as a tile", page["url"], framed("td"))


async def _table_of_links(watch: Stopwatch, server: Server, site: Site) -> None:
    publish = partial(site.publish, path="/links")
    first, *editions = (long_table(number, linked=True) for number in range(1 + CHECKS))
    source = await server.quilt.add_source(publish(first))
    await server.quilt.pin(source, "#box-0")
    work = "a 10,000-row table of links: a check, one row changed"
    await _check(watch, server, work, source, publish, editions)


async def _many_blocks(watch: Stopwatch, server: Server, site: Site) -> None:
    quilt, name, publish = (
        server.quilt,
        "100 blocks of one source",
        partial(site.publish, path="/a"),
    )
    source = await quilt.add_source(publish(boxes(MANY)))
    async with watch.timing(server, f"{name}: pinning each", count=MANY):
        blocks = [await quilt.pin(source, f"#box-{box}") for box in range(MANY)]
    editions = [boxes(MANY, 1 + number, changing=MANY) for number in range(CHECKS)]
    await _check(watch, server, f"{name}: a check, all changed", source, publish, editions)
    last = editions[-1]
    editions = [last.replace("</h3>", f" {number}</h3>", 1) for number in range(CHECKS)]
    await _check(watch, server, f"{name}: a check, one changed", source, publish, editions)
    path = f"/v1/sources/{source}/components"
    async with watch.timing(server, f"{name}: their first list after a change, with new offers"):
        await quilt.get(path)
    await watch.request(server, f"{name}: their list", path, "#box-")

    url = (await quilt.post("/v1/pages", {"title": "Many", "components": blocks}))["url"]
    await time_screen(watch, server, "a 100-tile page: opened", url, framed("li"))
    await watch.request(server, "a 100-tile page: its HTML", url, blocks[-1])
    async with browser_tab(server) as tab:
        await tab.goto(url)
        publish(last.replace("</h3>", " <em>Newsflash</em></h3>", 1))
        async with watch.timing(server, "a 100-tile page: from a check to the new tile", "UI"):
            await quilt.refresh(source)
            await tab.wait_for_function(f"() => {framed('h3 > em')}", polling=20)
