"""What only the adapters on servers have to cope with."""

import asyncio
from contextlib import AsyncExitStack, suppress

import aio_pika
import pytest
from pymongo import MongoClient

from pagequilt.bus import rabbit, rabbit_link
from pagequilt.bus import rabbit_topology as topology
from pagequilt.bus.rabbit import open_rabbit
from pagequilt.errors import InputError, UnavailableError
from pagequilt.store.mongo import open_mongo
from tests.ports.test_bus import JOBS, Handled, Job, jobs
from tests.ports.test_store import Note
from tests.support.waiting import eventually


def once_available(call):
    async def attempt():
        with suppress(UnavailableError):
            return [await call()]

    return eventually(attempt)


async def test_a_dropped_index_is_made_again(mongo_url):
    async with open_mongo(mongo_url) as store:
        await store.put(Note(id="a"))
        with MongoClient(mongo_url) as client:
            client.get_default_database().notes.drop_indexes()

        assert await once_available(lambda: store.count(Note, {"owner": "ann"})) == [1]


async def test_a_record_too_large_for_mongodb_is_refused_and_not_retried(mongo_url):
    async with open_mongo(mongo_url) as store:
        with pytest.raises(InputError, match="cannot hold this record"):
            await store.put(Note(id="a", body="x" * (17 << 20)))


async def test_a_deleted_queue_is_declared_again_and_no_message_vanishes(amqp_url):
    handled = Handled()
    async with open_rabbit(amqp_url, [JOBS]) as bus, await aio_pika.connect(amqp_url) as other:

        async def has_consumer():
            with suppress(aio_pika.exceptions.ChannelNotFoundEntity):
                async with other.channel() as asking:
                    queue = await asking.declare_queue("pagequilt.jobs", passive=True)
                    return queue.declaration_result.consumer_count

        channel = await other.channel()
        await channel.queue_delete("pagequilt.jobs")
        with pytest.raises(UnavailableError):
            await bus.publish(Job(number=1))
        await bus.publish(Job(number=2))

        async with bus.consume(JOBS, handled):
            await handled.reaching(1)
            await channel.queue_delete("pagequilt.jobs")
            await eventually(has_consumer)
            await bus.publish(Job(number=3))
            await handled.reaching(2)

    assert handled == [2, 3]


@pytest.mark.parametrize("arguments", [topology.work_queue(JOBS).arguments, {}])
async def test_a_queue_that_is_declared_again_at_once_leaves_no_dead_consumer(
    amqp_url, monkeypatch, arguments
):
    monkeypatch.setattr(rabbit, "SWEEP_SECONDS", 0.2)
    replicas, recoveries = [Handled(), Handled()], []

    async def recover():
        recoveries.append(1)

    async with AsyncExitStack() as stack:
        for handled in replicas:
            bus = await stack.enter_async_context(open_rabbit(amqp_url, [JOBS], retry_delays=[1]))
            await stack.enter_async_context(bus.consume(JOBS, handled, recover=recover))
        channel = await (
            await stack.enter_async_context(await aio_pika.connect(amqp_url))
        ).channel()
        await bus.publish(*jobs(range(10)))
        await eventually(lambda: sum(map(len, replicas)) >= 10 and recoveries)
        recoveries.clear()

        await channel.queue_delete("pagequilt.jobs")
        await channel.declare_queue("pagequilt.jobs", durable=True, arguments=arguments)

        await eventually(lambda: len(recoveries) >= 2, "a look for lost work")

        async def each_gets_a_new_job():
            with suppress(UnavailableError):
                await bus.publish(Job(number=10))
            return all(10 in handled for handled in replicas)

        await eventually(each_gets_a_new_job)


@pytest.mark.parametrize("name", ["pagequilt.parked", "pagequilt.retry.10ms"])
async def test_a_deleted_parked_or_delay_queue_comes_back(amqp_url, monkeypatch, name):
    monkeypatch.setattr(rabbit, "SWEEP_SECONDS", 0.2)
    recoveries = []

    async def recover():
        recoveries.append(1)

    async with (
        open_rabbit(amqp_url, [JOBS], retry_delays=[0.01]) as bus,
        bus.consume(JOBS, lambda job: 1 / 0, recover=recover),
        await aio_pika.connect(amqp_url) as other,
    ):
        await eventually(lambda: recoveries)
        await (await other.channel()).queue_delete(name)

        assert await bus.is_ready()
        await once_available(lambda: bus.publish(Job(number=1)))
        assert (await eventually(bus.parked))[0].error.startswith("ZeroDivisionError")
        if "retry" in name:
            await eventually(lambda: len(recoveries) > 1, "a look for the retries that it held")


async def test_a_bus_that_cannot_consume_is_not_ready(amqp_url, monkeypatch):
    async with open_rabbit(amqp_url, [JOBS], retry_delays=[1]) as bus:
        monkeypatch.delattr(aio_pika.Channel, "set_qos")
        async with bus.consume(JOBS, Handled()):
            assert not await bus.is_ready()
            monkeypatch.undo()
            await eventually(bus.is_ready)


async def test_a_cancellation_that_the_client_swallows_still_ends_the_caller():
    async def call():
        async with rabbit_link.answering():
            with suppress(asyncio.CancelledError):
                await asyncio.Event().wait()

    caller = asyncio.create_task(call())
    await asyncio.sleep(0)
    caller.cancel()
    await asyncio.wait([caller])

    assert caller.cancelled()


async def test_a_strangers_message_is_parked_and_events_reach_outside_consumers(amqp_url):
    async with open_rabbit(amqp_url, [JOBS]) as bus, await aio_pika.connect(amqp_url) as other:
        channel = await other.channel()
        theirs = await channel.declare_queue(exclusive=True)
        await theirs.bind("pagequilt.events", "#")
        junk = aio_pika.Message(b"\xff{", headers={"sent_at": "never", "failures": [1]})
        await channel.default_exchange.publish(junk, "pagequilt.jobs")

        async with bus.consume(JOBS, Handled()):
            await bus.publish(Job(number=1), Job(number=2, to="component.updated"))
            (parked,) = await eventually(bus.parked)
        event = await eventually(lambda: theirs.get(fail=False))

    assert (parked.queue, parked.body) == ("jobs", b"\xff{")
    assert (event.routing_key, event.delivery_mode) == ("component.updated", 2)
    assert event.content_type == "application/cloudevents+json"


async def test_a_frozen_broker_is_not_ready_and_is_used_again_when_it_thaws(
    amqp_url, rabbit_server
):
    handled = Handled()
    async with open_rabbit(amqp_url, [JOBS]) as bus, bus.consume(JOBS, handled):

        async def is_out():
            return not await bus.is_ready()

        with rabbit_server.frozen():
            await eventually(is_out)  # its threads take a moment to stop
        await eventually(bus.is_ready)
        await bus.publish(Job(number=1))
        await handled.reaching(1)


async def test_a_subscription_lost_without_notice_is_made_again(amqp_url, monkeypatch, caplog):
    monkeypatch.setattr(rabbit_link, "_VERIFY_SECONDS", 0.02)
    link, made = rabbit_link.Link(rabbit_link.read_url(amqp_url)), []

    async def subscribe(channel):
        queue = await channel.declare_queue(exclusive=True)
        made.append((queue, await queue.consume(Handled())))
        return queue

    async with link.subscribed(subscribe):
        queue, consumer = made[0]
        await queue.cancel(consumer)
        await eventually(lambda: len(made) == 2)
    await link.close()

    assert not [record for record in caplog.records if record.name == rabbit_link.__name__]
