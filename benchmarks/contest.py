"""Rounds of checks that two watchers make in turn, and the CPU time that each spends on them.

The site sends no ETag or date, so every check downloads its page. A round is one API call that
asks for a check of every page. What a watcher spends when it is idle is taken off.
"""

import asyncio
import time
from collections.abc import Sequence
from functools import partial
from typing import Literal, Protocol

from benchmarks.editions import EditedPage, news_of
from benchmarks.measuring import at_rest, tree_cpu_seconds, tree_memory_mb
from benchmarks.rows import Side, require
from tests.support.site import Answer, Request, Site

IDLE_SECONDS = 10  # two periods of our sweeps
ROUNDS_A_TURN = 5

Edit = Literal["block", "outside", "none"]


class Watcher(Protocol):
    pids: Sequence[int]

    async def follow(self, url: str, selectors: Sequence[str]) -> None: ...

    async def settle(self) -> None:
        """Wait until all that it follows has been read once."""

    async def check_all(self) -> None: ...

    async def outcomes(self) -> list[tuple[int, str]]:
        """For each block, the number of changes recorded and a text that shows the last."""


class Contestant:
    """A watcher, with a site of its own."""

    def __init__(self, watcher: Watcher, site: Site, pages: list[EditedPage]) -> None:
        self.watcher = watcher
        self.pages = pages
        self.idle_share = 0.0  # of a core
        self._site = site
        self._edition = self._outside = 0

    async def follow_pages(self) -> None:
        for path, css in {k: v for page in self.pages for k, v in page.sheets.items()}.items():
            self._site.publish(partial(_sheet, css), path)
        for url, page in zip(self._publish(), self.pages, strict=True):
            await self.watcher.follow(url, page.selectors)
        await self.watcher.settle()
        await self.rest()

    async def round(self, edit: Edit) -> None:
        self._edition += edit == "block"
        self._outside += edit == "outside"
        self._publish()
        asked = len(self._site.requests)
        await self.watcher.check_all()
        require(len(self._site.requests) - asked >= len(self.pages), "a side skipped some fetches")

    async def rest(self) -> None:
        for pid in self.watcher.pids:
            await at_rest(pid)

    def cpu_seconds(self) -> float:
        """So far, beyond what idling takes."""
        return sum(map(tree_cpu_seconds, self.watcher.pids)) - self.idle_share * time.monotonic()

    def memory_mb(self) -> float:
        return sum(map(tree_memory_mb, self.watcher.pids))

    async def verify(self) -> None:
        names = [page.name for page in self.pages for _ in page.selectors]
        for name, (changes, text) in zip(names, await self.watcher.outcomes(), strict=True):
            who = f"{type(self.watcher).__name__}, on {name},"
            require(changes == self._edition, f"{who} saw {changes} of {self._edition} changes")
            require(news_of(self._edition) in text, f"{who} does not have the latest text")

    def _publish(self) -> list[str]:
        return [
            self._site.publish(
                page.edition(self._edition, self._outside),
                f"/{page.name}/",
                content_type=page.content_type,
            )
            for page in self.pages
        ]


def _sheet(css: bytes, request: Request) -> Answer:
    """With an ETag and no max-age, as nginx serves a file, so that it is asked for again."""
    if "if-none-match" in request.headers:
        return Answer(status=304)
    return Answer(css, headers={"ETag": '"1"'}, content_type="text/css")


async def prepare(sides: Sequence[Contestant]) -> None:
    for side in sides:
        await side.follow_pages()
    before = [side.cpu_seconds() for side in sides]
    await asyncio.sleep(IDLE_SECONDS)
    for side, seconds in zip(sides, before, strict=True):
        side.idle_share = (side.cpu_seconds() - seconds) / IDLE_SECONDS


async def costs(
    sides: Sequence[Contestant], edit: Edit, rounds: int, *, aftermath_seconds: float = 0
) -> list[Side]:
    """CPU milliseconds for a page in a round, and the most memory at the end of one.

    They take turns, so a busy spell slows them alike. Work that one puts off until the other's
    turn is counted.
    """
    before, memory = [side.cpu_seconds() for side in sides], [0.0] * len(sides)
    for done in range(0, rounds, ROUNDS_A_TURN):
        for place, side in enumerate(sides):
            for _ in range(min(ROUNDS_A_TURN, rounds - done)):
                await side.round(edit)
                memory[place] = max(memory[place], side.memory_mb())
            await side.rest()
    await asyncio.sleep(aftermath_seconds)
    spent = [side.cpu_seconds() - seconds for side, seconds in zip(sides, before, strict=True)]
    for side in sides:
        await side.verify()
    return [
        Side(1000 * seconds / rounds / len(side.pages), megabytes)
        for side, seconds, megabytes in zip(sides, spent, memory, strict=True)
    ]
