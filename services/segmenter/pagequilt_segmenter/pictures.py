"""Events for pictures that were replaced at their address, which no snapshot shows."""

from dataclasses import replace

from pagequilt.blobs.clips import load_clip
from pagequilt.records.assets import Look, look_id
from pagequilt.service.runtime import Runtime
from pagequilt_segmenter.follower import Follower
from pagequilt_segmenter.outbox import flush
from pagequilt_segmenter.reading import MAX_EVENT_TEXT


async def tell_of_replaced_pictures(runtime: Runtime, follower: Follower) -> Follower:
    """Safe to repeat. Raises ConflictError if another replica has moved the track on."""
    store = runtime.store
    for pin in follower.pins.values():
        if (since := pin.counts_pictures_since) is None:
            continue
        state = follower.state_of(pin)
        if state.state != "current" or not state.clip or follower.is_new_pick(pin):
            continue
        look = await store.get(Look, look_id(pin.id, state.clip))
        if look and look.replaced_at > max(since, state.changed_at or 0):
            clip = await load_clip(store, pin.id, state.clip)
            text = clip.text[:MAX_EVENT_TEXT] if clip else ""
            track = await store.put(follower.after_replacement(pin, look.replaced_at, text))
            follower = replace(follower, track=await flush(runtime, follower.source, track))
    return follower
