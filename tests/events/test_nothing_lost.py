"""Many changes, while the receiver keeps failing and the services are killed and restarted."""

import asyncio
import random
import signal
from collections import defaultdict

import httpx
import pytest

from tests.events.subscribers import follow, page_with, subscribe
from tests.support.quilt import quilt_as_processes
from tests.support.waiting import eventually

SOURCES = 50
CHANGES_EACH = 20
RESTARTS = 6

pytestmark = pytest.mark.settings(delivery_retry_seconds=0.02, lease_seconds=2, log_level="warning")


def count(number):
    return f"<p>Visitors today: <b>{number}</b></p>"


@pytest.mark.parametrize(
    "setting",
    [
        "environment",
        pytest.param("server_environment", marks=[pytest.mark.long, pytest.mark.timeout(1500)]),
    ],
)
def test_every_change_arrives_in_order(request, setting, site, receiver, tmp_path):
    chance = random.Random(6)
    receiver.status = lambda _: 500 if chance.random() < 0.3 else 200

    asyncio.run(make_changes(request.getfixturevalue(setting), site, receiver, tmp_path))

    seen = first_arrivals(receiver)
    print(len(receiver.requests), "attempts;", len(receiver.taken), "taken")
    assert len(seen) == SOURCES
    assert len(receiver.requests) > 1.2 * SOURCES * CHANGES_EACH
    for events in seen.values():
        assert [(data["seq"], data["text"].split()[-1]) for data in events.values()] == [
            (number, str(number)) for number in range(1, CHANGES_EACH + 1)
        ]


def first_arrivals(receiver):
    by_source = defaultdict(dict)
    for event in list(receiver.taken):
        by_source[event["source"]].setdefault(event["id"], event["data"])
    return by_source


async def make_changes(environment, site, receiver, logs):
    total, made = SOURCES * CHANGES_EACH, 0

    async def keep_changing(block):
        nonlocal made
        for number in range(1, CHANGES_EACH + 1):
            site.publish(page_with(count(number)), block.path)
            await until_answered(lambda: quilt.post(f"/v1/sources/{block.source}/refresh"))
            await eventually(
                lambda seq=number: until_answered(lambda: has_logged(block, seq)), seconds=240
            )
            made += 1

    async def has_logged(block, seq):
        return (await quilt.get(f"/v1/sources/{block.source}/events", after=seq - 1))["items"]

    async def keep_restarting():
        chance = random.Random(7)
        for turn in range(1, RESTARTS + 1):
            await eventually(lambda at=turn * total // (RESTARTS + 1): made >= at, seconds=600)
            # The composer, which delivers, each time, and one other service with it.
            for process in {quilt.processes[-1], chance.choice(quilt.processes[:2])}:
                await asyncio.to_thread(
                    process.stop, signal.SIGKILL if turn % 3 else signal.SIGTERM
                )
                process.start()

    async with quilt_as_processes(environment, logs) as quilt:
        blocks = await asyncio.gather(
            *(follow(quilt, site, count(0), f"/{number}") for number in range(SOURCES))
        )
        await subscribe(quilt, receiver)
        await asyncio.gather(keep_restarting(), *map(keep_changing, blocks))
        await eventually(
            lambda: sum(map(len, first_arrivals(receiver).values())) >= total, seconds=300
        )


async def until_answered(call):
    for _ in range(1000):
        try:
            return await call()
        except httpx.TransportError:
            await asyncio.sleep(0.25)
    raise AssertionError("The API never came back.")
