"""Reading stored snapshots."""

from dataclasses import dataclass

from pagequilt.blobs.compression import unpack
from pagequilt.engine.html.page import Page, decode
from pagequilt.records.sources import Source
from pagequilt.records.targets import Snapshot, Target, snapshot_id
from pagequilt.records.tracks import Track
from pagequilt.store import Store


@dataclass(frozen=True)
class PackedPage:
    """A snapshot's body on its way to a worker process, which alone may parse it."""

    packed: bytes
    content_type: str
    url: str

    def parse(self) -> Page:
        return Page(decode(unpack(self.packed), self.content_type), self.url)


async def load_snapshot(store: Store, target: Target, number: int) -> Snapshot | None:
    if target.latest and target.latest.number == number:
        return target.latest
    return await store.get(Snapshot, snapshot_id(target.id, number))


async def load_page(store: Store, snapshot: Snapshot) -> PackedPage | None:
    """None if retention has removed the body."""
    packed = await store.get_blob(snapshot.blob)
    return None if packed is None else PackedPage(packed, snapshot.content_type, snapshot.url)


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
