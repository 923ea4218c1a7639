"""Large files in other formats."""

from collections.abc import Sequence

from benchmarks.documents import as_csv, as_html, catalogue, landings, report
from benchmarks.serving import Server, serve
from benchmarks.wide.screens import framed, time_screen
from benchmarks.wide.stopwatch import Stopwatch
from pagequilt.engine.formats import selector_for
from tests.support.printing import printed
from tests.support.site import Site, running_site
from tests.support.waiting import eventually

NEWS = ("calm", "fog", "gale", "storm", "sleet")


async def run(watch: Stopwatch) -> None:
    files = [
        (
            "10 MB of JSON",
            "application/json",
            [catalogue(41_000, news) for news in NEWS],
            {"a value": selector_for("/products/20500/note")},
        ),
        (
            "a 50,000-row CSV",
            "text/csv",
            [as_csv(landings(50_000, news)) for news in NEWS],
            {"a cell": selector_for("/25000/note"), "the table": selector_for("")},
        ),
        (
            "the same rows in HTML",
            "text/html",
            [as_html(landings(50_000, news)) for news in NEWS[:3]],
            {"the table": "table"},
        ),
        (
            "a 200-page PDF",
            "application/pdf",
            await printed(*(report(200, news) for news in NEWS[:3])),
            {"the whole": "main"},
        ),
    ]
    with running_site() as site:
        async with serve() as server:
            for file in files:
                await _time(watch, server, site, *file)


async def _time(
    watch: Stopwatch,
    server: Server,
    site: Site,
    name: str,
    content_type: str,
    editions: Sequence[str | bytes],
    picks: dict[str, str],
) -> None:
    quilt, path, (first, *later) = server.quilt, f"/{content_type}", editions
    async with watch.timing(server, f"{name}: added, and its components offered"):
        source = await quilt.add_source(site.publish(first, path, content_type=content_type))

        async def offered() -> object:
            return (await quilt.get(f"/v1/sources/{source}/components"))["snapshot"]

        await eventually(offered, "the offered components")
    if content_type != "text/html":
        picker = f"/#/sources/{source}/pick"
        await time_screen(watch, server, f"{name}: in the picker", picker, framed("main *"))
    for place, (what, selector) in enumerate(picks.items()):
        async with watch.timing(server, f"{name}: {what} pinned"):
            component = await quilt.pin(source, selector)
        changes = later[place :: len(picks)]
        async with watch.timing(server, f"{name}: a check of {what}", count=len(changes)):
            for edition in changes:
                site.publish(edition, path, content_type=content_type)
                problem = (await quilt.refresh(source))["problem"]
                assert not problem, problem
        events = [each for each in await quilt.events(source) if each["subject"] == component]
        assert [each["type"] for each in events] == ["component.updated"] * len(changes)
        await quilt.call("DELETE", f"/v1/components/{component}")
