"""Checks of real pages under `pagequilt serve`, beside changedetection.io with a CSS filter.

The site sends no ETag or date, so every check downloads its page. Each round asks for a check of
every page and waits for all of them. The API calls that this takes are part of the cost.
"""

import asyncio
import json
import statistics
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Protocol

from benchmarks.changedetection import PACKAGE, changedetection
from benchmarks.editions import EditedPage, edited_pages, news_of
from benchmarks.measuring import at_rest, tree_cpu_seconds, tree_memory_mb
from benchmarks.peers import peer_python, version_of
from benchmarks.rows import Row, Side, require
from benchmarks.serving import Server, serve
from benchmarks.styled_pages import styled_pages
from tests.support.site import Answer, Request, Site, running_site

WARM_UP_ROUNDS = 2
CHANGED_ROUNDS = 5
UNCHANGED_ROUNDS = 10
REPEATS = 3
EDITIONS = 1 + WARM_UP_ROUNDS + REPEATS * CHANGED_ROUNDS


class Watcher(Protocol):
    pid: int

    async def follow(self, url: str, selectors: Sequence[str]) -> None: ...

    async def settle(self) -> None:
        """Wait until all that it follows has been read once."""

    async def check_all(self) -> None: ...

    async def outcomes(self) -> list[tuple[int, str]]:
        """For each block, the number of changes recorded and a text that shows the last."""


class Pagequilt:
    def __init__(self, server: Server) -> None:
        self.pid = server.pid
        self._quilt = server.quilt
        self._checks: dict[str, int] = {}
        self._components: list[tuple[str, str]] = []

    async def follow(self, url: str, selectors: Sequence[str]) -> None:
        source = await self._quilt.add_source(url, render="auto")
        self._checks[source] = 1
        self._components += [(source, await self._quilt.pin(source, each)) for each in selectors]

    async def settle(self) -> None:
        for source in self._checks:
            self._checks[source] = (await self._quilt.source(source))["checks"]

    async def check_all(self) -> None:
        for source in self._checks:
            await self._quilt.post(f"/v1/sources/{source}/refresh")
        for source, checks in self._checks.items():
            self._checks[source] = (await self._quilt.checked(source, checks + 1))["checks"]

    async def outcomes(self) -> list[tuple[int, str]]:
        found = []
        for source, component in self._components:
            events = [e for e in await self._quilt.events(source) if e["subject"] == component]
            kinds = {event["type"] for event in events}
            require(kinds == {"component.updated"}, f"a block's events are of the types {kinds}")
            found.append((len(events), json.dumps(events[-1]["data"]["change"])))
        return found


class Contestant:
    """A watcher, with a site of its own."""

    def __init__(self, watcher: Watcher, site: Site, pages: list[EditedPage]) -> None:
        self._watcher = watcher
        self._site = site
        self._pages = pages
        self._edition = 0

    async def warm_up(self) -> None:
        for path, css in {k: v for page in self._pages for k, v in page.sheets.items()}.items():
            self._site.publish(partial(_sheet, css), path)
        for url, page in zip(self._publish(), self._pages, strict=True):
            await self._watcher.follow(url, page.selectors)
        await self._watcher.settle()
        await self.cost(WARM_UP_ROUNDS, changing=True)

    async def cost(self, rounds: int, *, changing: bool) -> Side:
        """CPU milliseconds for each page in a round, with all the work that follows from it."""
        pid = self._watcher.pid
        await at_rest(pid)
        before, asked = tree_cpu_seconds(pid), len(self._site.requests)
        for _ in range(rounds):
            if changing:
                self._edition += 1
                self._publish()
            await self._watcher.check_all()
        await at_rest(pid)
        seconds, checks = tree_cpu_seconds(pid) - before, rounds * len(self._pages)
        require(len(self._site.requests) - asked >= checks, "a side skipped some fetches")
        memory_mb = tree_memory_mb(pid)
        await self._verify()
        return Side(1000 * seconds / checks, memory_mb)

    def _publish(self) -> list[str]:
        return [
            self._site.publish(p.edition(self._edition), f"/{p.name}/", content_type=p.content_type)
            for p in self._pages
        ]

    async def _verify(self) -> None:
        names = [page.name for page in self._pages for _ in page.selectors]
        for name, (changes, text) in zip(names, await self._watcher.outcomes(), strict=True):
            who = f"{type(self._watcher).__name__}, on {name},"
            require(changes == self._edition, f"{who} saw {changes} of {self._edition} changes")
            require(news_of(self._edition) in text, f"{who} does not have the latest text")


