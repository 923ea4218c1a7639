"""A 20-tile personal page, beside bare FastAPI returning the same bytes.

    python -m benchmarks.personal_page [--tiles N] [--seconds S] [--rounds N]

Each tile has a source of its own. `wrk` makes the load, and the figure is requests per CPU-second
of the serving process tree.
"""

import argparse
import asyncio
import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from benchmarks.measuring import tree_cpu_seconds
from tests.support.quilt import Quilt, environment_for, free_port, quilt_as_processes
from tests.support.site import Site, document, running_site
from tests.support.waiting import eventually

_BARE = """
import sys, pathlib, uvicorn
from fastapi import FastAPI, Response
app, body = FastAPI(), pathlib.Path(sys.argv[1]).read_bytes()
@app.get("/")
async def page():
    return Response(body, media_type="text/html")
uvicorn.run(app, port=int(sys.argv[2]), access_log=False, log_level="error")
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
def _bare_server(body: Path) -> Iterator[tuple[int, str]]:
    port = free_port()
    with subprocess.Popen([sys.executable, "-c", _BARE, body, str(port)]) as process:
        try:
            yield process.pid, f"http://127.0.0.1:{port}/"
        finally:
            process.terminate()


def _answers(url: str) -> bool:
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False


def _rate(pid: int, url: str, token: str, seconds: int, connections: int) -> float:
    before = tree_cpu_seconds(pid)
    load = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "20s"]
    report = subprocess.check_output(
        [*load, "-H", f"Authorization: Bearer {token}", url], text=True
    )
    requests = re.search(r"(\d+) requests in", report)
    assert requests and "Non-2xx" not in report, report
    return int(requests[1]) / (tree_cpu_seconds(pid) - before)


async def _compare(options: argparse.Namespace, folder: Path, site: Site) -> None:
    async with quilt_as_processes(environment_for(folder / "data"), folder) as quilt:
        path = await _make_page(quilt, site, options.tiles)
        token = (await quilt.post("/v1/tokens", {"name": "benchmark"}))["token"]
        body = (await quilt.api.get(path)).content
        assert body.count(b"<iframe") == options.tiles
        (folder / "page.html").write_bytes(body)
        ours = quilt.processes[0].popen.pid, quilt.url + path
        with _bare_server(folder / "page.html") as bare:
            await eventually(lambda: _answers(bare[1]))
            print(f"{options.tiles} tiles, {len(body):,} bytes; requests per CPU-second")
            for connections in (1, 32):
                rounds = [
                    [_rate(*side, token, options.seconds, connections) for side in (ours, bare)]
                    for _ in range(options.rounds)
                ]
                mine, theirs = map(statistics.median, zip(*rounds, strict=True))
                print(
                    f"{connections:3} connections: pagequilt {mine:,.0f}, "
                    f"bare FastAPI {theirs:,.0f}, ratio {mine / theirs:.2f}"
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiles", type=int, default=20)
    parser.add_argument("--seconds", type=int, default=3)
    parser.add_argument("--rounds", type=int, default=3)
    with tempfile.TemporaryDirectory() as folder, running_site() as site:
        asyncio.run(_compare(parser.parse_args(), Path(folder), site))


if __name__ == "__main__":
    main()
