"""Adding a set-up to what a user has. Nothing is replaced, and a repeat adds nothing."""

from collections import defaultdict
from dataclasses import dataclass

from pydantic import BaseModel, Field

from pagequilt.engine.ignoring import encode_parts
from pagequilt.errors import InputError
from pagequilt.records.accounts import User
from pagequilt.records.pages import PersonalPage
from pagequilt.records.sources import Pin, Source, new_component_id
from pagequilt.service.runtime import Runtime
from pagequilt_composer.components.pinning import Pick, check_pin_quota, save_pin
from pagequilt_composer.components.selecting import check_syntax
from pagequilt_composer.edits.pages import check_page_quota, new_page
from pagequilt_composer.pages.drafts import arranged
from pagequilt_composer.sources.drafts import SourceSetup
from pagequilt_composer.sources.lifecycle import check_source_quota, drafted_source, save_new_source
from pagequilt_composer.transfer.format import SavedComponent, SavedPage, SavedSource, Setup


class Added(BaseModel):
    sources: int
    components: int
    pages: int


class Imported(BaseModel):
    added: Added = Field(description="The rest was there already.")
    sources: list[str] = Field(description="An id for each source of the document, in order.")
    components: dict[str, str] = Field(description="An id for each id of the document.")
    needs_secrets: list[str] = Field(description="Sources that wait, paused, for their cookies.")


@dataclass(frozen=True)
class _SourcePlan:
    source: Source  # at revision 0 if it is new
    needs_secrets: bool
    ids: dict[str, str]
    new_pins: dict[str, SavedComponent]


async def import_setup(runtime: Runtime, user: User, setup: Setup) -> Imported:
    """All is checked before anything is written."""
    plans = await _plan_sources(runtime, user, setup.sources)
    ids = {saved: id for plan in plans for saved, id in plan.ids.items()}
    pages = await _new_pages(runtime, user, setup.pages, ids)
    new_sources = [plan for plan in plans if not plan.source.revision]
    pins = [saved for plan in plans for saved in plan.new_pins.values()]
    selectors = [selector for saved in pins for selector in (saved.selector, *saved.ignore)]
    await check_source_quota(runtime, user, len(new_sources))
    await check_pin_quota(runtime, user, len(pins))
    await check_page_quota(runtime, user, len(pages))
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
                runtime, source, id, pick, title=saved.title, follows=saved.follows, ignore=ignore
            )
    for page in pages:
        await new_page(runtime, user, page.title, arranged([], page.tiles))
    return Imported(
        added=Added(sources=len(new_sources), components=len(pins), pages=len(pages)),
        sources=[plan.source.id for plan in plans],
        components=ids,
        needs_secrets=[plan.source.id for plan in new_sources if plan.needs_secrets],
    )


async def _plan_sources(
    runtime: Runtime, user: User, saved_sources: list[SavedSource]
) -> list[_SourcePlan]:
    present: defaultdict[tuple[str, str], list[Source]] = defaultdict(list)
    async for source in runtime.store.scan(Source, {"owner_id": user.id}):
        present[source.url, source.render].append(source)
    plans = []
    for number, saved in enumerate(saved_sources, 1):
        fields = saved.model_dump(include=set(SourceSetup.model_fields))
        # Without its cookies, the site would show other content in the same places.
        setup = SourceSetup(**fields | {"paused": saved.paused or saved.needs_secrets})
        try:
            source = drafted_source(runtime, user, setup)
        except InputError as error:
            raise InputError(f"Source {number}: {error}") from None
        twins = present[source.url, source.render]
        plans.append(await _plan_pins(runtime, twins.pop(0) if twins else source, saved))
    return plans


async def _plan_pins(runtime: Runtime, source: Source, saved: SavedSource) -> _SourcePlan:
    store = runtime.store
    pins = [pin async for pin in store.scan(Pin, {"source_id": source.id})]
    pinned = {pin.id for pin in pins}
    # Match by signature where there is one, since an old selector may name another block by now.
    known = {pin.signature or pin.selector: pin.id for pin in pins}
    ids, new_pins = {}, {}
    for component in saved.components:
        id = (
            component.id
            if component.id in pinned
            else known.get(component.signature or component.selector)
        )
        if id is None:
            id = new_component_id(source.id)
            new_pins[id] = component
        ids[component.id] = id
    return _SourcePlan(source, saved.needs_secrets, ids, new_pins)


async def _new_pages(
    runtime: Runtime, user: User, saved_pages: list[SavedPage], ids: dict[str, str]
) -> list[SavedPage]:
    present = {
        (page.title, frozenset(tile.component_id for tile in page.tiles))
        async for page in runtime.store.scan(PersonalPage, {"owner_id": user.id})
    }
    pages = []
    for page in saved_pages:
        tiles = [t.model_copy(update={"component_id": ids[t.component_id]}) for t in page.tiles]
        if (page.title, frozenset(tile.component_id for tile in tiles)) not in present:
            pages.append(SavedPage(title=page.title, tiles=tiles))
    return pages
