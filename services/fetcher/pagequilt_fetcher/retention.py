"""Removing old snapshots, targets that nobody follows, and what is known of idle sites."""

from collections.abc import Iterator
from contextlib import suppress

from pagequilt.blobs.snapshots import cursor_of
from pagequilt.durations import DAY
from pagequilt.records.sites import Pace, RobotsFile
from pagequilt.records.sources import Pin, Source
from pagequilt.records.targets import Snapshot, Target
from pagequilt.records.tracks import Track
from pagequilt.service.retention import (
    GRACE_SECONDS,
    blobs_under,
    delete_records,
    delete_unneeded_blobs,
    folders_under,
)
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError, Store

# RFC 9309 lets an old robots.txt stand in for an unreachable one for about this long.
_FORGET_SITES_SECONDS = 30 * DAY


async def trim(runtime: Runtime) -> None:
    async for target_id in folders_under(runtime.store, "snapshot/"):
        await _trim_snapshots(runtime, target_id)
    async for target in runtime.store.scan(Target):
        if target.due is None:
            await _retire(runtime, target)
    await _forget_sites(runtime.store, runtime.clock() - _FORGET_SITES_SECONDS)


async def empty_target(runtime: Runtime, target_id: str) -> None:
    """Delete the pages of a target, unless it is followed or being checked."""
    store, began, where = runtime.store, runtime.clock(), {"target_id": target_id}
    target = await store.get(Target, target_id)
    blobs = await blobs_under(store, f"snapshot/{target_id}/")
    snapshots = await _archived(store, target_id)
    if await store.count(Source, where):
        return
    if target:
        emptied = target.but(
            due=None, latest=None, etag=None, last_modified=None, problem=None, failures=0
        )
        # A check that has begun since has written to the target.
        if target.leased_until > began or not await store.put_many([emptied]):
            return
    await delete_records(store, Snapshot, [snapshot.id for snapshot in snapshots])
    await store.delete_blobs(*(blob.key for blob in blobs), stored_before=began)


async def _retire(runtime: Runtime, target: Target) -> None:
    """It takes two passes, since a source that is being added may count on the target's numbers."""
    store = runtime.store
    is_abandoned = not await store.count(Source, {"target_id": target.id})
    if is_abandoned != target.abandoned:
        await store.put_many([target.but(abandoned=is_abandoned)])
    elif is_abandoned:
        with suppress(ConflictError):
            await store.delete(Target, target.id, expect=target.revision)
    if is_abandoned:
        await empty_target(runtime, target.id)


async def _trim_snapshots(runtime: Runtime, target_id: str) -> None:
    store, began, where = runtime.store, runtime.clock(), {"target_id": target_id}
    keep = runtime.settings.keep_snapshots
    blobs = await blobs_under(store, f"snapshot/{target_id}/")
    if len(blobs) <= keep and await store.count(Source, where):
        return
    # The target comes before its sources, so one that joins meanwhile starts at a kept snapshot.
    target = await store.get(Target, target_id) or Target(id=target_id)
    sources = [source async for source in store.scan(Source, where)]
    if not sources:
        await empty_target(runtime, target_id)
        return
    first_kept = target.snapshots + 1 - keep
    for source in sources:
        pins = [pin async for pin in store.scan(Pin, {"source_id": source.id})]
        track = await store.get(Track, source.id)
        first_kept = min(first_kept, *_awaited(source, track, pins))

    snapshots = await _archived(store, target_id) + ([target.latest] if target.latest else [])
    # Somebody may still be picking a block on a snapshot that was the latest a moment ago.
    recent = [each.number for each in snapshots if each.fetched_at > began - GRACE_SECONDS]
    first_kept = min([first_kept, *(number - 1 for number in recent)])
    if target.latest:
        first_kept = min(first_kept, target.latest.number)
    await delete_records(store, Snapshot, [s.id for s in snapshots if s.number < first_kept])
    needed = {each.blob for each in snapshots if each.number >= first_kept}
    await delete_unneeded_blobs(store, blobs, needed, began)


def _awaited(source: Source, track: Track | None, pins: list[Pin]) -> Iterator[int]:
    """Snapshots from which the segmenter still has to read on, for this source."""
    yield max(cursor_of(source, track), source.first_snapshot)
    states = track.components if track else {}
    if track and track.attachment == source.attachment:
        yield from (state.snapshot + 1 for state in states.values())
        yield from (event.data.snapshot for event in track.outbox)
    for pin in pins:
        is_waiting = pin.id not in states or states[pin.id].pick != pin.pick
        if is_waiting and pin.snapshot is not None and pin.attachment == source.attachment:
            yield pin.snapshot


async def _archived(store: Store, target_id: str) -> list[Snapshot]:
    return [each async for each in store.scan(Snapshot, {"target_id": target_id}, order="number")]


async def _forget_sites(store: Store, before: float) -> None:
    await store.delete_where(RobotsFile, {}, "fetched_at", below=before)
    async for pace in store.scan(Pace):
        if max(pace.last_at, pace.busy_until, pace.booked_until, pace.paused_until) < before:
            with suppress(ConflictError):
                await store.delete(Pace, pace.id, expect=pace.revision)
