"""Pinning elements, picking them again, and letting them go."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from fastapi import HTTPException

from pagequilt.blobs.snapshots import PackedPage, load_page, load_snapshot
from pagequilt.bus import Message
from pagequilt.engine.html.page import check_syntax
from pagequilt.engine.ignoring import Part, encode_parts
from pagequilt.errors import InputError
from pagequilt.messages.sources import PinsChanged
from pagequilt.records.accounts import User
from pagequilt.records.sources import Pin, Source, new_component_id
from pagequilt.records.targets import Target
from pagequilt.records.tracks import Track
from pagequilt.service.announcing import Announcer
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError, Store
from pagequilt_composer.components.offered import stored_index
from pagequilt_composer.components.selecting import name_element, name_parts
from pagequilt_composer.components.wishes import Wishes, load_parts
from pagequilt_composer.edits.alerts import delete_alerts_about
from pagequilt_composer.edits.pages import take_off_pages
from pagequilt_composer.http.owned import Component, load_component
from pagequilt_composer.http.problems import not_found
from pagequilt_composer.http.quotas import check_quota
from pagequilt_composer.sources.lifecycle import announce_deletion
from pagequilt_composer.sources.status import Status, load_status

MAX_PINS_OF_SOURCE = 1000  # their states share one record, of 16 MiB at most on MongoDB


class Pick(NamedTuple):
    """An element of a snapshot; or, without one, a selector that waits for a snapshot."""

    selector: str
    attachment: int
    snapshot: int | None
    signature: str | None = None


def pin_announcer(runtime: Runtime) -> Announcer[Pin]:
    async def messages_for(pin: Pin) -> list[Message]:
        return [PinsChanged(source_id=pin.source_id)]

    return Announcer(runtime, Pin, messages_for)


async def checked_pick(
    runtime: Runtime, status: Status, selector: str, number: int | None = None
) -> Pick:
    """Check a selector against the numbered snapshot, or else the latest."""
    source, target = status.source, status.target
    if target is None or target.latest is None:
        await runtime.workers.run(check_syntax, [selector])
        return Pick(selector, source.attachment, None)
    number = number or target.latest.number
    page = await stored_page(runtime.store, target, number)
    return Pick(await runtime.workers.run(name_element, page, selector), source.attachment, number)


async def stored_page(store: Store, target: Target, number: int) -> PackedPage:
    snapshot = await load_snapshot(store, target, number)
    page = await load_page(store, snapshot) if snapshot else None
    if page is None:
        raise InputError(f"Snapshot {number} of this source is not stored. Pick from the latest.")
    return page


async def _wished_fields(
    runtime: Runtime, status: Status, pick: Pick, wishes: Wishes, known: dict[str, Part]
) -> dict[str, Any]:
    """A pin's fields for what was wished. The selectors of parts are used up here."""
    fields: dict[str, Any] = {"follows": wishes.follows} if wishes.follows else {}
    if wishes.ignore is None:
        return fields
    selectors, parts = list(dict.fromkeys(wishes.ignore)), []
    if selectors and pick.snapshot and status.target:
        page = await stored_page(runtime.store, status.target, pick.snapshot)
        parts = await runtime.workers.run(name_parts, page, pick.selector, selectors, known)
    elif selectors:
        await runtime.workers.run(check_syntax, selectors)
        parts = [known.get(selector) or Part(selector) for selector in selectors]
    return fields | {"ignore": encode_parts(parts)}


async def pins_with_places(store: Store, status: Status) -> list[tuple[Pin, Pick | None]]:
    """A source's pins, and where each was last known to be: None while it is missing."""
    pins = store.scan(Pin, {"source_id": status.source.id})
    return [(pin, _place_of(pin, status.track)) async for pin in pins]


def _place_of(pin: Pin, track: Track | None) -> Pick | None:
    state = track.components.get(pin.id) if track else None
    if track is None or state is None or state.pick != pin.pick:
        return Pick(pin.selector, pin.attachment, pin.snapshot)
    return Pick(state.selector, track.attachment, state.snapshot) if state.selector else None


async def pin_at(runtime: Runtime, status: Status, pick: Pick) -> Pin | None:
    for pin, place in await pins_with_places(runtime.store, status):
        if pick in (place, Pick(pin.selector, pin.attachment, pin.snapshot or 0)):
            return pin
    return None


async def pin_pick(
    runtime: Runtime, user: User, status: Status, pick: Pick, title: str, wishes: Wishes
) -> str:
    """Pin an element under the id that it already has, if any, and return the id."""
    if pin := await pin_at(runtime, status, pick):
        if wishes.has_wishes:
            component = await load_component(runtime.store, user.id, pin.id)
            await _repick(runtime, status, component, pick, wishes, confirms=True)
        if title:
            await rename(runtime, pin.id, title)
        return pin.id
    source = status.source
    index = await stored_index(runtime.store, source)
    entries = index.entries if index and index.snapshot == pick.snapshot else []
    offered = next((entry.id for entry in entries if entry.selector == pick.selector), None)
    if offered is None or await runtime.store.get(Pin, offered):
        offered = new_component_id(source.id)
    await check_pin_quota(runtime, user, [source.id])
    fields = await _wished_fields(runtime, status, pick, wishes, {})
    return (await save_pin(runtime, source, offered, pick, title=title, **fields)).id


