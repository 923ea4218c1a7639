"""What work costs with 1,000 and 10,000 sources, and on separate services."""

import asyncio
import shutil
import time
from collections import Counter, defaultdict
from contextlib import AsyncExitStack
from dataclasses import replace

import pytest

from benchmarks.measuring import tree_memory_mb
from pagequilt.records.sources import Pin
from pagequilt.service.runtime import Runtime
from pagequilt.settings import read_settings
from pagequilt_fetcher import retention as fetcher
from pagequilt_segmenter import retention as segmenter
from pagequilt_trainer import retention as trainer
from tests.scale.newsstand import PINNED, front_page, open_newsstand
from tests.scale.rounds import installation_with
from tests.scale.seeding import make_original
from tests.support.quilt import SERVICES, environment_for

SMALL, LARGE = 1_000, 10_000
MOST_GROWTH = 1.5
SITES = 199  # a prime, so that sources taken at even steps are all on different sites
LISTED = 100  # sources in one list call
PASSES = {
    "snapshots": fetcher.trim,
    "signatures": trainer.trim,
    "history": segmenter.trim_history,
}

pytestmark = [pytest.mark.long, pytest.mark.timeout(3600)]


@pytest.fixture
async def stand():
    async with open_newsstand(SITES) as stand:
        yield stand


@pytest.fixture
async def original(stand, tmp_path):
    return await make_original(environment_for(tmp_path / "original"), stand)


def spread(sources, count=SITES):
    return sources[:: len(sources) // count][:count]


async def list_sources(installation, calls):
    for first in spread(installation.sources[: -LISTED - 1], calls):
        listed = await installation.fleet.quilt.get("/v1/sources", after=first.id, limit=LISTED)
        assert len(listed["items"]) == LISTED


async def measure_rounds(installations, stand, *, rounds, checks, lists, idle_seconds):
    """CPU ms by work, installation and service, beyond what it spends when idle.

    The installations take turns, so that whatever else the machine does weighs on all alike.
    """
    spent = defaultdict(lambda: [Counter() for _ in installations])
    seconds = defaultdict(Counter)
    for number in range(rounds + 1):
        stand.edition += 1
        for place, each in enumerate(installations):
            sources = spread(each.sources, checks)
            for name, work in {
                "changed check": each.check(sources, changed=True),
                "unchanged check": each.check(sources, changed=False),
                "list call": list_sources(each, lists),
            }.items():
                cpu, wall = await each.cost_of(work)
                if number:  # the first round starts workers and reads robots.txt
                    spent[name][place] += cpu
                    seconds[name][place] += wall
    idle = await asyncio.gather(
        *(each.cost_of(asyncio.sleep(idle_seconds)) for each in installations)
    )

    costs = {"idle minute": [{s: 60_000 * cpu[s] / wall for s in cpu} for cpu, wall in idle]}
    for name in spent:
        times = rounds * (lists if name == "list call" else checks)
        costs[name] = [
            {s: 1000 * (cpu[s] - rest[s] / wall * seconds[name][place]) / times for s in cpu}
            for place, (cpu, (rest, wall)) in enumerate(zip(spent[name], idle, strict=True))
        ]
    return costs


async def retention_ms(installation):
    """CPU of each pass for a source, once an earlier pass has removed what there was to remove."""
    settings = read_settings(installation.fleet.environment)
    runtime = Runtime(settings, installation.store, bus=None, workers=None, revocations=None)
    later = replace(runtime, clock=lambda: time.time() + 3600)
    costs = {}
    for name, work in PASSES.items():
        await work(later)
        began = time.process_time()
        await work(later)
        costs[name] = 1000 * (time.process_time() - began) / len(installation.sources)
    return costs


def show(title, columns, rows):
    print(f"\n{title:40}", *(f"{column:>10}" for column in columns))
    for name, values in rows.items():
        print(f"{name:40}", *(f"{value:10.2f}" for value in values))


async def test_ten_times_the_sources_make_no_work_dearer(original, stand, tmp_path):
    async with AsyncExitStack() as stack:
        both = []
        for count in (SMALL, LARGE):
            stack.callback(shutil.rmtree, tmp_path / f"data-{count}")  # gigabytes
            environment = environment_for(tmp_path / f"data-{count}", host_delay=1)
            opening = installation_with(count, original, stand, environment, tmp_path / str(count))
            both.append(await stack.enter_async_context(opening))
        assert await both[1].store.count(Pin) == LARGE * len(PINNED) == 50_000
        files = [tmp_path / f"data-{count}" / "store.sqlite" for count in (SMALL, LARGE)]
        sizes = [f.stat().st_size / 1000 / n for f, n in zip(files, (SMALL, LARGE), strict=True)]

        costs = await measure_rounds(both, stand, rounds=4, checks=SITES, lists=50, idle_seconds=60)
        rows = {f"{name}, CPU ms": [each["serve"] for each in pair] for name, pair in costs.items()}
        rows["memory, MB"] = [tree_memory_mb(each.fleet.replicas[0].popen.pid) for each in both]
        rows["store for a source, KB"] = sizes
        passes = [await retention_ms(each) for each in both]
        for name in PASSES:
            rows[f"pass over {name}, CPU ms a source"] = [each[name] for each in passes]

    print(f"\nThe page has {len(front_page(0)) / 1000:.0f} KB.")
    stored = Counter()
    for entry in original.own:
        stored[entry.id.partition("/")[0] if "/" in entry.id else entry.collection] += len(
            entry.content
        )
    print("Bytes stored for a source:", dict(stored.most_common()))
    ratios = {name: large / small for name, (small, large) in rows.items()}
    show("one process", (SMALL, LARGE, "ratio"), {n: [*rows[n], ratios[n]] for n in rows})
    assert {name: ratio for name, ratio in ratios.items() if ratio > MOST_GROWTH} == {}


async def test_each_service_has_its_share_of_a_check(original, stand, server_environment, tmp_path):
    environment = server_environment | {"PAGEQUILT_HOST_DELAY": "1"}
    checks = 30
    async with installation_with(110, original, stand, environment, tmp_path / "logs") as services:
        costs = await measure_rounds(
            [services], stand, rounds=2, checks=checks, lists=5, idle_seconds=15
        )
        rows = {f"{n}, CPU ms": [cost.get(s, 0) for s in SERVICES] for n, (cost,) in costs.items()}
        rows["memory of one replica, MB"] = [
            tree_memory_mb(services.fleet.of(name)[0].popen.pid) for name in SERVICES
        ]
        show("two replicas of each", SERVICES, rows)
    (changed,), (unchanged,) = costs["changed check"], costs["unchanged check"]
    # Identical bytes stop at the fetcher.
    assert unchanged.get("segmenter", 0) < changed["segmenter"] / 2