def _sheet(css: bytes, request: Request) -> Answer:
    """With an ETag and no max-age, as nginx serves a file, so that it is asked for again."""
    if "if-none-match" in request.headers:
        return Answer(status=304)
    return Answer(css, headers={"ETag": '"1"'}, content_type="text/css")


@asynccontextmanager
async def _contestants(python: Path, pages: list[EditedPage]) -> AsyncIterator[list[Contestant]]:
    theirs = [replace(each, selectors=each.peer_selectors or each.selectors) for each in pages]
    with tempfile.TemporaryDirectory() as folder, running_site() as one, running_site() as other:
        async with serve() as server, changedetection(python, Path(folder), other) as peer:
            sides = [Contestant(Pagequilt(server), one, pages), Contestant(peer, other, theirs)]
            for side in sides:
                await side.warm_up()
            yield sides


async def _medians(sides: list[Contestant], rounds: int, *, changing: bool) -> list[Side]:
    """They take turns, so a busy spell slows them alike."""
    turns = [[await s.cost(rounds, changing=changing) for s in sides] for _ in range(REPEATS)]
    return [
        Side(statistics.median(each.cost for each in costs), costs[-1].memory_mb)
        for costs in zip(*turns, strict=True)
    ]


async def _one_block(
    python: Path, peer: str, pages: list[EditedPage], which: str = ""
) -> list[Row]:
    async with _contestants(python, pages) as sides:
        changed = await _medians(sides, CHANGED_ROUNDS, changing=True)
        unchanged = await _medians(sides, UNCHANGED_ROUNDS, changing=False)
    return [
        Row(f"a check whose block changed{which}", f"{peer}, CSS filter", *changed),
        Row(f"a check of an unchanged page{which}", peer, *unchanged),
    ]


async def _five_blocks(python: Path, peer: str, pages: list[EditedPage]) -> list[Row]:
    require(pages, "no site of the corpus has five blocks")
    async with _contestants(python, pages) as sides:
        costs = await _medians(sides, CHANGED_ROUNDS // 2, changing=True)
    return [Row("five changed blocks on one page", f"{peer}, five watches", *costs)]


async def changed_check(python: Path, pages: list[EditedPage]) -> list[Side]:
    async with _contestants(python, pages) as sides:
        return await _medians(sides, CHANGED_ROUNDS, changing=True)


async def own_changed_checks(*kinds: list[EditedPage]) -> list[Side]:
    """Of each kind of page, on a server of its own."""
    async with AsyncExitStack() as stack:
        sides = []
        for pages in kinds:
            site = stack.enter_context(running_site())
            sides.append(
                Contestant(Pagequilt(await stack.enter_async_context(serve())), site, pages)
            )
            await sides[-1].warm_up()
        return await _medians(sides, CHANGED_ROUNDS, changing=True)


def compare_checks(corpus: Path, blocks: int) -> list[Row]:
    with peer_python(PACKAGE) as python:
        compare = _one_block if blocks == 1 else _five_blocks
        peer = f"{PACKAGE} {version_of(python, PACKAGE)}"
        return asyncio.run(compare(python, peer, edited_pages(corpus, blocks)))


def compare_styled_checks() -> list[Row]:
    with peer_python(PACKAGE) as python:
        peer = f"{PACKAGE} {version_of(python, PACKAGE)}"
        return asyncio.run(_one_block(python, peer, styled_pages(), ", with linked stylesheets"))