async def pin_offered(runtime: Runtime, user: User, components: Sequence[Component]) -> None:
    """Pin those that are only offered so far; or none of them, if one cannot be."""
    picks = [(each, await _offered_pick(runtime, each)) for each in components if each.pin is None]
    await check_pin_quota(runtime, user, [each.source.id for each, _ in picks])
    for component, pick in picks:
        with suppress(ConflictError):  # it has just been pinned by another request
            await save_pin(runtime, component.source, component.id, pick)


async def _offered_pick(runtime: Runtime, component: Component) -> Pick:
    index = await stored_index(runtime.store, component.source)
    for entry in index.entries if index else ():
        if index and entry.id == component.id and entry.selector:
            return Pick(entry.selector, index.attachment, index.snapshot)
    raise InputError(f"Component {component.id} is no longer on its page, so it cannot be pinned.")


async def check_pin_quota(runtime: Runtime, user: User, source_ids: Sequence[str]) -> None:
    """`source_ids` has the source of each pin that is to be added."""
    limit = runtime.settings.max_components
    await check_quota(runtime, user, Pin, "components", limit, adding=len(source_ids))
    for id, adding in Counter(source_ids).items():
        if await runtime.store.count(Pin, {"source_id": id}) + adding > MAX_PINS_OF_SOURCE:
            raise InputError(
                f"A source may have {MAX_PINS_OF_SOURCE} pinned components. "
                "Add its URL as a second source for more."
            )


async def save_pin(runtime: Runtime, source: Source, id: str, pick: Pick, **fields: Any) -> Pin:
    pin = Pin(
        id=id,
        source_id=source.id,
        owner_id=source.owner_id,
        created_at=runtime.clock(),
        **pick._asdict(),
        **fields,
    )
    return await pin_announcer(runtime).save(pin)


async def rename(runtime: Runtime, component_id: str, title: str) -> None:
    await runtime.store.update(Pin, component_id, lambda pin: pin.but(title=title))


async def count_pictures(runtime: Runtime, component_id: str, *, counts: bool) -> None:
    def change(pin: Pin) -> Pin:
        since = pin.counts_pictures_since or runtime.clock()
        return pin.but(counts_pictures_since=since if counts else None)

    await runtime.store.update(Pin, component_id, change)


async def pick_again(
    runtime: Runtime,
    component: Component,
    selector: str,
    number: int | None,
    wishes: Wishes,
    *,
    confirms: bool,
) -> None:
    """The component keeps its id, its history and its tiles."""
    status = await load_status(runtime.store, component.source)
    pick = await checked_pick(runtime, status, selector, number)
    if (other := await pin_at(runtime, status, pick)) and other.id != component.id:
        raise HTTPException(409, "That block is already followed. Choose another.")
    await _repick(runtime, status, component, pick, wishes, confirms=confirms)


async def edit_wishes(runtime: Runtime, component: Component, wishes: Wishes) -> None:
    """The block is confirmed where it is, so that it is read again at once and in the new way."""
    assert component.pin
    pin, status = component.pin, await load_status(runtime.store, component.source)
    place = _place_of(pin, status.track)
    if place and place.snapshot and place.attachment == status.source.attachment:
        await _repick(runtime, status, component, place, wishes, confirms=True)
        return
    known = await load_parts(runtime.store, pin, component.state)
    is_turned = wishes.follows not in (None, component.state and component.state.follows)
    if component.clip and (is_turned or not known.keys() >= set(wishes.ignore or ())):
        raise HTTPException(409, "The block is not found at present. Pick it again to change this.")
    nowhere = Pick(pin.selector, pin.attachment, None)
    fields = await _wished_fields(runtime, status, nowhere, wishes, known)
    await runtime.store.update(Pin, pin.id, lambda pin: pin.but(**fields))


async def _repick(
    runtime: Runtime,
    status: Status,
    component: Component,
    pick: Pick,
    wishes: Wishes,
    *,
    confirms: bool,
) -> None:
    """What was wished for one block does not pass to another."""
    pin = component.pin if confirms else None
    known = await load_parts(runtime.store, pin, component.state) if pin else {}
    fields: dict[str, Any] = {} if confirms else {"follows": None, "ignore": None}
    fields |= await _wished_fields(runtime, status, pick, wishes, known)
    await save_pick(runtime, component, pick, fields, confirms=confirms)


async def save_pick(
    runtime: Runtime, component: Component, pick: Pick, fields: dict[str, Any], *, confirms: bool
) -> None:
    """The block is read again at once, with these fields of its pin."""
    while pin := await runtime.store.get(Pin, component.id):
        with suppress(ConflictError):
            # If an earlier pick of another block has not been read yet, this one cannot count as a
            # confirmation.
            unread = component.state is None or component.state.pick != pin.pick
            keeps_training = confirms and (pin.confirms or not unread)
            repicked = pin.but(
                pick=pin.pick + 1, confirms=keeps_training, **pick._asdict(), **fields
            )
            await pin_announcer(runtime).save(repicked)
            return
    raise not_found("component")


async def unpin(runtime: Runtime, pin: Pin) -> None:
    await delete_alerts_about(runtime, pin.owner_id, pin.id)
    await take_off_pages(runtime, pin.owner_id, pin.id)
    await runtime.store.delete(Pin, pin.id)
    await announce_deletion(runtime, PinsChanged(source_id=pin.source_id))
