"""/v1/catalogue: sources that an administrator offers to all users."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, Field, StringConstraints

from pagequilt.engine.html.page import check_syntax
from pagequilt.ids import digest, new_id
from pagequilt.records.accounts import User
from pagequilt.records.pages import CatalogueEntry
from pagequilt.records.sources import RenderMode
from pagequilt.web.urls import read_typed_url
from pagequilt_composer.components.trial import Trial, try_selectors
from pagequilt_composer.http.access import (
    CurrentAdmin,
    CurrentRuntime,
    CurrentUser,
    current_user,
    runtime_of,
)
from pagequilt_composer.http.bodies import Body, Name, Selector
from pagequilt_composer.http.faults import FieldError
from pagequilt_composer.http.locks import lock
from pagequilt_composer.http.paging import DEFAULT_LIMIT, After, Limit, Listing, find_part
from pagequilt_composer.http.problems import not_found
from pagequilt_composer.sources.drafts import SourceSetup
from pagequilt_composer.transfer.format import SavedComponent, SavedSource, Setup
from pagequilt_composer.transfer.importing import import_setup

router = APIRouter(prefix="/v1/catalogue", tags=["Catalogue"], dependencies=[Depends(current_user)])

Description = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]
Selectors = Annotated[
    list[Selector], Field(max_length=50, description="Pinned for whoever follows the entry.")
]


class EntryDraft(Body):
    url: str
    title: Name
    description: Description = ""
    render: RenderMode = "auto"
    selectors: Selectors = Field(default_factory=list)


class EntryEdit(Body):
    url: str | None = None
    title: Name | None = None
    description: Description | None = None
    render: RenderMode | None = None
    selectors: Selectors | None = None


class EntryView(BaseModel, from_attributes=True):
    id: str
    url: str
    title: str
    description: str
    render: RenderMode
    selectors: list[str]


class SavedEntry(EntryView):
    notice: str = Field(description="Why the selectors could not be tried on the page.")


class Choice(Body):
    selectors: Selectors | None = Field(default=None, description="Of the entry's. Default: all.")


class Following(BaseModel):
    source_id: str
    components: list[str]


async def _named_entry(request: Request, entry_id: str) -> CatalogueEntry:
    if entry := await runtime_of(request).store.get(CatalogueEntry, entry_id):
        return entry
    raise not_found("catalogue entry")


NamedEntry = Annotated[CatalogueEntry, Depends(_named_entry)]


@router.get("")
async def list_catalogue(
    runtime: CurrentRuntime, after: After = None, limit: Limit = DEFAULT_LIMIT
) -> Listing[EntryView]:
    entries, next = await find_part(runtime.store, CatalogueEntry, None, after, limit)
    return Listing(items=[EntryView.model_validate(entry) for entry in entries], next=next)


@router.post("", status_code=201)
async def offer_source(request: Request, admin: CurrentAdmin, draft: EntryDraft) -> SavedEntry:
    """Each selector must name one element, if the page can be read now."""
    return await _save(request, admin, CatalogueEntry(id=new_id(), **dict(draft)), None)


@router.patch("/{entry_id}")
async def edit_entry(
    request: Request, admin: CurrentAdmin, entry: NamedEntry, edit: EntryEdit
) -> SavedEntry:
    return await _save(request, admin, entry.but(**edit.given()), entry)


@router.delete("/{entry_id}", status_code=204)
async def delete_entry(runtime: CurrentRuntime, _: CurrentAdmin, entry: NamedEntry) -> None:
    """Those who follow it keep their sources."""
    await runtime.store.delete(CatalogueEntry, entry.id)


@router.post("/{entry_id}/preview")
async def preview_entry(request: Request, user: CurrentUser, entry: NamedEntry) -> Trial:
    """Fetch the page, and say what each of the entry's blocks shows now. Nothing is kept."""
    return await _tried(request, user, entry)


@router.post("/{entry_id}/follow")
async def follow_entry(
    request: Request,
    runtime: CurrentRuntime,
    user: CurrentUser,
    entry: NamedEntry,
    choice: Choice | None = None,
) -> Following:
    """Give the user a source of their own, with the entry's blocks pinned. Safe to repeat."""
    chosen = entry.selectors if choice is None or choice.selectors is None else choice.selectors
    if not set(chosen) <= set(entry.selectors):
        raise FieldError("selectors", "The offer has changed. Look at it again.")
    components = [
        SavedComponent(id=digest(each.encode()), selector=each) for each in dict.fromkeys(chosen)
    ]
    saved = SavedSource(
        url=entry.url, title=entry.title, render=entry.render, components=components
    )
    async with lock(request, user.id):
        imported = await import_setup(runtime, user, Setup(version=1, sources=[saved]))
    ids = list(dict.fromkeys(imported.components.values()))
    return Following(source_id=imported.sources[0], components=ids)


async def _save(
    request: Request, admin: User, entry: CatalogueEntry, old: CatalogueEntry | None
) -> SavedEntry:
    runtime, notice = runtime_of(request), ""
    entry = entry.but(url=read_typed_url(entry.url))
    is_renamed = old == entry.but(title=old.title, description=old.description) if old else False
    if entry.selectors and not is_renamed:
        await runtime.workers.run(check_syntax, entry.selectors)
        trial = await _tried(request, admin, entry)
        for number, block in enumerate(trial.blocks):
            if block.problem:
                raise FieldError(f"selectors.{number}", block.problem)
        notice = f"Its blocks could not be tried. {trial.problem}" if trial.problem else ""
    saved = EntryView.model_validate(await runtime.store.put(entry))
    return SavedEntry(**dict(saved), notice=notice)


async def _tried(request: Request, user: User, entry: CatalogueEntry) -> Trial:
    setup = SourceSetup(url=entry.url, title=entry.title, render=entry.render)
    async with lock(request, user.id):
        return await try_selectors(runtime_of(request), user, setup, entry.selectors)
