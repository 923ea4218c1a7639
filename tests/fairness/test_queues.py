"""A backlog stands before nobody, and what waits or is put back is never lost. On both buses."""

import asyncio
from functools import partial

import pytest

from pagequilt.bus import Message, Queue
from pagequilt.bus.embedded import open_embedded
from pagequilt.bus.rabbit import open_rabbit
from pagequilt.fairness import Claim
from pagequilt.service import fair_queues
from tests.support.waiting import eventually


class Job(Message):
    owner: str
    number: int = 0

    @property
    def topic(self):
        return "job.added"


JOBS = Queue("jobs", Job, ("job.added",))
BACKLOG = [Job(owner="busy", number=number) for number in range(40)]


@pytest.fixture(params=["embedded", "rabbit"])
def open_bus(request, tmp_path):
    if request.param == "embedded":
        opener = partial(open_embedded, tmp_path / "bus")
    else:
        opener = partial(open_rabbit, request.getfixturevalue("amqp_url"))
    return partial(opener, [JOBS], retry_delays=(0.2,))


class Consumer:
    """The busy user's jobs last until the gate opens."""

    def __init__(self):
        self.gate = asyncio.Event()
        self.taken, self.done = [], []

    def on(self, bus):
        return fair_queues.consume_fairly(bus, JOBS, self._handle, self._claim_of, concurrency=2)

    async def _claim_of(self, job):
        self.taken.append(job)
        return Claim(job.owner)

    async def _handle(self, job):
        if job.owner == "busy":
            await self.gate.wait()
        self.done.append(job)


async def test_a_message_passes_a_backlog_that_is_longer_than_the_room(open_bus, monkeypatch):
    monkeypatch.setattr(fair_queues, "ROOM", 4)
    monkeypatch.setattr(fair_queues, "PATIENCE_SECONDS", 0.02)
    consumer = Consumer()
    async with open_bus() as bus, consumer.on(bus):
        await bus.publish(*BACKLOG, Job(owner="other"))
        try:
            await eventually(lambda: consumer.done == [Job(owner="other")])
            await eventually(lambda: consumer.taken.count(BACKLOG[-1]) > 2, "repeated returns")
        finally:
            consumer.gate.set()
        await eventually(lambda: len(consumer.done) > len(BACKLOG))
        assert sorted(job.number for job in consumer.done[1:]) == list(range(len(BACKLOG)))
        assert await bus.count_parked() == 0


async def test_what_waits_when_a_consumer_stops_is_left_for_the_next(open_bus):
    first, second = Consumer(), Consumer()
    async with open_bus() as bus, first.on(bus):
        await bus.publish(*BACKLOG)
        await eventually(lambda: len(first.taken) == len(BACKLOG))
        asyncio.get_running_loop().call_later(0.1, first.gate.set)
    assert len(first.done) < len(BACKLOG)

    second.gate.set()
    async with open_bus() as bus, second.on(bus):
        await eventually(lambda: {*first.done, *second.done} == {*BACKLOG})
