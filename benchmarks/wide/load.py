"""How quickly the API answers while checks run flat out."""

import asyncio
import multiprocessing
import statistics
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from http.client import HTTPConnection

from benchmarks.serving import serve
from benchmarks.wide.inputs import boxes
from benchmarks.wide.stopwatch import Stopwatch
from tests.support.quilt import ADMIN_TOKEN, Quilt
from tests.support.site import Answer, Request, running_site

SOURCES = 50
SECONDS = 8
PAUSE_SECONDS = 0.01


async def run(watch: Stopwatch) -> None:
    editions, asked = [boxes(50, number).encode() for number in range(10)], Counter[str]()

    def next_edition(request: Request) -> Answer:
        asked[request.path] += 1
        return Answer(editions[asked[request.path] % len(editions)])

    with running_site() as site:
        async with serve() as server:
            quilt = server.quilt
            urls = [site.publish(next_edition, f"/{number}") for number in range(SOURCES)]
            sources = [await quilt.add_source(url) for url in urls]
            blocks = [await quilt.pin(source, "#box-0") for source in sources]
            path = f"/v1/components/{blocks[0]}"

            def note(when: str, latencies: list[float]) -> None:
                cuts = statistics.quantiles(latencies, n=100)
                watch.note(f"a component {when}: the median", "API", cuts[49])
                watch.note(f"a component {when}: the 99th percentile", "API", cuts[98])

            note("from an idle server", await _latencies(quilt, path, SECONDS / 4))
            before, reading = asked.total(), asyncio.create_task(_latencies(quilt, path, SECONDS))
            started = time.perf_counter()
            while not reading.done():
                await _check_all(quilt, sources)
            rate = (asked.total() - before) / (time.perf_counter() - started)
            note(f"during {rate:.0f} changed checks a second", reading.result())


async def _check_all(quilt: Quilt, sources: list[str]) -> None:
    last = (await quilt.source(sources[-1]))["checks"]
    await quilt.post("/v1/sources/bulk", {"ids": sources, "action": "refresh"})
    await quilt.checked(sources[-1], last + 1)


async def _latencies(quilt: Quilt, path: str, seconds: float) -> list[float]:
    """Timed in another process, since this one is busy being the site."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        port = quilt.api.base_url.port
        return await asyncio.wrap_future(pool.submit(_time_calls, port, path, seconds))


def _time_calls(port: int, path: str, seconds: float) -> list[float]:
    connection = HTTPConnection("127.0.0.1", port)
    latencies, end = [], time.perf_counter() + seconds
    while (started := time.perf_counter()) < end:
        connection.request("GET", path, headers={"Authorization": f"Bearer {ADMIN_TOKEN}"})
        answer = connection.getresponse()
        assert answer.read() and answer.status == 200
        latencies.append(time.perf_counter() - started)
        time.sleep(PAUSE_SECONDS)
    return latencies
