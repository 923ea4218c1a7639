"""Rounds of scheduled checks on a running product, and the CPU time that its services spend."""

import asyncio
import time
from collections import Counter
from contextlib import asynccontextmanager

from benchmarks.measuring import tree_cpu_seconds
from pagequilt.records.targets import Target
from pagequilt.settings import read_settings
from pagequilt_launcher.wiring import open_store
from tests.faults.fleet import PATIENCE_SECONDS, running_fleet
from tests.scale.seeding import seed
from tests.support.waiting import eventually

_AFTERMATH_SECONDS = 1.5  # for training, acknowledgements, and the site's pace


class Installation:
    def __init__(self, fleet, store, stand, sources):
        self.fleet, self.store, self.stand, self.sources = fleet, store, stand, sources

    def cpu_seconds(self):
        used = Counter()
        for replica in self.fleet.replicas:
            used[replica.service] += tree_cpu_seconds(replica.popen.pid)
        return used

    async def cost_of(self, work):
        """CPU seconds by service, and the seconds that passed."""
        before, began = self.cpu_seconds(), time.monotonic()
        await work
        return self.cpu_seconds() - before, time.monotonic() - began

    async def check(self, sources, *, changed):
        """Make them due, and wait for all that follows from their checks."""
        ids = [source.target_id for source in sources]
        before = await self.store.get_many(Target, ids)
        webhooks = self.stand.webhooks + changed * len(sources)
        due = [target.but(due=time.time()) for target in before.values()]
        assert len(await self.store.put_many(due)) == len(sources)

        async def are_done():
            await asyncio.sleep(0.25)
            if self.stand.webhooks < webhooks:
                return False
            targets = await self.store.get_many(Target, ids)
            return all(t.checks > before[id].checks for id, t in targets.items()) and targets

        targets = await eventually(are_done, "a round of checks", PATIENCE_SECONDS)
        await asyncio.sleep(_AFTERMATH_SECONDS)
        assert self.stand.webhooks == webhooks
        for id, target in targets.items():
            assert (target.problem, target.snapshots) == (None, before[id].snapshots + changed)


@asynccontextmanager
async def installation_with(count, original, stand, environment, logs):
    logs.mkdir()
    async with open_store(read_settings(environment)) as store:
        sources = await seed(store, original, stand, count)
        async with running_fleet(environment, logs) as fleet:
            yield Installation(fleet, store, stand, sources)
            assert [error for replica in fleet.replicas for error in replica.errors()] == []
