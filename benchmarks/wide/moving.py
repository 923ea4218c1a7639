"""Taking over 2,000 watches, and how quickly the API answers meanwhile."""

import asyncio
import json
import statistics
import time
from contextlib import ExitStack
from io import BytesIO
from zipfile import ZipFile

from benchmarks.rows import require
from benchmarks.serving import serve
from benchmarks.wide.stopwatch import Stopwatch
from tests.moving.files import saved, zipped
from tests.moving.market import news
from tests.support.quilt import Quilt
from tests.support.site import running_site

WATCHES = 2000
SITES = 20
FILTERS = ([], ["#weather"], ["a.headline"], ["//table[@id='tides']/tr[2]/td[2]"])
PATH = "/v1/import/changedetection"


def _backup(urls: list[str]) -> bytes:
    """A real backup, with one of its watches copied for each address."""
    with ZipFile(BytesIO(saved("changedetection.zip"))) as real:
        members = {name: real.read(name) for name in real.namelist() if name.endswith(".json")}
    watches = [json.loads(members.pop(name)) for name in list(members) if "watch.json" in name]
    model = next(each for each in watches if each["title"] == "Weather")
    for number, url in enumerate(urls):
        own = {"url": url, "title": str(number), "include_filters": FILTERS[number % len(FILTERS)]}
        members[f"{number}/watch.json"] = json.dumps(model | own).encode()
    return zipped(members)


async def run(watch: Stopwatch) -> None:
    with ExitStack() as stack:
        sites = [stack.enter_context(running_site(f"127.0.0.{n + 1}")) for n in range(SITES)]
        urls = [sites[n % SITES].publish(news(views=n), f"/{n}") for n in range(WATCHES)]
        backup, work = _backup(urls), f"{WATCHES:,} watches"
        async with serve() as server:
            quilt, latencies = server.quilt, list[float]()
            block = await quilt.pin(await quilt.add_source(sites[0].publish(news())), "#weather")
            async with watch.timing(server, f"{work}: the preview"):
                (await quilt.api.post(f"{PATH}?preview=true", content=backup)).raise_for_status()
            async with watch.timing(server, f"{work}: imported, fetched and picked"):
                asking = asyncio.create_task(_ask(quilt, f"/v1/components/{block}", latencies))
                started = time.perf_counter()
                report = (await quilt.api.post(PATH, content=backup)).raise_for_status().json()
                watch.note(
                    f"{work}: until the import answers", "API", time.perf_counter() - started
                )
                while report["counts"]["pending"]:
                    await asyncio.sleep(1)
                    report = await quilt.get(f"/v1/imports/{report['id']}")
                asking.cancel()
            require(report["counts"]["imported"] == WATCHES, f"not all came: {report['counts']}")
            require(not (await quilt.get("/v1/changes"))["items"], "the import raised an event")
            cuts = statistics.quantiles(latencies, n=100)
            for name, seconds in (("median", cuts[49]), ("99th percentile", cuts[98])):
                watch.note(f"a component during the import: the {name}", "API", seconds)
            watch.note("a component during the import: the slowest", "API", max(latencies))
            async with watch.timing(server, f"{work}: imported again"):
                (await quilt.api.post(PATH, content=backup)).raise_for_status()
            async with watch.timing(server, f"{work}: exported"):
                await quilt.get("/v1/export")


async def _ask(quilt: Quilt, path: str, latencies: list[float]) -> None:
    while True:
        started = time.perf_counter()
        await quilt.get(path)
        latencies.append(time.perf_counter() - started)
        await asyncio.sleep(0.1)
