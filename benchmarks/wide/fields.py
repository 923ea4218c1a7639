"""Extracting fields, through the command and in Python."""

import asyncio
import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import pagequilt
from benchmarks.measuring import measure_run
from benchmarks.wide.inputs import TABLE_ROWS, boxes, huge_page, long_table
from benchmarks.wide.stopwatch import Stopwatch
from tests.support.quilt import PAGEQUILT

PAGES = 1000


def _product(number: int, rest: str) -> str:
    offer = f"<h1>Kettle {number}</h1><p class=price>£{number}.50</p><p>In stock</p>"
    return rest.replace("<header><h1>The Daily</h1></header>", offer)


async def run(watch: Stopwatch) -> None:
    with tempfile.TemporaryDirectory() as name:
        await asyncio.to_thread(_commands, watch, Path(name))
    _in_python(watch)


def _commands(watch: Stopwatch, folder: Path) -> None:
    def extract(work: str, *arguments: str) -> dict[str, Any]:
        output = folder / "output"
        cost = measure_run([*PAGEQUILT, "extract", "--json", *arguments], output=output)
        watch.note(f"`extract`, {work}", "CLI", cost.wall_seconds, cost.cpu_seconds)
        return json.loads(output.read_text().splitlines()[-1])

    usual, names = boxes(20), [f"{number}.html" for number in range(1, PAGES + 1)]
    for number, name in enumerate(names, 1):
        (folder / name).write_text(_product(number, usual))
    (folder / "huge.html").write_text(_product(1, huge_page()))
    (folder / "table.html").write_text(long_table())

    for work, name in (("a 70 KB product", "1.html"), ("a 5 MB product", "huge.html")):
        assert extract(work, name)["fields"]["price"]["value"] == 1.5
    picks = ("--like=1.html", "--field=name=h1", "--field=price=.price")
    last = extract(f"two picks on {PAGES:,} such pages of 70 KB", *picks, *names)
    assert last["fields"]["price"]["value"] == PAGES + 0.5
    cells = (f"--field=cell{n}=td:nth-child({n})" for n in (1, 2))
    table = extract("two columns of 10,000 rows", "--like=table.html", *cells, "table.html")
    assert len(table["items"]) == TABLE_ROWS

    script = [sys.executable, "-c", "from pagequilt import extract"]
    cost = measure_run(script, output=folder / "output")
    watch.note("starting and importing `extract`", "Python", cost.wall_seconds, cost.cpu_seconds)


def _in_python(watch: Stopwatch, count: int = 50) -> None:
    html = _product(1, boxes(20))
    picks = {"price": pagequilt.learn(html, ".price")}
    for work, fields in (("a 70 KB product", None), ("a pick on a 70 KB page", picks)):
        wall, cpu = time.perf_counter(), time.process_time()
        assert all(pagequilt.extract(html, fields)["price"].value == 1.5 for _ in range(count))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        watch.note(f"`extract`, {work}", "Python", wall / count, cpu / count)
