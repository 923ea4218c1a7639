"""Removing old snapshots, targets without a source, and what is known of idle sites."""

from collections.abc import Iterator
from contextlib import suppress

from pagequilt.blobs.snapshots import cursor_of, keys_of
from pagequilt.durations import DAY
from pagequilt.records.sites import Pace, RobotsFile
from pagequilt.records.sources import Pin, Source, source_id_of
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
from pagequilt_fetcher.sessions import forget_unused_session
from pagequilt_fetcher.steps.replaying import forget_unused_steps

# RFC 9309 lets an old robots.txt stand in for an unreachable one for about this long.
_FORGET_SITES_SECONDS = 30 * DAY


async def trim(runtime: Runtime) -> None:
    store = runtime.store
    ids = {id async for id in folders_under(store, "snapshot/")}
    # A target whose every check has failed has no snapshots.
    ids |= {target.id async for target in store.scan(Target)}
    for target_id in sorted(ids):
        source = await store.get(Source, source_id_of(target_id))
        if source and source.target_id == target_id:
            await _trim_snapshots(runtime, source)
        else:
            await forget_target(store, target_id)
    await _forget_sites(store, runtime.clock() - _FORGET_SITES_SECONDS)


async def forget_target(store: Store, target_id: str) -> None:
    """Its source is deleted, or has moved on to another. Neither is ever undone."""
    await store.delete_where(Snapshot, {"target_id": target_id}, "number")
    await store.delete_blobs_under(f"snapshot/{target_id}/")
    await forget_unused_session(store, source_id_of(target_id))
    await forget_unused_steps(store, source_id_of(target_id))
    await store.delete(Target, target_id)


async def _trim_snapshots(runtime: Runtime, source: Source) -> None:
    store, began, target_id = runtime.store, runtime.clock(), source.target_id
    keep = runtime.settings.keep_snapshots
    blobs = await blobs_under(store, f"snapshot/{target_id}/")
    if max(len(blobs) - 1, await store.count(Snapshot, {"target_id": target_id}) + 1) <= keep:
        return
    target = await store.get(Target, target_id) or Target(id=target_id)
    pins = [pin async for pin in store.scan(Pin, {"source_id": source.id})]
    track = await store.get(Track, source.id)
    first_kept = min(target.snapshots + 1 - keep, *_awaited(source, track, pins))

    snapshots = await _archived(store, target_id) + ([target.latest] if target.latest else [])
    # Somebody may still be picking a block on a snapshot that was the latest a moment ago.
    recent = [each.number for each in snapshots if each.fetched_at > began - GRACE_SECONDS]
    first_kept = min([first_kept, *(number - 1 for number in recent)])
    if target.latest:
        first_kept = min(first_kept, target.latest.number)
    await delete_records(store, Snapshot, [s.id for s in snapshots if s.number < first_kept])
    needed = {key for each in snapshots if each.number >= first_kept for key in keys_of(each)}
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
        if pace.matters_until < before:
            with suppress(ConflictError):
                await store.delete(Pace, pace.id, expect=pace.revision)
