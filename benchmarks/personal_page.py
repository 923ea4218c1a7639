"""A 20-tile personal page, beside bare FastAPI returning the same bytes.

Each tile has a source of its own, and `wrk` makes the load.
"""

import asyncio
import random
import re
import shutil
import statistics
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

import httpx

from benchmarks.measuring import tree_cpu_seconds, tree_memory_mb
from benchmarks.rows import Row, Side, require
from benchmarks.serving import serve
from tests.support.quilt import Quilt, free_port
from tests.support.site import Site, document, running_site
from tests.support.waiting import eventually

TILES = 20
ROUNDS = 3
SECONDS = 2
CHECKS_A_SECOND = 20

_BARE = """
import sys, uvicorn
from fastapi import FastAPI, Response
app, body = FastAPI(), sys.stdin.buffer.read()
@app.get("/")
async def page():
    return Response(body, media_type="text/html")
uvicorn.run(app, port=int(sys.argv[1]), access_log=False, log_level="error")
"""


def _headlines(seed: int) -> str:
    words = random.Random(seed)
    items = (
        " ".join("".join(words.choices("etaoinshrdlu", k=6)) for _ in range(10)) for _ in range(15)
    )
    links = "".join(f"<li><a href='/{n}'>{item}</a></li>" for n, item in enumerate(items))
    return document(f"<h1>Site {seed}</h1><section id=news><h2>News</h2><ul>{links}</ul></section>")


async def _make_page(quilt: Quilt, site: Site, tiles: int) -> str:
    components = []
    for number in range(tiles):
        source = await quilt.add_source(site.publish(_headlines(number), f"/{number}"))
        components.append(await quilt.pin(source, "#news"))
    return str((await quilt.post("/v1/pages", {"title": "Start", "components": components}))["url"])


@contextmanager
def _bare_server(body: bytes) -> Iterator[tuple[int, str]]:
    port = free_port()
    command = [sys.executable, "-c", _BARE, str(port)]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        try:
            with process.stdin:
                process.stdin.write(body)
            yield process.pid, f"http://127.0.0.1:{port}/"
        finally:
            process.terminate()


def _answers(url: str) -> bool:
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False


def _cost(pid: int, url: str, token: str, connections: int) -> float:
    """CPU milliseconds a request."""
    before = tree_cpu_seconds(pid)
    load = ["wrk", "-t1", f"-c{connections}", f"-d{SECONDS}s", "--timeout", "20s"]
    report = subprocess.check_output(
        [*load, "-H", f"Authorization: Bearer {token}", url], text=True
    )
    requests = re.search(r"(\d+) requests in", report)
    require(requests and "Non-2xx" not in report, report)
    return 1000 * (tree_cpu_seconds(pid) - before) / int(requests[1])


@contextmanager
def _checks_going_on(quilt: Quilt, source: str) -> Iterator[None]:
    stopping = threading.Event()

    def ask() -> None:
        with httpx.Client(base_url=quilt.url, headers=quilt.api.headers, trust_env=False) as api:
            while not stopping.wait(1 / CHECKS_A_SECOND):
                api.post(f"/v1/sources/{source}/refresh").raise_for_status()

    with ThreadPoolExecutor(1) as thread:
        asking = thread.submit(ask)
        try:
            yield
        finally:
            stopping.set()
        asking.result()


async def _compare(site: Site) -> list[Row]:
    async with serve() as server:
        quilt = server.quilt
        path = await _make_page(quilt, site, TILES)
        elsewhere = await quilt.add_source(site.publish(_headlines(0), "/elsewhere"))
        token = (await quilt.post("/v1/tokens", {"name": "benchmark"}))["token"]
        body = (await quilt.api.get(path)).content
        require(body.count(b"<iframe") == TILES, "the personal page lacks some tiles")
        with _bare_server(body) as (bare_pid, bare_url):
            await eventually(lambda: _answers(bare_url))

            def row(when: str, connections: int, beside: Callable[[], Any] = nullcontext) -> Row:
                mine, theirs = [], []
                for _ in range(ROUNDS):
                    with beside():
                        mine.append(_cost(server.pid, quilt.url + path, token, connections))
                    theirs.append(_cost(bare_pid, bare_url, token, connections))
                return Row(
                    f"a view of a {TILES}-tile page, {when}",
                    "bare FastAPI, the same bytes",
                    Side(statistics.median(mine), tree_memory_mb(server.pid)),
                    Side(statistics.median(theirs), tree_memory_mb(bare_pid)),
                )

            checking = partial(_checks_going_on, quilt, elsewhere)
            return [
                row("32 connections", 32),
                row("one connection", 1),
                row(f"one connection, with {CHECKS_A_SECOND} checks a second", 1, checking),
            ]


def compare_views() -> list[Row]:
    require(shutil.which("wrk"), "the load comes from wrk, which is not installed")
    with running_site() as site:
        return asyncio.run(_compare(site))
