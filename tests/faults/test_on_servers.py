"""Two replicas of each service on RabbitMQ and MongoDB, and all that can happen to them."""

import asyncio
import json
import random
import time
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from functools import partial

import aio_pika
import psutil
import pytest

from pagequilt.bus.handling import RETRY_DELAYS
from pagequilt.bus.rabbit_topology import EVENTS, PREFIX, all_queues
from pagequilt.messages.queues import QUEUES
from tests.faults.fleet import PATIENCE_SECONDS, running_fleet
from tests.faults.promises import assert_promises_kept
from tests.faults.world import living_world
from tests.support.quilt import SERVICES, client_for
from tests.support.waiting import eventually

LEASE_SECONDS = 5
MALFORMED = (b"\xff\xfe not JSON", b"[]", b"")
OUTSIDER = "an outside subscriber"

pytestmark = pytest.mark.settings(host_delay=0.1, lease_seconds=LEASE_SECONDS, parse_workers=1)


class Mishaps:
    """Each method is a fault, which ends when it returns."""

    def __init__(self, world, dice, broker, database):
        self.world, self.dice = world, dice
        self.broker, self.database = broker, database
        self.malformed = 0

    async def strike(self, faults):
        for name, fault in faults:
            await asyncio.sleep(self.dice.random())
            await fault()
            await self.world.survives(name)

    async def kill_one_of(self, *services):
        """The twins carry on alone."""
        replicas = self._one_of(services)
        for replica in replicas:
            replica.stop()
        await self.world.goes_on()
        for replica in replicas:
            replica.start()

    async def kill_all_of(self, *services):
        replicas = [replica for name in services for replica in self.world.fleet.of(name)]
        for replica in replicas:
            replica.stop()
        for replica in replicas:
            replica.start()

    async def kill_parsers(self):
        for replica in self.world.fleet.replicas:
            for child in psutil.Process(replica.popen.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()

    async def restart(self, *servers, cleanly=False):
        for server in servers:
            await asyncio.to_thread(server.stop if cleanly else server.kill)
        await asyncio.gather(*(asyncio.to_thread(server.start) for server in servers))

    async def freeze_server(self, server):
        with server.frozen():
            await asyncio.sleep(4 * LEASE_SECONDS)

    async def freeze(self, *services):
        """A fetcher is frozen while it holds a lease and a turn, and thaws after its twin's."""
        replicas = self._one_of(name for name in services if name != "fetcher")
        paper = self.world.scheduled[0].paper
        with ExitStack() as frozen:
            if "fetcher" in services:
                with paper.holding_next_answer() as requests:
                    await eventually(lambda: requests, "a request", PATIENCE_SECONDS)
                    agent = requests[0].headers["user-agent"]
                    (fetcher,) = (f for f in self.world.fleet.replicas if f.name in agent)
                    frozen.enter_context(fetcher.frozen())
                frozen.callback(lambda: self.world.thaws.append((fetcher.name, time.time())))
            for replica in replicas:
                frozen.enter_context(replica.frozen())
            await asyncio.sleep(LEASE_SECONDS)
            edition = paper.edition
            await eventually(lambda: paper.edition > edition + 1, "the twin", PATIENCE_SECONDS)

    async def send_malformed(self):
        async with channel_of(self.world.fleet) as channel:
            for queue in QUEUES:
                message = aio_pika.Message(self.dice.choice(MALFORMED), delivery_mode=2)
                await channel.default_exchange.publish(message, PREFIX + queue.name)
                self.malformed += 1

    async def delete_queues(self, *, declaring_again):
        async with channel_of(self.world.fleet) as channel:
            for queue in all_queues(QUEUES, RETRY_DELAYS):
                await channel.queue_delete(queue.name)
                if declaring_again:
                    await channel.declare_queue(queue.name, durable=True, arguments=queue.arguments)

    async def block_broker(self):
        await asyncio.to_thread(self.broker.set_memory_alarm, True)
        try:
            await asyncio.sleep(4 * LEASE_SECONDS)
            await self._assert_reads_are_served()
        finally:
            await asyncio.to_thread(self.broker.set_memory_alarm, False)

    async def restart_composers_without_broker(self):
        await asyncio.to_thread(self.broker.stop)
        await self.kill_all_of("composer")
        await self.world.fleet.until_started()
        await self._assert_reads_are_served()
        await asyncio.to_thread(self.broker.start)

    async def _assert_reads_are_served(self):
        following = self.world.asked[0]
        for composer in self.world.fleet.of("composer"):
            async with client_for(composer.environment) as api:
                for path in ("/readyz", f"/v1/sources/{following.source}/components"):
                    assert (await api.get(path)).status_code == 200

    def _one_of(self, services):
        return [self.dice.choice(self.world.fleet.of(name)) for name in services]


@asynccontextmanager
async def channel_of(fleet):
    async with await aio_pika.connect(fleet.environment["PAGEQUILT_AMQP_URL"]) as connection:
        yield await connection.channel()


async def assert_outsider_heard(fleet, ids):
    heard = set()

    async def hear(message):
        heard.add(json.loads(message.body)["id"])

    async with channel_of(fleet) as channel:
        await (await channel.get_queue(OUTSIDER)).consume(hear, no_ack=True)
        await eventually(lambda: heard >= ids, "every event on the exchange")
    assert heard == ids


@pytest.fixture
def mishaps_of(server_environment, rabbit_server, mongo_server, tmp_path):
    """A context for a seed. As it closes, the product's promises are checked."""

    @asynccontextmanager
    async def mishaps_of(seed):
        async with AsyncExitStack() as stack:
            fleet = await stack.enter_async_context(running_fleet(server_environment, tmp_path))
            async with channel_of(fleet) as channel:
                quorum = {"x-queue-type": "quorum"}
                queue = await channel.declare_queue(OUTSIDER, durable=True, arguments=quorum)
                await queue.bind(EVENTS, "component.*")
            world = await stack.enter_async_context(living_world(fleet))
            yield (mishaps := Mishaps(world, random.Random(seed), rabbit_server, mongo_server))
            ids = await assert_promises_kept(world, malformed=mishaps.malformed)
            await assert_outsider_heard(fleet, ids)

    return mishaps_of


@pytest.mark.timeout(1200)
async def test_each_kind_of_fault_once(mishaps_of):
    async with mishaps_of(seed=0) as bad:
        await bad.send_malformed()
        await bad.strike(
            {
                "a frozen fetcher and segmenter": partial(bad.freeze, "fetcher", "segmenter"),
                "a kill of one of each service": partial(bad.kill_one_of, *SERVICES),
                "a kill of both servers": partial(bad.restart, bad.broker, bad.database),
            }.items()
        )


@pytest.mark.long
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("seed", [1, 2])
async def test_every_fault_in_a_random_order(mishaps_of, seed):
    async with mishaps_of(seed) as bad:
        faults = {
            "malformed messages": bad.send_malformed,
            "a kill of the parsers": bad.kill_parsers,
            "a kill of one of each service": partial(bad.kill_one_of, *SERVICES),
        }
        for name in SERVICES:
            faults[f"a kill of each {name}"] = partial(bad.kill_all_of, name)
            faults[f"a frozen {name}"] = partial(bad.freeze, name)
        for name, server in {"broker": bad.broker, "database": bad.database}.items():
            faults[f"a kill of the {name}"] = partial(bad.restart, server)
            faults[f"a restart of the {name}"] = partial(bad.restart, server, cleanly=True)
            faults[f"a frozen {name}"] = partial(bad.freeze_server, server)
        await bad.strike(bad.dice.sample(list(faults.items()), len(faults)))


@pytest.mark.long
@pytest.mark.timeout(3600)
async def test_deleted_queues_and_a_broker_that_is_out(mishaps_of):
    async with mishaps_of(seed=3) as bad:
        await bad.strike(
            {
                "deleted queues": partial(bad.delete_queues, declaring_again=False),
                "queues declared anew": partial(bad.delete_queues, declaring_again=True),
                "a memory alarm": bad.block_broker,
                "a start without the broker": bad.restart_composers_without_broker,
            }.items()
        )
