"""Writing out what a user has set up."""

import msgspec

from pagequilt.engine.ignoring import MOST_PARTS, encode_parts
from pagequilt.records.accounts import User
from pagequilt.records.lessons import load_signature
from pagequilt.records.pages import PersonalPage
from pagequilt.records.sources import Pin, Source
from pagequilt.records.steps import with_lessons
from pagequilt.records.tracks import ComponentState
from pagequilt.store import Store
from pagequilt_composer.components.pinning import pins_with_places
from pagequilt_composer.components.wishes import load_parts
from pagequilt_composer.http.bodies import MAX_SELECTOR
from pagequilt_composer.pages.drafts import TileDraft
from pagequilt_composer.pages.order import order_of
from pagequilt_composer.sources.drafts import SourceSetup
from pagequilt_composer.sources.status import load_status
from pagequilt_composer.sources.step_drafts import StepDraft
from pagequilt_composer.transfer.format import (
    MAX_SIGNATURE,
    VERSION,
    SavedComponent,
    SavedNote,
    SavedPage,
    SavedSource,
    Setup,
)

_NO_ELEMENT = ":not(*)"


async def export_setup(store: Store, user: User) -> Setup:
    owned = {"owner_id": user.id}
    sources = [await _saved_source(store, source) async for source in store.scan(Source, owned)]
    known = {component.id for source in sources for component in source.components}
    pages = [
        SavedPage(
            title=page.title,
            tiles=[TileDraft(**dict(tile)) for tile in page.tiles if tile.component_id in known],
            notes=_saved_notes(page),
        )
        async for page in store.scan(PersonalPage, owned)
    ]
    return Setup(version=VERSION, sources=sources, pages=pages)


def _saved_notes(page: PersonalPage) -> list[SavedNote]:
    order = order_of(page)
    notes = sorted(page.notes, key=lambda note: order.index(note.id))
    return [SavedNote(**note.model_dump(), position=order.index(note.id)) for note in notes]


async def _saved_source(store: Store, source: Source) -> SavedSource:
    status = await load_status(store, source)
    states = status.track.components if status.track else {}
    components = [
        await _saved_component(store, pin, states.get(pin.id), (place or pin).selector)
        for pin, place in await pins_with_places(store, status)
    ]
    return SavedSource(
        **source.model_dump(include=set(SourceSetup.model_fields) - {"steps"}),
        steps=[StepDraft.of(step) for step in await with_lessons(store, source.id, source.steps)],
        needs_secrets=source.is_private,
        components=components,
    )


async def _saved_component(
    store: Store, pin: Pin, state: ComponentState | None, selector: str
) -> SavedComponent:
    learnt = await load_signature(store, pin.id)
    signature = msgspec.json.encode(learnt).decode() if learnt else pin.signature
    parts = await load_parts(store, pin, state)
    return SavedComponent(
        id=pin.id,
        # 0.1.0 stored selectors of any length.
        selector=selector if len(selector) <= MAX_SELECTOR else _NO_ELEMENT,
        title=pin.title,
        signature=_if_within(signature, MAX_SIGNATURE),
        follows=pin.follows or (state.follows if state else None),
        counts_pictures=pin.counts_pictures_since is not None,
        ignore=list(parts),
        ignore_signature=_if_within(encode_parts(list(parts.values())), MOST_PARTS * MAX_SIGNATURE),
    )


def _if_within(signature: str | None, characters: int) -> str | None:
    return signature if len(signature or "") <= characters else None
