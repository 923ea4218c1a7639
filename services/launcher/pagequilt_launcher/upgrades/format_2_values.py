"""From format 1 to format 2: each component's series of values, read from its stored clips."""

from collections.abc import AsyncIterator
from typing import NamedTuple

from pagequilt.blobs.clips import load_clip, values_of
from pagequilt.engine.values import Locale, Reading, Series
from pagequilt.engine.values.reading import LONGEST_BOX
from pagequilt.records.sources import Pin, Source
from pagequilt.records.tracks import ComponentState, LoggedEvent, Track
from pagequilt.records.values import split_off
from pagequilt.store.port import Store


class _Version(NamedTuple):
    clip: str | None
    at: float
    is_picked: bool = False


async def start_value_series(store: Store) -> None:
    async for track in store.scan(Track):
        source = await store.get(Source, track.id)
        components = dict(track.components)
        for id, state in track.components.items():
            if source and state.series is None and (pin := await store.get(Pin, id)):
                series = await _replayed(store, source, track, pin)
                components[id] = state.model_copy(update={"series": series})
        if components != track.components:
            await store.put_many([track.but(components=components)])


async def _replayed(store: Store, source: Source, track: Track, pin: Pin) -> Series | None:
    series, last = None, None
    async for version in _versions(store, track, pin, track.components[pin.id]):
        clip = await load_clip(store, pin.id, version.clip) if version.clip != last else None
        if clip is None:
            continue
        last, reading = version.clip, Reading(Locale())
        if len(clip.content.text) <= LONGEST_BOX:  # a longer one has no value
            reading = values_of(clip, source.url)
        series = series or Series(began_at=version.at)
        if version.is_picked:
            series = series.after_pick(reading, version.at, is_same_block=False)
        else:
            series = series.after(reading, version.at)
        series, parts = split_off(pin.id, series)
        if parts:
            await store.put_many(parts, overwrite=True)
    return None if series is None or series.is_empty else series


async def _versions(
    store: Store, track: Track, pin: Pin, state: ComponentState
) -> AsyncIterator[_Version]:
    """Oldest first. Format 1 kept no time for a first clip, so the pin's stands in."""
    log = store.scan(LoggedEvent, {"component_id": pin.id}, order="seq")
    events = [logged.event async for logged in log]
    seq = events[-1].data.seq if events else 0
    events += [each for each in track.outbox if each.subject == pin.id and each.data.seq > seq]
    first_change = events[0].time.timestamp() if events else state.changed_at or pin.created_at
    yield _Version(state.first_clip, min(pin.created_at, first_change))
    for event in events:
        at = event.time.timestamp()
        yield _Version(event.data.clip, at, is_picked=event.data.reason == "picked by you")
    yield _Version(state.clip, state.seen_at or pin.created_at)
