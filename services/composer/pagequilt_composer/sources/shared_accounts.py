"""Keeping one account and one session for the sources that share a sign-in."""

from pagequilt.records.groups import preview_owner
from pagequilt.records.sources import Source
from pagequilt.store import Store


async def hand_over_account(store: Store, holder: Source) -> None:
    """When `holder` goes or loses its sign-in, one of those that shared it holds it instead."""
    if holder.sign_in is None or holder.signs_in_with:
        return
    sharing = [
        source.id
        for owner_id in (preview_owner(holder.owner_id), holder.owner_id)
        async for source in store.scan(Source, {"owner_id": owner_id})
        if source.signs_in_with == holder.id
    ]

    def handed_over(source: Source) -> Source:
        heir = sharing[-1]  # a group deletes its newest source last
        return source.but(sign_in=holder.sign_in, signs_in_with=None if source.id == heir else heir)

    for id in reversed(sharing):
        await store.update(Source, id, handed_over)
