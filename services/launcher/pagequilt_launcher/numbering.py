"""Keeping subscribers' positions good across a restore.

A subscriber that has had event 9 asks for those after it. If the backup ends at 5 and the next
event were 6, it would miss four.
"""

from pagequilt.records.kinds import untyped
from pagequilt.records.tracks import Track
from pagequilt.store import Store


async def last_numbers(store: Store) -> dict[str, int]:
    """Each source's last `seq`, in a store of any format."""
    tracks = store.scan(untyped(Track.collection))
    return {track.id: getattr(track, "seq", 0) async for track in tracks}


async def go_on_numbering(store: Store, replaced: dict[str, int]) -> None:
    """Count on from the store that was replaced; and for any other, note where the backup ended."""
    async for tracks in store.batches(Track):
        await store.put_many(
            [
                track.but(seq=max(track.seq, replaced.get(track.id, 0)), restored_seq=track.seq)
                for track in tracks
            ]
        )
