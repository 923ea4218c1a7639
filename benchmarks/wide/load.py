"""How quickly the API answers while checks run flat out.

The CPU time is what the server's own process spent, on anything, while the caller waited.
"""

import asyncio
import multiprocessing
import statistics
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from http.client import HTTPConnection

from benchmarks.measuring import own_cpu_seconds
from benchmarks.serving import Server, serve
from benchmarks.wide.inputs import boxes
from benchmarks.wide.stopwatch import Stopwatch
from tests.support.quilt import ADMIN_TOKEN, Quilt
from tests.support.site import Answer, Request, running_site

SOURCES = 50
SECONDS = 8
PAUSE_SECONDS = 0.01

Waits = list[tuple[float, float]]  # in seconds that passed, and of CPU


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

            def note(when: str, waits: Waits) -> None:
                wall, cpu = (statistics.quantiles(each, n=100) for each in zip(*waits, strict=True))
                watch.note(f"a component {when}: the median", "API", wall[49], cpu[49])
                watch.note(f"a component {when}: the 99th percentile", "API", wall[98], cpu[98])

            note("from an idle server", await _waits(server, path, SECONDS / 4))
            before, reading = asked.total(), asyncio.create_task(_waits(server, path, SECONDS))
            started = time.perf_counter()
            while not reading.done():
                await _check_all(quilt, sources)
            rate = (asked.total() - before) / (time.perf_counter() - started)
            note(f"during {rate:.0f} changed checks a second", reading.result())


async def _check_all(quilt: Quilt, sources: list[str]) -> None:
    last = (await quilt.source(sources[-1]))["checks"]
    await quilt.post("/v1/sources/bulk", {"ids": sources, "action": "refresh"})
    await quilt.checked(sources[-1], last + 1)


async def _waits(server: Server, path: str, seconds: float) -> Waits:
    """Timed in another process, since this one is busy being the site."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        port = server.quilt.api.base_url.port
        return await asyncio.wrap_future(pool.submit(_time_calls, server.pid, port, path, seconds))


def _time_calls(pid: int, port: int, path: str, seconds: float) -> Waits:
    connection = HTTPConnection("127.0.0.1", port)
    waits, end = [], time.perf_counter() + seconds
    while (started := time.perf_counter()) < end:
        before = own_cpu_seconds(pid)
        connection.request("GET", path, headers={"Authorization": f"Bearer {ADMIN_TOKEN}"})
        answer = connection.getresponse()
        assert answer.read() and answer.status == 200
        waits.append((time.perf_counter() - started, own_cpu_seconds(pid) - before))
        time.sleep(PAUSE_SECONDS)
    return waits
