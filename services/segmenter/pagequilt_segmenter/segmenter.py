"""Moving each source's cursor through its snapshots, one compare-and-swap a snapshot."""

import asyncio
import logging
from contextlib import suppress
from weakref import WeakValueDictionary

from pagequilt.blobs.clips import clip_key
from pagequilt.blobs.snapshots import load_page, load_snapshot
from pagequilt.errors import InputError
from pagequilt.messages.sources import ReadingRequested, SamplesStored, SourceTouched
from pagequilt.monitoring.metrics import MATCH_CONFIDENCE
from pagequilt.records.sources import Pin, Source
from pagequilt.records.targets import Problem, Snapshot, Target, snapshot_id
from pagequilt.records.tracks import Track
from pagequilt.service.runtime import Runtime
from pagequilt.service.sweeping import UnfinishedRecords
from pagequilt.store import ConflictError
from pagequilt.workers.pool import JobFailedError
from pagequilt_segmenter.follower import Follower, aligned
from pagequilt_segmenter.forgetting import forget_pins, forget_source
from pagequilt_segmenter.outbox import flush
from pagequilt_segmenter.page_index import update_page_index
from pagequilt_segmenter.reading import Reading, Seen, read_snapshot
from pagequilt_segmenter.tasks import tasks_for

log = logging.getLogger(__name__)

MAX_PINS_A_JOB = 200  # of several sources, so that a popular page stays within the deadline


class Segmenter:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._store = runtime.store
        self._unflushed = UnfinishedRecords(runtime.store, Track, "unflushed")
        # Only spares double work in this process; the compare-and-swap is what keeps order.
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def on_reading_requested(self, request: ReadingRequested) -> None:
        if request.source_id:
            source = await self._store.get(Source, request.source_id)
            if source is None:
                await forget_source(self._runtime, request.source_id)
                return
            sources = [source]
        else:
            where = {"target_id": request.target_id}
            sources = [source async for source in self._store.scan(Source, where)]
        if not sources:
            return
        async with self._locks.setdefault(sources[0].target_id, asyncio.Lock()):
            for follower in await self._catch_up(sources):
                # After a first snapshot, somebody is about to choose components.
                if request.index or follower.track.cursor == follower.source.first_snapshot:
                    await update_page_index(self._runtime, follower.source)
        await self._runtime.bus.publish(SourceTouched(source_ids=[each.id for each in sources]))

    async def sweep(self) -> None:
        async for track in self._unflushed.find():
            await self._runtime.bus.publish(ReadingRequested(source_id=track.id))

    async def _catch_up(self, sources: list[Source]) -> list[Follower]:
        # Messages repeat and overtake each other, so the stored cursors pick the next snapshot.
        while True:
            # The target comes before the pins: a pin made before a snapshot is then never late.
            target = await self._store.get(Target, sources[0].target_id)
            with suppress(ConflictError):
                followers = [each for source in sources if (each := await self._load(source))]
                while target and (batch := _next_batch(followers, target.snapshots)):
                    moved = await self._step(target, batch)
                    followers = [moved.get(each.source.id, each) for each in followers]
                return followers

    async def _load(self, source: Source) -> Follower | None:
        stored = await self._store.get(Track, source.id) or Track(id=source.id)
        if stored.attachment > source.attachment:
            return None  # the source has moved to another target, which has its own message
        stored = await flush(self._runtime, stored)
        pins = {pin.id: pin async for pin in self._store.scan(Pin, {"source_id": source.id})}
        track = aligned(source, stored, pins)
        if unpinned := [id for id in stored.components if id not in pins]:
            await forget_pins(self._runtime, stored, unpinned)
            await self._runtime.bus.publish(SamplesStored(component_ids=unpinned))
            track = await self._store.put(track)
        return Follower(source, track, pins)

    async def _step(self, target: Target, batch: list[Follower]) -> dict[str, Follower]:
        number = batch[0].next_snapshot()
        snapshot = await load_snapshot(self._store, target, number)
        readings = await self._read(snapshot, batch) if snapshot else _GONE
        if isinstance(readings, Problem):
            tracks = [follower.after_failure(number, readings) for follower in batch]
        else:
            assert snapshot
            await self._store_clips(batch, readings)
            tracks = [f.after_reading(snapshot, r) for f, r in zip(batch, readings, strict=True)]
        moved = {}
        for follower, track in zip(batch, tracks, strict=True):
            saved = await flush(self._runtime, await self._store.put(track))
            moved[saved.id] = Follower(follower.source, saved, follower.pins)
        log.info("snapshot %s read", snapshot_id(target.id, number))
        return moved

    async def _read(self, snapshot: Snapshot, batch: list[Follower]) -> list[Reading] | Problem:
        page = await load_page(self._store, snapshot)
        if page is None:
            return _GONE
        tasks = [await tasks_for(self._store, follower, snapshot.number) for follower in batch]
        try:
            return await self._runtime.workers.run(read_snapshot, page, tasks)
        except InputError as error:
            return Problem(code="unreadable", message=str(error))
        except JobFailedError:
            # Trying again would fail alike, and hold up every later snapshot.
            log.exception("snapshot %s could not be read", snapshot.id)
            return Problem(code="unreadable", message="The page could not be read; see the log.")

    async def _store_clips(self, batch: list[Follower], readings: list[Reading]) -> None:
        clips = {}
        for follower, reading in zip(batch, readings, strict=True):
            for id, outcome in reading.outcomes.items():
                MATCH_CONFIDENCE.observe(outcome.confidence)
                last = follower.state_of(follower.pins[id]).clip
                if isinstance(outcome, Seen) and outcome.clip and outcome.clip.name != last:
                    clips[clip_key(id, outcome.clip.name)] = outcome.clip.packed
        if clips:
            await self._store.put_blobs(clips)


_GONE = Problem(code="unreadable", message="The snapshot is no longer stored.")


def _next_batch(followers: list[Follower], latest: int) -> list[Follower]:
    """Those furthest behind, who can share one parse."""
    behind = [(number, each) for each in followers if (number := each.next_snapshot()) <= latest]
    earliest = min((number for number, _ in behind), default=0)
    batch: list[Follower] = []
    pins = 0
    for number, follower in behind:
        if number == earliest and (not batch or pins + len(follower.pins) <= MAX_PINS_A_JOB):
            batch.append(follower)
            pins += len(follower.pins)
    return batch
