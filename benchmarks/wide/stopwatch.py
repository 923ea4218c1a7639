"""Timing one piece of work at a time, and keeping the results."""

import statistics
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from benchmarks.measuring import at_rest, tree_cpu_seconds
from benchmarks.rows import markdown, rounded
from benchmarks.serving import Server

LEAST_SECONDS = 0.5  # a quick request is repeated for this long, as CPU is counted in hundredths


class Stopwatch:
    def __init__(self) -> None:
        self._rows: list[list[str]] = []

    def note(self, work: str, through: str, wall: float, cpu: float | None = None) -> None:
        """In seconds."""
        row = [work, through, rounded(1000 * wall, 2), rounded(1000 * cpu, 2) if cpu else ""]
        print(*row, sep=" | ", file=sys.stderr)
        self._rows.append(row)

    @asynccontextmanager
    async def timing(
        self, server: Server, work: str, through: str = "API", count: int = 1
    ) -> AsyncIterator[None]:
        """The CPU time is the server's, with whatever it goes on to do in the background."""
        await at_rest(server.pid)
        before, started = tree_cpu_seconds(server.pid), time.perf_counter()
        yield
        wall = time.perf_counter() - started
        await at_rest(server.pid)
        self.note(work, through, wall / count, (tree_cpu_seconds(server.pid) - before) / count)

    async def request(self, server: Server, work: str, path: str, holding: str = "") -> None:
        await at_rest(server.pid)
        before, walls = tree_cpu_seconds(server.pid), []
        while sum(walls) < LEAST_SECONDS:
            started = time.perf_counter()
            answer = (await server.quilt.api.get(path)).raise_for_status()
            walls.append(time.perf_counter() - started)
            assert answer.content and holding.encode() in answer.content, f"{work}: no {holding}"
        cpu = (tree_cpu_seconds(server.pid) - before) / len(walls)
        self.note(work, "API", statistics.fmean(walls), cpu)

    def table(self) -> str:
        return markdown(("work", "through", "ms", "CPU ms"), self._rows)
