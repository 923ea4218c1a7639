"""Which of a document's sources and components the user has already."""

from collections.abc import Sequence
from contextlib import suppress

from pagequilt.blobs.snapshots import PackedPage, load_page, load_snapshot
from pagequilt.errors import InputError
from pagequilt.records.sources import Source, source_id_of
from pagequilt.service.runtime import Runtime
from pagequilt_composer.components.pinning import pins_with_places
from pagequilt_composer.sources.status import Status, load_status
from pagequilt_composer.transfer.arrival import by_lasting_id
from pagequilt_composer.transfer.format import SavedComponent, SavedSource
from pagequilt_composer.transfer.jobs import selectors_now


def sources_by_id(saved: Sequence[SavedSource], present: Sequence[Source]) -> dict[int, Source]:
    """By place in the document. These are the same, however either side has been edited since."""
    known, found, taken = by_lasting_id(present), {}, set()
    for place, each in enumerate(saved):
        # An export of 0.1.0 has its sources' ids only within those of their components.
        ids = (each.id or "", *(source_id_of(first.id) for first in each.components[:1]))
        if (source := next(filter(None, map(known.get, ids)), None)) and source.id not in taken:
            found[place] = source
            taken.add(source.id)
    return found


def same_sources(
    by_id: dict[int, Source], drafted: Sequence[Source], present: Sequence[Source]
) -> dict[int, Source]:
    """Those known by their ids, and then those that fetch the same page."""
    found, taken = dict(by_id), {source.id for source in by_id.values()}
    free = {source.id: source for source in present if source.id not in taken}
    for names in (("url", "render"), ("url",)):
        alike: dict[tuple[str, ...], list[Source]] = {}
        for source in free.values():
            alike.setdefault(_values(source, names), []).append(source)
        for place, draft in enumerate(drafted):
            if place not in found and (twins := alike.get(_values(draft, names))):
                found[place] = free.pop(twins.pop(0).id)
    return found


def _values(source: Source, names: Sequence[str]) -> tuple[str, ...]:
    steps = (f"{step.do} {step.selector} {step.text}" for step in source.steps)
    return (*(getattr(source, name) for name in names), *steps)


async def same_components(
    runtime: Runtime, source: Source, saved: Sequence[SavedComponent]
) -> dict[str, str]:
    """For ids of the document, the pins that follow the same block."""
    status = await load_status(runtime.store, source)
    places = await pins_with_places(runtime.store, status)
    pinned = {pin.id for pin, _ in places}
    # Match by signature where there is one, since an old selector may name another block by now.
    known = {(pin.imported_as, pin.signature or pin.selector): pin.id for pin, _ in places}
    by_origin = {origin: id for (origin, _), id in known.items()}
    by_pick = {pick: id for (_, pick), id in known.items()}
    found = {}
    for each in saved:
        id = each.id if each.id in pinned else by_pick.get(each.signature or each.selector)
        # Only an export's ids are unique; a document that was written by hand has no signatures.
        if id := id or (by_origin.get(each.id) if each.signature else None):
            found[each.id] = id
    rest = [each for each in saved if each.id not in found]
    at = {place.selector: pin.id for pin, place in places if place}
    if rest and at and (page := await _last_read(runtime, status)):
        picks = [(each.selector, each.signature) for each in rest]
        with suppress(InputError):
            selectors = await runtime.workers.run(selectors_now, page, picks)
            found |= {each.id: at[s] for each, s in zip(rest, selectors, strict=True) if s in at}
    return found


async def _last_read(runtime: Runtime, status: Status) -> PackedPage | None:
    if not (status.target and status.snapshot):
        return None
    snapshot = await load_snapshot(runtime.store, status.target, status.snapshot)
    return await load_page(runtime.store, snapshot) if snapshot else None
