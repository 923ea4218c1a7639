"""Keeping a restore from sending a message again.

A restored store has events that have been sent since, and its first check finds again what has
changed since. A program knows the former by their ids and needs the latter to fill its log, so
webhooks are left alone.
"""

import asyncio
from collections.abc import Collection

import msgspec

from pagequilt.blobs.clips import load_packed_clip, unpack_clip
from pagequilt.durations import DAY
from pagequilt.engine.content.clocks import without_clocks
from pagequilt.engine.content.gist import Gists
from pagequilt.ids import digest
from pagequilt.messages.events import Event
from pagequilt.records.subscriptions import Subscription
from pagequilt.records.told import Told
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt_composer.edits.told import key_of
from pagequilt_composer.history.log import events_before

CATCHING_UP_SECONDS = DAY  # after a restore; later, the site must have made the change anew


async def note_told(
    runtime: Runtime, subscription: Subscription, events: Collection[Event]
) -> None:
    """One event for each block. Also those that met no condition, which are dealt with too."""
    if subscription.url:
        return
    by_id = {key_of(subscription.id, event.subject): event for event in events}
    known = await runtime.revocations.get_many(Told, list(by_id))
    notes = [
        Told(
            id=id,
            alert=key_of(subscription.id),
            source=key_of(event.data.source_id),
            at=event.time.timestamp(),
            version=await _version(runtime.store, event),
        )
        for id, event in by_id.items()
        if id not in known or known[id].at < event.time.timestamp()
    ]
    if notes:
        await runtime.revocations.put_many(notes, overwrite=True)


async def may_repeat(runtime: Runtime, subscription: Subscription) -> bool:
    """Whether there is a block that it has told of before a restore, and not since."""
    where = {"alert": key_of(subscription.id)}
    return not subscription.url and bool(
        await runtime.revocations.find(Told, where, order="restored_at", above=0.0, limit=1)
    )


async def is_repeat(runtime: Runtime, subscription: Subscription, event: Event) -> bool:
    if subscription.url:
        return False
    told = await runtime.revocations.get(Told, key_of(subscription.id, event.subject))
    time = event.time.timestamp()
    if told is None or not told.restored_at or time > told.restored_at + CATCHING_UP_SECONDS:
        return False
    if time <= told.at:
        return True
    # Only the event that takes the place of the lost ones can say what they said.
    earlier = await events_before(runtime.store, event.subject, event.data.seq, 1)
    catches_up = all(each.time.timestamp() < told.at for each in earlier)
    return catches_up and await _version(runtime.store, event) == told.version


async def _version(store: Store, event: Event) -> str:
    if event.type == "component.missing":
        return "missing"
    packed = await load_packed_clip(store, event.subject, event.data.clip)
    if not packed:
        return key_of(event.id)
    return await asyncio.to_thread(_digest_of, packed, event.time.timestamp())


def _digest_of(packed: bytes, fetched_at: float) -> str:
    """Of what a reader sees. The clip's name would differ with any token in its markup."""
    clip = unpack_clip(packed)
    lines = without_clocks(clip.content, fetched_at)
    return digest(msgspec.json.encode([*map(Gists().of, lines), clip.drawings]))
