"""Snapshots on RabbitMQ and MongoDB, read by two segmenters and by one, each with one worker."""

import signal
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.measuring import tree_cpu_seconds
from benchmarks.wide.inputs import boxes
from benchmarks.wide.stopwatch import Stopwatch
from pagequilt.encryption import new_key
from tests.faults.fleet import Replica
from tests.support.quilt import Quilt, client_for, environment_for
from tests.support.servers.mongo import MongoServer
from tests.support.servers.rabbit import RabbitServer
from tests.support.site import Site, running_site
from tests.support.waiting import eventually

SOURCES = 24
BOXES = 250  # 850 KB, so that reading outweighs the store


async def run(watch: Stopwatch) -> None:
    with ExitStack() as stack:
        enter = stack.enter_context
        folder = Path(enter(tempfile.TemporaryDirectory()))
        for name in ("mongo", "rabbit"):
            (folder / name).mkdir()
        environment = environment_for(
            folder / "data",
            mongo_url=enter(enter(MongoServer(folder / "mongo")).database()),
            secret_key=new_key(),
            amqp_url=enter(enter(RabbitServer(folder / "rabbit")).virtual_host()),
            parse_workers=1,
        )
        replicas = [
            Replica(f"{name}-{number}", ["run", name], environment, folder)
            for number, name in enumerate(("composer", "fetcher", "segmenter", "segmenter"))
        ]
        for replica in replicas:
            replica.start()
            stack.callback(replica.stop)
        for replica in replicas:
            await eventually(replica.has_started, f"{replica.name} to start")
        async with client_for(replicas[0].environment) as api:
            await _compare(watch, Quilt(api), enter(running_site()), replicas[2:])


async def _compare(watch: Stopwatch, quilt: Quilt, site: Site, segmenters: list[Replica]) -> None:
    url = site.publish(boxes(BOXES))
    sources = [await quilt.add_source(f"{url}?{number}") for number in range(SOURCES)]
    for source in sources:
        await quilt.pin(source, "#box-0")
    for edition, count in enumerate((2, 1), 1):
        for spare in segmenters[count:]:
            spare.stop(signal.SIGTERM)
        working = segmenters[:count]
        # A new wrapper moves the block, so each snapshot takes a whole search.
        site.publish(boxes(BOXES, edition).replace("<main>", "<main>" + "<div>" * edition))
        before = sum(tree_cpu_seconds(each.popen.pid) for each in working)
        started = time.perf_counter()
        for source in sources:
            await quilt.post(f"/v1/sources/{source}/refresh")
        for source in sources:
            await quilt.checked(source, edition + 1)
        wall = time.perf_counter() - started
        cpu = sum(tree_cpu_seconds(each.popen.pid) for each in working) - before
        for source in sources:
            assert len(await quilt.events(source)) == edition
        work = f"a moved block on an 850 KB page, segmenter replicas: {count}"
        watch.note(work, "bus", wall / SOURCES, cpu / SOURCES)
