"""Many changes, while the receiver keeps failing and the services are killed and restarted."""

import asyncio
import random
import signal
from collections import defaultdict
from functools import partial

import pytest

from tests.events.subscribers import follow, page_with, subscribe
from tests.support.quilt import quilt_as_processes
from tests.support.waiting import eventually

SOURCES = 50
CHANGES_EACH = 20
RESTARTS = {4: signal.SIGKILL, 9: signal.SIGTERM, 14: signal.SIGKILL, 20: signal.SIGKILL}

pytestmark = pytest.mark.settings(delivery_retry_seconds=0.02, lease_seconds=2, log_level="warning")


def count(number):
    return f"<p>Visitors today: <b>{number}</b></p>"


@pytest.mark.parametrize(
    "setting",
    [
        "environment",
        pytest.param(
            "server_environment",
            # A lease must outlast the store's answers, which are slow where MongoDB is emulated.
            marks=[
                pytest.mark.long,
                pytest.mark.timeout(3000),
                pytest.mark.settings(lease_seconds=20),
            ],
        ),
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
    async with quilt_as_processes(environment, logs) as quilt:
        blocks = [await follow(quilt, site, count(0), f"/{number}") for number in range(SOURCES)]
        await subscribe(quilt, receiver)
        chance = random.Random(7)
        for number in range(1, CHANGES_EACH + 1):
            for block in chance.sample(blocks, SOURCES):
                site.publish(page_with(count(number)), block.path)
                await quilt.post(f"/v1/sources/{block.source}/refresh")
            if number in RESTARTS:
                # The composer, which delivers, and the fetcher or the segmenter with it.
                for process in {quilt.processes[-1], chance.choice(quilt.processes[:2])}:
                    process.stop(RESTARTS[number])
                    process.start()
                await quilt.until_ready()
            for block in blocks:
                path = f"/v1/sources/{block.source}/events"
                await eventually(partial(has_event, quilt, path, number), f"change {number}")
        await eventually(
            lambda: sum(map(len, first_arrivals(receiver).values())) >= SOURCES * CHANGES_EACH,
            "the last deliveries",
        )


async def has_event(quilt, path, seq):
    return (await quilt.get(path, after=seq - 1))["items"]
