"""The Bus contract, on both adapters."""

import asyncio
from collections import Counter
from functools import partial

import pytest

from pagequilt.bus import Message, Queue, rabbit
from pagequilt.bus.embedded import open_embedded
from pagequilt.bus.rabbit import open_rabbit
from pagequilt.errors import UnavailableError
from pagequilt.monitoring.logs import trace_id
from tests.support.waiting import eventually


class Job(Message):
    number: int
    to: str = "job.added"

    @property
    def topic(self):
        return self.to


class NotAJob(Message):
    @property
    def topic(self):
        return "job.added"


JOBS = Queue("jobs", Job, ("job.added", "job.copied"))
COPIES = Queue("copies", Job, ("job.copied",))


@pytest.fixture(params=["embedded", "rabbit"])
def open_bus(request, tmp_path):
    if request.param == "embedded":
        opener = partial(open_embedded, tmp_path / "bus")
    else:
        opener = partial(open_rabbit, request.getfixturevalue("amqp_url"))
    return partial(opener, [JOBS, COPIES], retry_delays=(0.01, 0.02))


@pytest.fixture
async def bus(open_bus):
    async with open_bus() as bus:
        yield bus


class Handled(list):
    async def __call__(self, job):
        self.append(job.number)

    async def reaching(self, count):
        await eventually(lambda: len(self) >= count, f"{count} deliveries")


def jobs(numbers, **fields):
    return [Job(number=number, **fields) for number in numbers]


async def until(probe, expected):
    async def is_so():
        return await probe() == expected

    await eventually(is_so, f"{expected}")


async def test_messages_wait_in_order_across_a_restart_and_are_handled_once(open_bus):
    async with open_bus() as bus:
        await bus.publish(*jobs(range(50)))
        await bus.publish()
    handled = Handled()

    async with open_bus() as bus:
        assert await bus.is_ready()
        await until(partial(bus.depth, JOBS), 50)
        async with bus.consume(JOBS, handled):
            await handled.reaching(50)
        await bus.publish(Job(number=50))
    async with open_bus() as bus, bus.consume(JOBS, handled):
        await handled.reaching(51)
        await until(partial(bus.depth, JOBS), 0)

    assert handled == list(range(51))


async def test_each_queue_and_each_listener_gets_its_own_copy(bus):
    first, second, heard, also_heard = Handled(), Handled(), [], []
    async with (
        bus.consume(JOBS, first),
        bus.consume(COPIES, second),
        bus.listen(Job, ["job.copied", "nobody.queues"], lambda job: heard.append(job.number)),
        bus.listen(Job, ["job.copied"], lambda job: also_heard.append(job.number) or 1 / 0),
    ):
        await bus.publish(Job(number=1), *jobs([2, 3], to="job.copied"))
        await bus.publish(Job(number=4, to="nobody.queues"), Job(number=5, to="nobody.cares"))
        await eventually(lambda: [*map(len, (first, second, heard, also_heard))] == [3, 2, 3, 2])

    assert (first, second, heard, also_heard) == ([1, 2, 3], [2, 3], [2, 3, 4], [2, 3])


async def test_consumers_share_a_queue_each_within_its_concurrency(bus):
    running, handled, release = Counter(), Handled(), asyncio.Event()

    async def work(name, job):
        running[name] += 1
        await release.wait()
        await handled(job)

    async with (
        bus.consume(JOBS, partial(work, "a"), concurrency=2),
        bus.consume(JOBS, partial(work, "b"), concurrency=3),
    ):
        await bus.publish(*jobs(range(20)))
        await eventually(lambda: running.total() >= 5)
        await until(partial(bus.depth, JOBS), 15)
        at_once = dict(running)
        release.set()
        await handled.reaching(20)

    assert at_once == {"a": 2, "b": 3}
    assert sorted(handled) == list(range(20))


async def test_a_failing_message_is_retried_then_parked_and_can_be_replayed(bus):
    handled, broken = Handled(), {1}

    async def work(job):
        await handled(job)
        if job.number in broken:
            raise KeyError("no such thing")

    async with bus.consume(JOBS, work):
        await bus.publish(*jobs([1, 2]))
        await until(bus.count_parked, 1)
        assert Counter(handled) == {1: 3, 2: 1}

        for _ in range(3):  # looking does not remove it
            (parked,) = await eventually(bus.parked)
        assert (parked.queue, parked.topic) == ("jobs", "job.added")
        assert Job.model_validate_json(parked.body).number == 1
        assert parked.error == "KeyError: 'no such thing'"

        broken.clear()
        assert await bus.release_parked("copies") == 0
        assert await eventually(partial(bus.release_parked, "jobs")) == 1
        await handled.reaching(5)
        await until(bus.parked, [])


