"""Checks of real pages: beside changedetection.io with a CSS filter, and as separate services."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path

from benchmarks.changedetection import PACKAGE, changedetection
from benchmarks.contest import Contestant, costs, prepare
from benchmarks.editions import EditedPage, edited_pages
from benchmarks.fairness.setups import servers_for
from benchmarks.peers import peer_python, version_of
from benchmarks.rows import Row, Side, require
from benchmarks.styled_pages import styled_pages
from benchmarks.watching import pagequilt
from tests.support.site import running_site

FIRST_ROUNDS = 5  # the changes that a block's signature may learn from
LATER_ROUNDS = 10
OUTSIDE_ROUNDS = 5
UNCHANGED_ROUNDS = 15
EDITIONS = 1 + FIRST_ROUNDS + LATER_ROUNDS
_AFTERMATH_SECONDS = 15  # until deliveries have been compared with the log


@asynccontextmanager
async def _beside_peer(python: Path, pages: list[EditedPage]) -> AsyncIterator[list[Contestant]]:
    theirs = [replace(each, selectors=each.peer_selectors or each.selectors) for each in pages]
    with tempfile.TemporaryDirectory() as folder, running_site() as one, running_site() as other:
        async with pagequilt() as ours, changedetection(python, Path(folder), other) as peer:
            await prepare(sides := [Contestant(ours, one, pages), Contestant(peer, other, theirs)])
            yield sides


@asynccontextmanager
async def _among_ourselves(
    *set_ups: tuple[list[EditedPage], dict[str, str]],
) -> AsyncIterator[list[Contestant]]:
    async with AsyncExitStack() as stack:
        sides = []
        for pages, settings in set_ups:
            site = stack.enter_context(running_site())
            watcher = await stack.enter_async_context(pagequilt(**settings))
            sides.append(Contestant(watcher, site, pages))
        await prepare(sides)
        yield sides


async def _one_block(
    python: Path, peer: str, pages: list[EditedPage], which: str = ""
) -> list[Row]:
    async with _beside_peer(python, pages) as sides:
        first = await costs(sides, "block", FIRST_ROUNDS)
        later = await costs(sides, "block", LATER_ROUNDS)
        outside = await costs(sides, "outside", OUTSIDE_ROUNDS)
        unchanged = await costs(sides, "none", UNCHANGED_ROUNDS)
    changed = [*map(_together, first, later)]
    memory = [Side(each.memory_mb or 0.0) for each in changed]
    return [
        Row(f"a check whose block changed{which}", f"{peer}, CSS filter", *changed),
        Row(f"the first {FIRST_ROUNDS} of those changes", "the same", *first),
        Row(f"the next {LATER_ROUNDS}", "the same", *later),
        Row(f"a check whose page changed outside the block{which}", "the same", *outside),
        Row(f"a check of an unchanged page{which}", "the same", *unchanged),
        Row(f"memory under the changed checks{which}", "the same", *memory, unit="MB"),
    ]


def _together(first: Side, later: Side) -> Side:
    cost = (FIRST_ROUNDS * first.cost + LATER_ROUNDS * later.cost) / (FIRST_ROUNDS + LATER_ROUNDS)
    return Side(cost, max(first.memory_mb or 0.0, later.memory_mb or 0.0))


async def changed_check(python: Path, pages: list[EditedPage]) -> list[Side]:
    async with _beside_peer(python, pages) as sides:
        return await costs(sides, "block", FIRST_ROUNDS + LATER_ROUNDS)


async def own_changed_checks(*kinds: list[EditedPage]) -> list[Side]:
    """Of each kind of page, on a server of its own."""
    async with _among_ourselves(*((pages, {}) for pages in kinds)) as sides:
        return await costs(sides, "block", FIRST_ROUNDS + LATER_ROUNDS)


def compare_checks(pages: list[EditedPage]) -> list[Row]:
    with peer_python(PACKAGE) as python:
        peer = f"{PACKAGE} {version_of(python, PACKAGE)}"
        return asyncio.run(_one_block(python, peer, pages))


def compare_styled_checks() -> list[Row]:
    with peer_python(PACKAGE) as python:
        peer = f"{PACKAGE} {version_of(python, PACKAGE)}"
        return asyncio.run(_one_block(python, peer, styled_pages(), ", with linked stylesheets"))


def compare_five_blocks(folder: Path) -> list[Row]:
    require(pages := edited_pages(folder, 5), "no site of the corpus has five blocks")
    with peer_python(PACKAGE) as python:
        peer = f"{PACKAGE} {version_of(python, PACKAGE)}, five watches"
        sides = asyncio.run(changed_check(python, pages))
    return [Row("five changed blocks on one page", peer, *sides)]


def compare_services(pages: list[EditedPage]) -> list[Row]:
    """The ratio is how many times dearer the services are, without their servers."""

    async def measure(servers: dict[str, str]) -> list[list[Side]]:
        async with _among_ourselves((pages, {}), (pages, servers)) as sides:
            rounds = FIRST_ROUNDS + LATER_ROUNDS
            changed = await costs(sides, "block", rounds, aftermath_seconds=_AFTERMATH_SECONDS)
            return [changed, await costs(sides, "none", 2 * UNCHANGED_ROUNDS)]

    with servers_for("services") as fresh:
        changed, unchanged = asyncio.run(measure(fresh()))
    peer = "pagequilt as five services"
    return [
        Row("a check whose block changed, in one process", peer, *changed),
        Row("a check of an unchanged page, in one process", peer, *unchanged),
    ]
