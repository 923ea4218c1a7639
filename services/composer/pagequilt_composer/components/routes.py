"""/v1/components, and the components of a source."""

import time
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import BaseModel, Field

from pagequilt.blobs.clips import load_clip
from pagequilt.engine.following import description_of, summarise
from pagequilt.engine.formats import selector_for
from pagequilt.engine.values import find_value
from pagequilt.errors import InputError
from pagequilt.messages.sources import SourceTouched
from pagequilt.records.lessons import load_signature
from pagequilt.records.sources import Pin
from pagequilt_composer.clips.addresses import tile_url
from pagequilt_composer.clips.embedding import embeddable
from pagequilt_composer.components import pinning
from pagequilt_composer.components.offered import POLL_SECONDS, fresh_index
from pagequilt_composer.components.views import (
    ComponentListing,
    ComponentView,
    state_of,
    summary_of,
)
from pagequilt_composer.components.wishes import IgnoredPart, Wishes, parts_by_selector
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser, runtime_of
from pagequilt_composer.http.bodies import Selector, Title
from pagequilt_composer.http.live import CurrentNotifier, current_notifier, tell_listeners
from pagequilt_composer.http.locks import lock, quota_lock
from pagequilt_composer.http.owned import (
    Component,
    OwnedComponent,
    OwnedSource,
    load_component,
    load_source,
)
from pagequilt_composer.http.paging import Limit, Offset, slice_part
from pagequilt_composer.sources.status import load_status

router = APIRouter(prefix="/v1", tags=["Components"])

PICK_WAIT_SECONDS = 3.0

SnapshotNumber = Annotated[
    int, Field(ge=1, lt=2**53, description="What the selector refers to, if not the latest.")
]


class Picking(Wishes):
    selector: Selector | None = None
    pointer: str | None = Field(
        default=None,
        max_length=2000,
        description="In place of `selector`, for JSON, a feed, XML or CSV: an RFC 6901 pointer.",
    )

    def chosen(self) -> str | None:
        """The selector, or one for the pointer."""
        if self.selector is not None and self.pointer is not None:
            raise InputError("Give a `selector` or a `pointer`, not both.")
        return self.selector if self.pointer is None else selector_for(self.pointer)


class PinDraft(Picking):
    snapshot: SnapshotNumber | None = None
    title: Title = ""


class ComponentEdit(Picking):
    title: Title | None = None
    selector: Selector | None = Field(default=None, description="Picks the element again.")
    snapshot: SnapshotNumber | None = None
    confirms: bool = Field(
        default=False, description="It is the same block as before, so what was learnt is kept."
    )
    counts_pictures: bool | None = Field(
        default=None, description="Whether a redrawn chart or a replaced picture is an event."
    )


class Training(BaseModel):
    kind: str | None = Field(description="Static, partly changing or wholly changing.")
    samples: int
    learnt: list[str]


@router.get("/components/{component_id}")
async def get_component(request: Request, component: OwnedComponent) -> ComponentView:
    """A pinned or an offered component, with its last good clip."""
    if component.pin is None:
        runtime, notifier = runtime_of(request), await current_notifier(request)
        store, source = runtime.store, component.source
        await fresh_index(runtime, notifier, await load_status(store, source))
        component = await load_component(store, source.owner_id, component.id)
    return await _view(request, component)


@router.get("/sources/{source_id}/components")
async def list_components(
    runtime: CurrentRuntime,
    notifier: CurrentNotifier,
    source: OwnedSource,
    pinned: Annotated[bool, Query(description="Leave out those that are only offered.")] = False,
    after: Offset = 0,
    limit: Limit = 1000,
) -> ComponentListing:
    """The pinned components, oldest first, and then the offered ones, best first."""
    store = runtime.store
    index = (
        None if pinned else await fresh_index(runtime, notifier, await load_status(store, source))
    )
    entries = {entry.id: entry for entry in index.entries} if index else {}
    track = (await load_status(store, source)).track
    states = track.components if track else {}
    pins = [pin async for pin in store.scan(Pin, {"source_id": source.id})]
    items = [
        summary_of(Component(pin.id, source, pin, states.get(pin.id), entries.pop(pin.id, None)))
        for pin in sorted(pins, key=lambda pin: pin.created_at)
    ]
    taken = {None, *(item.selector for item in items)}
    items += [
        summary_of(Component(entry.id, source, None, None, entry))
        for entry in entries.values()
        if entry.selector not in taken
    ]
    items, next = slice_part(items, after, limit)
    return ComponentListing(
        items=items,
        next=next,
        snapshot=index.snapshot if index else None,
    )


