"""Keeping the series of values in a track short: their older points are stored apart."""

from pagequilt.records.tracks import Track
from pagequilt.records.values import SeriesPart, parts_prefix, split_off
from pagequilt.store import Store


async def with_parts_stored(store: Store, track: Track) -> Track:
    """Call it before the track is stored. It writes only points that are committed."""
    components, parts = dict(track.components), list[SeriesPart]()
    for id, state in track.components.items():
        if state.series:
            series, full = split_off(id, state.series)
            if full:
                components[id] = state.model_copy(update={"series": series})
                parts += full
    if not parts:
        return track
    await store.put_many(parts, overwrite=True)
    return track.but(components=components)


async def forget_ended_series(store: Store, old: Track, new: Track) -> None:
    for id, state in old.components.items():
        if state.series and state.series.earlier:
            later = new.components[id].series
            if later is None or later.began_at != state.series.began_at:
                await forget_parts(store, parts_prefix(id, state.series))


async def forget_parts(store: Store, prefix: str) -> None:
    """A part's id starts with its component's, and that with its source's."""
    await store.delete_where(SeriesPart, {}, above=prefix, below=f"{prefix}~")
