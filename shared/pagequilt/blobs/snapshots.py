"""Reading stored snapshots."""

from pagequilt.blobs.packed_pages import PackedPage as PackedPage
from pagequilt.records.sources import Source
from pagequilt.records.targets import Snapshot, Target, snapshot_id
from pagequilt.records.tracks import Track
from pagequilt.store import Store


def keys_of(snapshot: Snapshot) -> list[str]:
    return [snapshot.blob, snapshot.sheets] if snapshot.sheets else [snapshot.blob]


async def load_snapshot(store: Store, target: Target, number: int) -> Snapshot | None:
    if target.latest and target.latest.number == number:
        return target.latest
    return await store.get(Snapshot, snapshot_id(target.id, number))


async def load_page(store: Store, snapshot: Snapshot) -> PackedPage | None:
    """None if retention has removed the body."""
    return PackedPage.of(snapshot, await store.get_blobs(keys_of(snapshot)))


def cursor_of(source: Source, track: Track | None) -> int:
    """The last snapshot of the source's present target that the segmenter is done with."""
    if track and track.attachment == source.attachment:
        return track.cursor
    return source.first_snapshot - 1


async def readable_checks(
    store: Store, source: Source, target: Target | None, track: Track | None
) -> int:
    """How many of the source's fetch attempts have all their effects, events too, readable.

    Load the target before the track, or a snapshot that arrives in between is counted early.
    """
    if target is None:
        return source.check_offset
    checks = target.checks
    unread = cursor_of(source, track) + 1
    if track and track.outbox and track.attachment == source.attachment:
        unread = min(unread, track.outbox[0].data.snapshot)
    if unread <= target.snapshots and (snapshot := await load_snapshot(store, target, unread)):
        checks = snapshot.check - 1
    return max(0, checks + source.check_offset)