@router.post("/sources/{source_id}/components", status_code=201)
async def pin_component(
    request: Request, runtime: CurrentRuntime, user: CurrentUser, source_id: str, draft: PinDraft
) -> ComponentView:
    """Pin any element. One that is already pinned or offered keeps its id.

    Before the source's first snapshot, the component is `pending` until that arrives.
    """
    store, selector = runtime.store, draft.chosen()
    if selector is None:
        raise InputError("Give a `selector`, or a `pointer` for JSON.")
    async with quota_lock(request, user), lock(request, source_id):
        status = await load_status(store, await load_source(store, user.id, source_id))
        pick = await pinning.checked_pick(runtime, status, selector, draft.snapshot)
        id = await pinning.pin_pick(runtime, user, status, pick, draft.title, draft)
    if pick.snapshot is None:
        return await _view(request, await load_component(store, user.id, id))
    return await _view(request, await _once_read(request, user.id, source_id, id))


@router.patch("/components/{component_id}")
async def edit_component(
    request: Request,
    runtime: CurrentRuntime,
    user: CurrentUser,
    component: OwnedComponent,
    edit: ComponentEdit,
) -> ComponentView:
    """Rename it, pick it again, confirm a suggestion, or change how it is followed.

    This pins an offered one. None of it raises an event.
    """
    selector = edit.chosen()
    if selector is None and (edit.confirms or edit.snapshot):
        raise InputError("`confirms` and `snapshot` need a `selector`.")
    async with quota_lock(request, user), lock(request, component.source.id):
        await pinning.pin_offered(runtime, user, [component])
        if selector is not None:
            await pinning.pick_again(
                runtime, component, selector, edit.snapshot, edit, confirms=edit.confirms
            )
        elif edit.has_wishes:
            pinned = await load_component(runtime.store, user.id, component.id)
            await pinning.edit_wishes(runtime, pinned, edit)
        if edit.counts_pictures is not None:
            await pinning.count_pictures(runtime, component.id, counts=edit.counts_pictures)
        if edit.title is not None:
            await pinning.rename(runtime, component.id, edit.title)
    await tell_listeners(runtime.bus, SourceTouched(source_ids=[component.source.id]))
    if selector is None and not edit.has_wishes:
        return await _view(request, await load_component(runtime.store, user.id, component.id))
    return await _view(
        request, await _once_read(request, user.id, component.source.id, component.id)
    )


@router.delete("/components/{component_id}", status_code=204)
async def unpin_component(runtime: CurrentRuntime, component: OwnedComponent) -> None:
    """Stop following it. Its tiles go; the source may go on offering the block."""
    if component.pin is None:
        raise HTTPException(409, "This component is not pinned, so there is nothing to delete.")
    await pinning.unpin(runtime, component.pin)


@router.get("/components/{component_id}/training")
async def get_training(runtime: CurrentRuntime, component: OwnedComponent) -> Training:
    """What has been learnt about recognising the component."""
    signature = await load_signature(runtime.store, component.id)
    if signature is None:
        return Training(kind=None, samples=0, learnt=[])
    return Training.model_validate(summarise(signature), from_attributes=True)


async def _once_read(request: Request, user_id: str, source_id: str, id: str) -> Component:
    """Wait briefly for the component's first reading. It stays `pending` if that is late."""
    store, notifier = runtime_of(request).store, await current_notifier(request)
    deadline = time.monotonic() + PICK_WAIT_SECONDS
    with notifier.watching([source_id]) as watch:
        while True:
            component = await load_component(store, user_id, id)
            if state_of(component) != "pending" or notifier.closing or time.monotonic() > deadline:
                return component
            await watch.wait(POLL_SECONDS)


async def _view(request: Request, component: Component) -> ComponentView:
    id, name, store = component.id, component.clip, runtime_of(request).store
    summary = dict(summary_of(component))
    clip = await load_clip(store, id, name)
    parts = parts_by_selector(component.pin, component.state, clip) if component.pin else {}
    summary["ignore"] = list(parts)
    summary["ignored"] = [
        IgnoredPart(selector=selector, text=part.text, count=part.count, repeats=part.repeats)
        for selector, part in parts.items()
    ]
    # A component from format 1 has its description only in its signature, until it is next read.
    is_undescribed = state_of(component) != "pending" and not summary["description"]
    if is_undescribed and component.pin and (signature := await load_signature(store, id)):
        described = description_of(signature)
        summary |= {"follows": described.follows, "description": described.words}
    if name is None or clip is None:
        return ComponentView(**summary, text="", html="", tile_url=None)
    is_offered = component.pin is None and state_of(component) == "current"
    if is_offered and clip.values and (known := find_value(clip.values)):
        summary |= {"value": known.value, "in_stock": known.value.in_stock}
    text, html = await embeddable(request, id, name, clip)
    return ComponentView(**summary, text=text, html=html, tile_url=tile_url(id, name))
