"""The segmenter's handlers. A source's cursor moves by one compare-and-swap a snapshot."""

import asyncio
import logging
from contextlib import nullcontext, suppress
from weakref import WeakValueDictionary

from pagequilt.blobs.snapshots import load_snapshot
from pagequilt.messages.sources import (
    AboutSource,
    ComponentsDropped,
    IndexRequested,
    SnapshotStored,
)
from pagequilt.records.groups import Row
from pagequilt.records.sources import Pin, Source
from pagequilt.records.targets import Problem, Snapshot, Target, snapshot_id
from pagequilt.records.tracks import Track
from pagequilt.service.lockstep import Lockstep
from pagequilt.service.runtime import Runtime
from pagequilt.service.sweeping import UnfinishedRecords
from pagequilt.service.touching import Touches
from pagequilt.store import ConflictError, unsynced
from pagequilt_segmenter.follower import Follower, aligned
from pagequilt_segmenter.forgetting import forget_if_deleted, forget_pins
from pagequilt_segmenter.outbox import flush
from pagequilt_segmenter.page_index import update_page_index
from pagequilt_segmenter.pictures import tell_of_replaced_pictures
from pagequilt_segmenter.portions import portions, with_room_for_suggestions
from pagequilt_segmenter.reading import Reading
from pagequilt_segmenter.series import forget_ended_series, with_parts_stored
from pagequilt_segmenter.tasks import NOT_STORED, read_in_worker

log = logging.getLogger(__name__)


class Segmenter:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._store = runtime.store
        self._lockstep = Lockstep()
        self._touches = Touches(runtime.bus)
        self._unflushed = UnfinishedRecords(runtime.store, Track, "unflushed")
        # Only spares double work in this process; the compare-and-swap is what keeps order.
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def catch_up(self, message: AboutSource) -> None:
        """Read whatever the source's track is behind with: new snapshots, or new pins."""
        async with self._locks.setdefault(message.source_id, asyncio.Lock()):
            follower = await self._read_all(message.source_id)
            if follower is None:
                return
            if isinstance(message, IndexRequested) or await self._is_about_to_be_picked(follower):
                await update_page_index(self._runtime, follower.source)
                # A deletion meanwhile may have cleaned up before all this was stored.
                await forget_if_deleted(self._runtime, message)
        self._touches.add(message.source_id)

    async def _is_about_to_be_picked(self, follower: Follower) -> bool:
        """After a first snapshot somebody chooses components, unless a group or an import does."""
        source = follower.source
        is_first = follower.track.cursor == source.first_snapshot and not source.watches
        return is_first and not await self._store.count(Row, {"source_id": source.id})

    async def sweep(self) -> None:
        """Finish what a crash left in an outbox."""
        async for track in self._unflushed.find():
            await self._runtime.bus.publish(SnapshotStored(source_id=track.id))

    async def _read_all(self, source_id: str) -> Follower | None:
        # Messages repeat and overtake each other, so the stored cursor picks the next snapshot.
        while source := await self._store.get(Source, source_id):
            # The target comes before the pins: a pin made before a snapshot is then never late.
            target = await self._store.get(Target, source.target_id)
            with suppress(ConflictError):
                follower = await self._load(source)
                while follower and target and follower.next_snapshot() <= target.snapshots:
                    follower = await self._read_next(follower, target)
                return follower and await tell_of_replaced_pictures(self._runtime, follower)
        return None

    async def _load(self, source: Source) -> Follower | None:
        stored = await self._store.get(Track, source.id) or Track(id=source.id)
        if stored.attachment > source.attachment:
            return None  # the source has been edited meanwhile, which has its own message
        stored = await flush(self._runtime, source, stored)
        pins = {pin.id: pin async for pin in self._store.scan(Pin, {"source_id": source.id})}
        track = aligned(source, stored, pins)
        if unpinned := [id for id in stored.components if id not in pins]:
            await forget_pins(self._runtime, stored, unpinned)
            await self._runtime.bus.publish(ComponentsDropped(component_ids=unpinned))
            track = await self._store.put(track)
        return Follower(source, track, pins)

    async def _read_next(self, follower: Follower, target: Target) -> Follower:
        """Read one snapshot, record what it shows, and pass that on."""
        number = follower.next_snapshot()
        snapshot = await load_snapshot(self._store, target, number)
        with self._lockstep.member():
            reading = (
                await read_in_worker(self._runtime, follower, snapshot) if snapshot else NOT_STORED
            )
            await self._lockstep.gather()
        if isinstance(reading, Problem):
            track = await self._commit(follower, follower.after_failure(number, reading), {})
        else:
            assert snapshot
            track = await self._record(follower, snapshot, reading)
        log.info("snapshot %s read", snapshot_id(target.id, number))
        return Follower(follower.source, track, follower.pins)

    async def _record(self, follower: Follower, snapshot: Snapshot, reading: Reading) -> Track:
        track, reading = follower.track, with_room_for_suggestions(follower, reading)
        all_portions = portions(follower, snapshot.number, reading)
        for pins in all_portions:
            portion = Follower(follower.source, track, pins)
            after = portion.after_reading(snapshot, reading)
            if pins is not all_portions[-1]:
                after = after.but(cursor=track.cursor)
            track = await self._commit(portion, after, portion.new_clips(reading))
        return track

    async def _commit(self, before: Follower, track: Track, clips: dict[str, bytes]) -> Track:
        track = await with_parts_stored(self._store, track)
        # With no event and no clip, do not wait for the disk: a lost reading is made again.
        with nullcontext() if track.unflushed or clips else unsynced():
            track = await self._store.put(track, blobs=clips)
        await forget_ended_series(self._store, before.track, track)
        return await flush(self._runtime, before.source, track)
