"""/v1/catalogue: sources that an administrator offers to all users."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, Field, StringConstraints

from pagequilt.engine.html.page import check_syntax
from pagequilt.ids import new_id
from pagequilt.records.pages import CatalogueEntry
from pagequilt.records.sources import RenderMode
from pagequilt.service.runtime import Runtime
from pagequilt.web.urls import read_typed_url
from pagequilt_composer.http.access import (
    CurrentAdmin,
    CurrentRuntime,
    CurrentUser,
    current_user,
    runtime_of,
)
from pagequilt_composer.http.bodies import Body, Name, Selector
from pagequilt_composer.http.locks import lock
from pagequilt_composer.http.paging import DEFAULT_LIMIT, After, Limit, Listing, find_part
from pagequilt_composer.http.problems import not_found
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
async def offer_source(runtime: CurrentRuntime, _: CurrentAdmin, draft: EntryDraft) -> EntryView:
    return await _save(runtime, CatalogueEntry(id=new_id(), **dict(draft)))


@router.patch("/{entry_id}")
async def edit_entry(
    runtime: CurrentRuntime, _: CurrentAdmin, entry: NamedEntry, edit: EntryEdit
) -> EntryView:
    return await _save(runtime, entry.but(**edit.given()))


@router.delete("/{entry_id}", status_code=204)
async def delete_entry(runtime: CurrentRuntime, _: CurrentAdmin, entry: NamedEntry) -> None:
    """Those who follow it keep their sources."""
    await runtime.store.delete(CatalogueEntry, entry.id)


@router.post("/{entry_id}/follow")
async def follow_entry(
    request: Request, runtime: CurrentRuntime, user: CurrentUser, entry: NamedEntry
) -> Following:
    """Give the user a source of their own, with the entry's blocks pinned. Safe to repeat."""
    components = [SavedComponent(id=str(n), selector=s) for n, s in enumerate(entry.selectors)]
    saved = SavedSource(
        url=entry.url, title=entry.title, render=entry.render, components=components
    )
    async with lock(request, user.id):
        imported = await import_setup(runtime, user, Setup(version=1, sources=[saved]))
    ids = list(dict.fromkeys(imported.components.values()))
    return Following(source_id=imported.sources[0], components=ids)


async def _save(runtime: Runtime, entry: CatalogueEntry) -> EntryView:
    entry = entry.but(url=read_typed_url(entry.url))
    if entry.selectors:
        await runtime.workers.run(check_syntax, entry.selectors)
    return EntryView.model_validate(await runtime.store.put(entry))
