"""Loading what a path names, for those who may see it. Anyone else gets a 404."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query, Request

from pagequilt.engine.values import Series
from pagequilt.records.accounts import User
from pagequilt.records.groups import Group
from pagequilt.records.pages import PersonalPage
from pagequilt.records.sources import Pin, Source, source_id_of
from pagequilt.records.tracks import ComponentState, IndexEntry, PageIndex, Track
from pagequilt.store import Store
from pagequilt_composer.http.access import current_user, runtime_of
from pagequilt_composer.http.credentials import digest_of
from pagequilt_composer.http.problems import not_found

ShareKey = Annotated[
    str | None, Query(max_length=200, description="The key of a page's read-only link.")
]


@dataclass(frozen=True)
class Component:
    """Pinned (`pin`, and `state` once it has been read), or only offered (`entry`)."""

    id: str
    source: Source
    pin: Pin | None
    state: ComponentState | None
    entry: IndexEntry | None

    @property
    def clip(self) -> str | None:
        """The name of the last good clip."""
        return self.state.clip if self.state else self.entry.clip if self.entry else None

    @property
    def series(self) -> Series | None:
        return self.state.series if self.state else None


async def load_source(store: Store, owner_id: str, source_id: str) -> Source:
    source = await store.get(Source, source_id)
    if source is None or source.owner_id != owner_id:
        raise not_found("source")
    return source


async def load_component(store: Store, owner_id: str, component_id: str) -> Component:
    source = await store.get(Source, source_id_of(component_id))
    if source is None or source.owner_id != owner_id:
        raise not_found("component")
    pin = await store.get(Pin, component_id)
    track = await store.get(Track, source.id) if pin else None
    if track and (state := track.components.get(component_id)):
        return Component(component_id, source, pin, state, None)
    entry = await offered_entry(store, component_id)
    if pin is None and entry is None:
        raise not_found("component")
    return Component(component_id, source, pin, None, entry)


async def offered_entry(store: Store, component_id: str) -> IndexEntry | None:
    index = await store.get(PageIndex, source_id_of(component_id))
    return next((e for e in index.entries if e.id == component_id), None) if index else None


async def load_personal_page(store: Store, owner_id: str, page_id: str) -> PersonalPage:
    page = await store.get(PersonalPage, page_id)
    if page is None or page.owner_id != owner_id:
        raise not_found("page")
    return page


async def load_group(store: Store, owner_id: str, group_id: str) -> Group:
    group = await store.get(Group, group_id)
    if group is None or group.owner_id != owner_id:
        raise not_found("group")
    return group


async def load_shared_page(store: Store, key: str) -> PersonalPage:
    """The page of a read-only link, whose key is `PAGE_ID.SECRET`."""
    page = await store.get(PersonalPage, key.partition(".")[0])
    link_id = digest_of(key)
    if page and any(link.id == link_id for link in page.links):
        owner = await store.get(User, page.owner_id)
        if owner and not owner.leaving:
            return page
    raise not_found("link. Its owner may have revoked it")


async def owned_source(request: Request, source_id: str) -> Source:
    user = await current_user(request)
    return await load_source(runtime_of(request).store, user.id, source_id)


async def owned_component(request: Request, component_id: str) -> Component:
    user = await current_user(request)
    return await load_component(runtime_of(request).store, user.id, component_id)


async def owned_page(request: Request, page_id: str) -> PersonalPage:
    user = await current_user(request)
    return await load_personal_page(runtime_of(request).store, user.id, page_id)


async def viewable_page(request: Request, page_id: str, key: ShareKey = None) -> PersonalPage:
    if key is None:
        return await owned_page(request, page_id)
    page = await load_shared_page(runtime_of(request).store, key)
    if page.id != page_id:
        raise not_found("page")
    return page


async def viewable_component(
    request: Request, component_id: str, key: ShareKey = None
) -> Component:
    if key is None:
        return await owned_component(request, component_id)
    store = runtime_of(request).store
    page = await load_shared_page(store, key)
    if all(tile.component_id != component_id for tile in page.tiles):
        raise not_found("component")
    return await load_component(store, page.owner_id, component_id)


OwnedSource = Annotated[Source, Depends(owned_source)]
OwnedComponent = Annotated[Component, Depends(owned_component)]
OwnedPage = Annotated[PersonalPage, Depends(owned_page)]
# These two also let in whoever holds a read-only link to the page.
ViewablePage = Annotated[PersonalPage, Depends(viewable_page)]
ViewableComponent = Annotated[Component, Depends(viewable_component)]
