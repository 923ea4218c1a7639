"""How long a refresh takes behind one user's load: python -m benchmarks.fairness [NAME...]

It fails if another user waits five seconds or more.
"""

import argparse
import asyncio
import itertools
import os
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import nullcontext

from aiohttp import web

from benchmarks.fairness.loads import LOADS, Load
from benchmarks.fairness.setups import SETUPS, another_user, running, servers_for
from benchmarks.fairness.sites import html, sites
from benchmarks.rows import markdown
from tests.support.quilt import Quilt
from tests.support.site import document

MOST_SECONDS = 5.0
ROUNDS = 3
SETTLING_SECONDS = 3.0  # for a load to take all that it can
REST_SECONDS = 1.5  # between rounds, so that a site's own pace is not what is timed
HEADING = ("load", "set-up", "refresh", "rendered refresh", "pin", "own refresh", "load average")

Action = Callable[[], Awaitable[object]]


async def measure(load: Load, settings: dict[str, str]) -> list[float]:
    """The longest time of each action in HEADING."""
    editions = itertools.count()

    async def news(_: web.BaseRequest) -> web.Response:
        spare = "".join(f"<p id=spare{number}>Notice {number}</p>" for number in range(ROUNDS))
        return html(document(f"<h1>News</h1><p id=lead>Edition {next(editions)} is out</p>{spare}"))

    # The busy user is the administrator, who has room for a source of their own beside the load.
    async with (
        running(settings | {"max_sources": "201"}) as busy,
        another_user(busy, "Other") as other,
        sites(3, news) as urls,
    ):
        source, plain = await _followed(other, urls[0], "never")
        _, rendered = await _followed(other, urls[1], "always")
        _, own = await _followed(busy, urls[2], "never")
        spares = (f"#spare{number}" for number in range(ROUNDS))
        actions = (plain, rendered, lambda: other.pin(source, next(spares)), own)
        async with load(busy, urls[0]):
            await asyncio.sleep(SETTLING_SECONDS)
            rounds = [await _timed(actions) for _ in range(ROUNDS)]
    return [max(times) for times in zip(*rounds, strict=True)]


async def _followed(user: Quilt, url: str, render: str) -> tuple[str, Action]:
    """A source, and a refresh of it that lasts until its change can be read."""
    source = await user.add_source(url, render=render)
    block = await user.pin(source, "#lead")

    async def refresh() -> None:
        before = await user.text_of(block)
        await user.refresh(source)
        assert await user.text_of(block) != before, await user.source(source)

    return source, refresh


async def _timed(actions: tuple[Action, ...]) -> list[float]:
    seconds = []
    for action in actions:
        began = time.perf_counter()
        await action()
        seconds.append(time.perf_counter() - began)
    await asyncio.sleep(REST_SECONDS)
    return seconds


def main() -> None:
    loads: dict[str, tuple[str, Load]] = {"none": ("none", lambda *_: nullcontext()), **LOADS}
    known = [*loads, *SETUPS]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fairness", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    names = parser.parse_args().names
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no {unknown[0]}; choose from {', '.join(known)}")
    longest = 0.0
    print(markdown(HEADING, []))
    for setup in [name for name in names if name in SETUPS] or ["embedded", "rabbit"]:
        with servers_for(setup) as fresh_settings:
            for name in [name for name in names if name in loads] or loads:
                title, load = loads[name]
                waits = asyncio.run(measure(load, fresh_settings()))
                longest = max(longest, *waits[:-1])
                cells = [title, SETUPS[setup], *(f"{each:.1f} s" for each in waits)]
                print(f"| {' | '.join(cells)} | {os.getloadavg()[0]:.1f} |", flush=True)
    if longest >= MOST_SECONDS:
        sys.exit(f"Another user waited {longest:.1f} seconds.")


if __name__ == "__main__":
    main()
