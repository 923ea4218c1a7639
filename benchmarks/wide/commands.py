"""The command line, installed as a user would have it."""

import asyncio
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.installing import installed_pagequilt
from benchmarks.measuring import measure_run, tree_cpu_seconds
from benchmarks.wide.inputs import boxes, huge_page, long_table
from benchmarks.wide.stopwatch import Stopwatch
from tests.support.quilt import Quilt, client_for, environment_for


async def run(watch: Stopwatch) -> None:
    with installed_pagequilt() as python, tempfile.TemporaryDirectory() as name:
        command, folder = python.with_name("pagequilt"), Path(name)
        await _start_up(watch, command, folder)
        await asyncio.to_thread(_commands, watch, command, folder)


async def _start_up(watch: Stopwatch, command: Path, folder: Path) -> None:
    environment = environment_for(folder / "data")
    async with client_for(environment) as api:
        started = time.perf_counter()
        server = await asyncio.create_subprocess_exec(
            command, "serve", env=os.environ | environment, stderr=subprocess.DEVNULL
        )
        try:
            await Quilt(api).until_ready()
            wall = time.perf_counter() - started
            watch.note("`serve` until it is ready", "CLI", wall, tree_cpu_seconds(server.pid))
        finally:
            server.terminate()
            await server.wait()


def _commands(watch: Stopwatch, command: Path, folder: Path) -> None:
    def timed(work: str, *arguments: str | Path) -> str:
        output = folder / "output"
        costs = [measure_run([command, *arguments], output=output) for _ in range(3)]
        cost = sorted(costs, key=lambda each: each.cpu_seconds)[1]
        watch.note(work, "CLI", cost.wall_seconds, cost.cpu_seconds)
        return output.read_text()

    def track(work: str, old: str, new: str, blocks: int = 1) -> None:
        (folder / "old.html").write_text(old)
        (folder / "new.html").write_text(new)
        picks = [f"--select=#box-{box}" for box in range(blocks)]
        said = timed(f"`track`, {work}", "track", "--json", "--train=old.html", *picks, "new.html")
        assert all(match["selector"] for match in json.loads(said)["matches"])

    def segment(work: str) -> None:
        assert json.loads(timed(f"`segment`, {work}", "segment", "--json", "new.html"))[
            "components"
        ]

    assert "serve" in timed("`--help`", "--help")
    for work, old, new in (
        ("a 70 KB page", boxes(20), boxes(20, 1)),
        ("a 5 MB page", huge_page(), huge_page(1)),
        ("a 10,000-row table", long_table(), long_table(1)),
    ):
        track(work, old, new)
        segment(work)
    track("100 blocks", boxes(100), boxes(100, 1, changing=100), blocks=100)