async def test_a_malformed_message_is_parked_and_the_next_is_handled(bus):
    handled = Handled()
    async with bus.consume(JOBS, handled):
        await bus.publish(NotAJob(), Job(number=1))
        await handled.reaching(1)
        (parked,) = await eventually(bus.parked)

    assert parked.error == "Malformed message: number Field required"
    assert await eventually(partial(bus.release_parked, discard=True)) == 1
    assert (await bus.parked(), await bus.depth(JOBS)) == ([], 0)
    assert handled == [1]


async def test_an_outage_never_parks_a_message(bus):
    handled = Handled()

    async def work(job):
        await handled(job)
        if len(handled) < 25:
            raise UnavailableError("The store is down.")

    async with bus.consume(JOBS, work):
        await bus.publish(Job(number=1))
        await handled.reaching(25)

    assert await bus.count_parked() == 0


@pytest.mark.parametrize("is_patient", [True, False])
async def test_leaving_waits_for_a_handler_and_giving_up_returns_its_message(bus, is_patient):
    started, leaving, release, handled = *(asyncio.Event() for _ in range(3)), Handled()

    async def slow(job):
        started.set()
        await release.wait()
        await handled(job)

    async def consume_one():
        async with bus.consume(JOBS, slow):
            await started.wait()
            leaving.set()

    await bus.publish(*jobs([1, 2]))
    consumer = asyncio.create_task(consume_one())
    await leaving.wait()
    assert not consumer.done()
    release.set() if is_patient else consumer.cancel()
    await asyncio.wait([consumer])
    assert handled == ([1] if is_patient else [])

    async with bus.consume(JOBS, handled):
        await handled.reaching(2)
    assert sorted(handled) == [1, 2]


async def test_the_trace_id_follows_a_message_and_the_messages_that_it_causes(bus):
    traces = {}

    async def work(job):
        traces[job.number] = trace_id.get()
        if job.number < 10:
            await bus.publish(Job(number=job.number * 10))

    async with bus.consume(JOBS, work):
        await bus.publish(Job(number=1))
        trace_id.set("chosen")
        await bus.publish(Job(number=2))
        await eventually(lambda: len(traces) == 4)

    assert traces[2] == traces[20] == "chosen"
    assert traces[1] == traces[10] not in ("", "chosen")


async def test_lost_work_is_looked_for_when_a_queue_gets_its_first_consumer(bus):
    handled, outages = Handled(), [UnavailableError("The store is down.")]

    async def recover():
        if outages:
            raise outages.pop()
        await bus.publish(Job(number=7))

    async with bus.consume(JOBS, handled, recover=recover):
        await handled.reaching(1)

    assert handled == [7]


async def test_an_upgrade_drops_former_queues_and_topics_and_parks_nothing(open_bus, monkeypatch):
    gone, wider = Queue("gone", Job, ("job.added",)), Queue("jobs", Job, ("job.added", "job.old"))
    former, handled = {queue.name: queue.topics for queue in (gone, wider)}, Handled()
    opener = partial(open_bus.func, *open_bus.args[:-1], retry_delays=(0.01,))
    with monkeypatch.context() as earlier_version:
        earlier_version.setattr(rabbit, "_FORMAT_HEADER", {})
        async with opener([gone, wider]) as bus:
            await bus.publish(NotAJob(), Job(number=1), Job(number=2, to="job.old"))
            async with bus.consume(gone, Handled()):
                await until(bus.count_parked, 1)
            await bus.publish(Job(number=3))

    async with opener([JOBS], former=former) as bus, bus.consume(JOBS, handled):
        await bus.publish(Job(number=4, to="job.old"), Job(number=5))
        await handled.reaching(3)
        assert await bus.parked() == []
    async with opener([gone]) as bus:
        assert await bus.depth(gone) == 0

    assert handled == [1, 3, 5]
