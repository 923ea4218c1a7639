"""Pinning elements, picking them again, and letting them go."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from fastapi import HTTPException

from pagequilt.blobs.snapshots import load_page, load_snapshot
from pagequilt.bus import Message
from pagequilt.errors import InputError
from pagequilt.messages.sources import PinsChanged
from pagequilt.records.accounts import User
from pagequilt.records.sources import Pin, Source, new_component_id
from pagequilt.records.tracks import Track
from pagequilt.service.announcing import Announcer
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError, Store
from pagequilt_composer.components.offered import stored_index
from pagequilt_composer.components.selecting import check_syntax, name_element
from pagequilt_composer.edits.alerts import delete_alerts_about
from pagequilt_composer.edits.pages import take_off_pages
from pagequilt_composer.http.owned import Component
from pagequilt_composer.http.problems import not_found
from pagequilt_composer.http.quotas import check_quota
from pagequilt_composer.sources.lifecycle import announce_deletion
from pagequilt_composer.sources.status import Status, load_status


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
    snapshot = await load_snapshot(runtime.store, target, number)
    page = await load_page(runtime.store, snapshot) if snapshot else None
    if page is None:
        raise InputError(f"Snapshot {number} of this source is not stored. Pick from the latest.")
    return Pick(await runtime.workers.run(name_element, page, selector), source.attachment, number)


async def pins_with_places(store: Store, status: Status) -> list[tuple[Pin, Pick | None]]:
    """A source's pins, and where each was last known to be: None while it is missing."""
    pins = store.scan(Pin, {"source_id": status.source.id})
    return [(pin, _place_of(pin, status.track)) async for pin in pins]


def _place_of(pin: Pin, track: Track | None) -> Pick | None:
    state = track.components.get(pin.id) if track else None
    if track is None or state is None or state.pick != pin.pick:
        return Pick(pin.selector, pin.attachment, pin.snapshot)
    return Pick(state.selector, track.attachment, state.snapshot) if state.selector else None


async def _pin_at(runtime: Runtime, status: Status, pick: Pick) -> Pin | None:
    for pin, place in await pins_with_places(runtime.store, status):
        if pick in (place, Pick(pin.selector, pin.attachment, pin.snapshot or 0)):
            return pin
    return None


async def pin_pick(runtime: Runtime, user: User, status: Status, pick: Pick, title: str) -> str:
    """Pin an element under the id that it already has, if any, and return the id."""
    if pin := await _pin_at(runtime, status, pick):
        if title:
            await rename(runtime, pin.id, title)
        return pin.id
    source = status.source
    index = await stored_index(runtime.store, source)
    entries = index.entries if index and index.snapshot == pick.snapshot else []
    offered = next((entry.id for entry in entries if entry.selector == pick.selector), None)
    if offered is None or await runtime.store.get(Pin, offered):
        offered = new_component_id(source.id)
    await check_pin_quota(runtime, user, 1)
    return (await save_pin(runtime, source, offered, pick, title)).id


async def pin_offered(runtime: Runtime, user: User, components: Sequence[Component]) -> None:
    """Pin those that are only offered so far; or none of them, if one cannot be."""
    picks = [(each, await _offered_pick(runtime, each)) for each in components if each.pin is None]
    await check_pin_quota(runtime, user, len(picks))
    for component, pick in picks:
        with suppress(ConflictError):  # it has just been pinned by another request
            await save_pin(runtime, component.source, component.id, pick)


async def _offered_pick(runtime: Runtime, component: Component) -> Pick:
    index = await stored_index(runtime.store, component.source)
    for entry in index.entries if index else ():
        if index and entry.id == component.id and entry.selector:
            return Pick(entry.selector, index.attachment, index.snapshot)
    raise InputError(f"Component {component.id} is no longer on its page, so it cannot be pinned.")


async def check_pin_quota(runtime: Runtime, user: User, adding: int) -> None:
    limit = runtime.settings.max_components
    await check_quota(runtime, user, Pin, "components", limit, adding=adding)


async def save_pin(runtime: Runtime, source: Source, id: str, pick: Pick, title: str = "") -> Pin:
    pin = Pin(
        id=id,
        source_id=source.id,
        owner_id=source.owner_id,
        title=title,
        created_at=runtime.clock(),
        **pick._asdict(),
    )
    return await pin_announcer(runtime).save(pin)


async def rename(runtime: Runtime, component_id: str, title: str) -> None:
    await runtime.store.update(Pin, component_id, lambda pin: pin.but(title=title))


async def pick_again(
    runtime: Runtime, component: Component, selector: str, number: int | None, *, confirms: bool
) -> None:
    """The component keeps its id, its history and its tiles."""
    status = await load_status(runtime.store, component.source)
    pick = await checked_pick(runtime, status, selector, number)
    if (other := await _pin_at(runtime, status, pick)) and other.id != component.id:
        raise HTTPException(409, "That block is already followed. Choose another.")
    while pin := await runtime.store.get(Pin, component.id):
        with suppress(ConflictError):
            # If an earlier pick of another block has not been read yet, this one cannot count as a
            # confirmation.
            unread = component.state is None or component.state.pick != pin.pick
            keeps_training = confirms and (pin.confirms or not unread)
            repicked = pin.but(pick=pin.pick + 1, confirms=keeps_training, **pick._asdict())
            await pin_announcer(runtime).save(repicked)
            return
    raise not_found("component")


async def unpin(runtime: Runtime, pin: Pin) -> None:
    await delete_alerts_about(runtime, pin.owner_id, pin.id)
    await take_off_pages(runtime, pin.owner_id, pin.id)
    await runtime.store.delete(Pin, pin.id)
    await announce_deletion(runtime, PinsChanged(source_id=pin.source_id))
