"""Whatever fails and however messages repeat, the history has every change once and in order."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

from pagequilt.blobs.compression import pack
from pagequilt.errors import UnavailableError
from pagequilt.messages.sources import SnapshotStored
from pagequilt.records.sources import Pin, Source, new_component_id
from pagequilt.records.targets import Snapshot, Target, snapshot_id
from pagequilt.records.tracks import LoggedEvent
from pagequilt_segmenter.segmenter import Segmenter
from tests.support.site import document


class Crashing:
    """A port whose caller dies now and then, before a call or just after it."""

    def __init__(self, port, random):
        self._port = port
        self._random = random

    def __getattr__(self, name):
        method = getattr(self._port, name)

        async def call(*args, **kwargs):
            self._maybe_crash()
            result = await method(*args, **kwargs)
            self._maybe_crash()
            return result

        return call if name.startswith(("put", "publish")) else method

    def _maybe_crash(self):
        if self._random.random() < 0.1:
            raise UnavailableError("crashed")


async def add_snapshot(store, target, state):
    number = target.snapshots + 1
    page = document(f"<h1>Service</h1><p id=state>The service is {state}</p>").encode()
    snapshot = Snapshot(
        id=snapshot_id(target.id, number),
        target_id=target.id,
        number=number,
        check=number,
        fetched_at=number,
        url="http://127.0.0.1/",
        content_type="text/html",
        digest=state,
        size=len(page),
        blob=f"snapshot/{target.id}/{number}",
    )
    await store.put_blobs({snapshot.blob: pack(page)})
    await store.put(snapshot)
    return await store.put(target.but(snapshots=number, latest=snapshot))


@pytest.mark.parametrize("seed", range(4))
async def test_crashing_replicas_keep_the_history_whole(runtime, seed):
    random, store = Random(seed), runtime.store
    source = await store.put(Source(id="s", owner_id="u", url="u", created_at=0).with_new_target())
    pin = Pin(
        id=new_component_id("s"), source_id="s", owner_id="u", selector="#state", created_at=0
    )
    await store.put(pin)
    unlucky = replace(runtime, store=Crashing(store, random), bus=Crashing(runtime.bus, random))
    wake_up = SnapshotStored(source_id=source.id)

    async def replica():
        with suppress(UnavailableError):
            await Segmenter(unlucky).catch_up(wake_up)

    states = [random.choice(["up", "down", "slow"]) for _ in range(15)]
    target = Target(id=source.target_id)
    running = []
    for state in states:
        target = await add_snapshot(store, target, state)
        running += [asyncio.create_task(replica()) for _ in range(random.randrange(4))]
        if random.random() < 0.5:
            await asyncio.gather(*running)
    await asyncio.gather(*running)
    await Segmenter(runtime).catch_up(wake_up)

    logged = await store.find(LoggedEvent, {"source_id": "s"}, order="seq")
    changes = [new for old, new in pairwise(states) if new != old]
    assert [(each.seq, each.event.data.text) for each in logged] == [
        (seq, f"The service is {state}") for seq, state in enumerate(changes, 1)
    ]
