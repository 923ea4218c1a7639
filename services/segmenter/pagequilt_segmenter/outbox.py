"""Carrying out what a committed track still owes: the log, the samples and the messages."""

from pagequilt.bus import Message
from pagequilt.messages.sources import ClipStored, EventsLogged, SamplesStored
from pagequilt.monitoring.metrics import EVENTS
from pagequilt.records.inbox import logged_event
from pagequilt.records.sources import Source, target_id_for
from pagequilt.records.tracks import Track
from pagequilt.service.runtime import Runtime
from pagequilt.store import unsynced


async def flush(runtime: Runtime, source: Source, track: Track) -> Track:
    """Safe to repeat. Raises ConflictError if another replica has moved the track on."""
    if not track.unflushed:
        return track
    with unsynced():  # for as long as any of this could be undone, the track still owes it
        return await _carry_out(runtime, source, track)


async def _carry_out(runtime: Runtime, source: Source, track: Track) -> Track:
    # The log comes first, so whoever hears of an event can read it and all before it.
    if track.outbox:
        await runtime.store.put_many(
            [logged_event(event, source.owner_id, runtime.clock()) for event in track.outbox]
        )
    messages: list[Message] = [*track.outbox, _logged(source, track)] if track.outbox else []
    if track.new_samples:
        await runtime.store.put_many(track.new_samples)
        ids = [sample.component_id for sample in track.new_samples]
        messages.append(SamplesStored(component_ids=ids))
    messages += [
        ClipStored(source_id=track.id, component_id=id, clip=clip, owner_id=source.owner_id)
        for id in track.new_clips
        if (clip := track.components[id].clip)
    ]
    await runtime.bus.publish(*messages)
    for event in track.outbox:
        EVENTS.labels(event.type).inc()
    return await runtime.store.put(
        track.but(outbox=[], new_samples=[], new_clips=[], unflushed=False)
    )


def _logged(source: Source, track: Track) -> EventsLogged:
    last = track.outbox[-1].data
    return EventsLogged(
        source_id=source.id,
        owner_id=source.owner_id,
        target_id=target_id_for(source.id, track.attachment),
        snapshot=last.snapshot,
        seq=last.seq,
        types=sorted({event.type for event in track.outbox}),
    )
