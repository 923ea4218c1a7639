"""Adding a set-up to what a user has. Nothing is replaced, and a repeat adds nothing."""

from dataclasses import dataclass
from functools import partial

from pydantic import BaseModel, Field

from pagequilt.engine.html.page import check_syntax
from pagequilt.engine.ignoring import encode_parts
from pagequilt.errors import InputError
from pagequilt.records.accounts import User
from pagequilt.records.pages import PersonalPage, Tile
from pagequilt.records.sources import Source, new_component_id
from pagequilt.service.runtime import Runtime
from pagequilt_composer.components.pinning import Pick, check_pin_quota, save_pin
from pagequilt_composer.edits.pages import check_page_quota, edit_page, new_page
from pagequilt_composer.pages.drafts import MAX_TILES, arranged
from pagequilt_composer.pages.note_drafts import MAX_NOTES
from pagequilt_composer.pages.notes import with_note
from pagequilt_composer.sources.drafts import SourceSetup
from pagequilt_composer.sources.lifecycle import check_source_quota, drafted_source, save_new_source
from pagequilt_composer.transfer.format import (
    SavedComponent,
    SavedNote,
    SavedPage,
    SavedSource,
    Setup,
)
from pagequilt_composer.transfer.matching import same_components, same_sources


class Added(BaseModel):
    sources: int
    components: int
    pages: int


class Imported(BaseModel):
    added: Added = Field(description="The rest was there already.")
    sources: list[str] = Field(description="An id for each source of the document, in order.")
    components: dict[str, str] = Field(description="An id for each id of the document.")
    needs_secrets: list[str] = Field(description="Sources that wait, paused, for their secrets.")


@dataclass(frozen=True)
class _SourcePlan:
    source: Source  # at revision 0 if it is new
    needs_secrets: bool
    ids: dict[str, str]
    new_pins: dict[str, SavedComponent]


@dataclass(frozen=True)
class _PagePlan:
    title: str
    tiles: list[Tile]
    notes: list[SavedNote]
    present: PersonalPage | None


async def import_setup(runtime: Runtime, user: User, setup: Setup) -> Imported:
    """All is checked before anything is written."""
    plans = await _plan_sources(runtime, user, setup.sources)
    ids = {saved: id for plan in plans for saved, id in plan.ids.items()}
    pages = await _plan_pages(runtime, user, setup.pages, ids)
    new_pages = sum(page.present is None for page in pages)
    new_sources = [plan for plan in plans if not plan.source.revision]
    pins = [saved for plan in plans for saved in plan.new_pins.values()]
    selectors = [selector for saved in pins for selector in (saved.selector, *saved.ignore)]
    selectors += [step.selector for saved in setup.sources for step in saved.steps]
    await check_source_quota(runtime, user, len(new_sources))
    await check_pin_quota(runtime, user, [plan.source.id for plan in plans for _ in plan.new_pins])
    await check_page_quota(runtime, user, new_pages)
    if selectors:
        await runtime.workers.run(check_syntax, selectors)

    for plan in plans:
        source = (
            plan.source if plan.source.revision else await save_new_source(runtime, plan.source)
        )
        for id, saved in plan.new_pins.items():
            pick = Pick(saved.selector, source.attachment, None, saved.signature)
            ignore = encode_parts(saved.ignored_parts())
            await save_pin(
                runtime,
                source,
                id,
                pick,
                title=saved.title,
                follows=saved.follows,
                counts_pictures_since=runtime.clock() if saved.counts_pictures else None,
                ignore=ignore,
                imported_as=saved.id,
            )
    for page in pages:
        await _save_page(runtime, user, page)
    return Imported(
        added=Added(sources=len(new_sources), components=len(pins), pages=new_pages),
        sources=[plan.source.id for plan in plans],
        components=ids,
        needs_secrets=[plan.source.id for plan in new_sources if plan.needs_secrets],
    )


async def _plan_sources(
    runtime: Runtime, user: User, saved_sources: list[SavedSource]
) -> list[_SourcePlan]:
    drafted = [_drafted(runtime, user, each, n) for n, each in enumerate(saved_sources, 1)]
    owned = [source async for source in runtime.store.scan(Source, {"owner_id": user.id})]
    present = same_sources(saved_sources, drafted, owned)
    plans = []
    for place, saved in enumerate(saved_sources):
        source = present.get(place, drafted[place])
        ids = await same_components(runtime, source, saved.components) if place in present else {}
        new = {new_component_id(source.id): each for each in saved.components if each.id not in ids}
        ids |= {each.id: id for id, each in new.items()}
        plans.append(_SourcePlan(source, saved.needs_secrets, ids, new))
    return plans


def _drafted(runtime: Runtime, user: User, saved: SavedSource, number: int) -> Source:
    fields = saved.model_dump(include=set(SourceSetup.model_fields))
    # Without its cookies, the site would show other content in the same places.
    setup = SourceSetup(**fields | {"paused": saved.paused or saved.needs_secrets})
    try:
        return drafted_source(runtime, user, setup)
    except InputError as error:
        raise InputError(f"Source {number}: {error}") from None


async def _plan_pages(
    runtime: Runtime, user: User, saved_pages: list[SavedPage], ids: dict[str, str]
) -> list[_PagePlan]:
    """A page is known by its title, and among several by the tiles that it has."""
    free = [page async for page in runtime.store.scan(PersonalPage, {"owner_id": user.id})]
    plans = []
    for page in saved_pages:
        drafts = [t.model_copy(update={"component_id": ids[t.component_id]}) for t in page.tiles]
        tiles = arranged([], drafts)
        fitting = [
            each
            for each in free
            if each.title == page.title
            and len(_joined(each.tiles, tiles)) <= MAX_TILES
            and len({note.id for note in each.notes} | {note.id for note in page.notes})
            <= MAX_NOTES
        ]
        same = min(fitting, key=partial(_tiles_apart, tiles), default=None)
        if same:
            free.remove(same)
        plans.append(_PagePlan(page.title, tiles, page.notes, same))
    return plans


def _tiles_apart(tiles: list[Tile], page: PersonalPage) -> int:
    return len({tile.component_id for tile in tiles} ^ {tile.component_id for tile in page.tiles})


def _joined(present: list[Tile], imported: list[Tile]) -> list[Tile]:
    shown = {tile.component_id for tile in present}
    return present + [tile for tile in imported if tile.component_id not in shown]


async def _save_page(runtime: Runtime, user: User, plan: _PagePlan) -> None:
    def completed(page: PersonalPage) -> PersonalPage:
        page = page.but(tiles=_joined(page.tiles, plan.tiles))
        for saved in plan.notes:
            if all(note.id != saved.id for note in page.notes):
                page = with_note(page, saved.id, saved)
        return page

    page = plan.present or await new_page(runtime, user, plan.title, plan.tiles)
    if completed(page) != page:
        await edit_page(runtime, page.id, completed)
