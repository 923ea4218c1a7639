"""/v1/pages: making, arranging and deleting personal pages."""

from fastapi import APIRouter, HTTPException, Request

from pagequilt.errors import InputError
from pagequilt.records.accounts import User
from pagequilt.records.pages import PersonalPage, Tile
from pagequilt.service.runtime import Runtime
from pagequilt_composer.components.pinning import pin_offered
from pagequilt_composer.edits import pages as page_editing
from pagequilt_composer.edits.pages import check_page_quota, edit_page, new_page
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser
from pagequilt_composer.http.bodies import Body
from pagequilt_composer.http.live import PageEdited, tell_listeners
from pagequilt_composer.http.locks import quota_lock
from pagequilt_composer.http.owned import OwnedPage, load_component
from pagequilt_composer.http.paging import DEFAULT_LIMIT, After, Limit, Listing, find_part
from pagequilt_composer.http.problems import not_found
from pagequilt_composer.pages.drafts import (
    MAX_TILES,
    PageDraft,
    PageEdit,
    TileMove,
    TilePlacement,
    arranged,
    placed,
)
from pagequilt_composer.pages.first_sizes import Draft, sized
from pagequilt_composer.pages.views import PageSummary, summary_of_page
from pagequilt_composer.pages.visits import note_view

router = APIRouter(prefix="/v1/pages", tags=["Personal pages"])


class Visit(Body):
    mark_read: bool = False


@router.post("", status_code=201)
async def create_page(
    request: Request, runtime: CurrentRuntime, user: CurrentUser, draft: PageDraft
) -> PageSummary:
    async with quota_lock(request, user):
        await check_page_quota(runtime, user, 1)
        tiles = arranged([], await _pinned_and_sized(runtime, user, draft.wanted or [], []))
        return summary_of_page(await new_page(runtime, user, draft.title, tiles))


@router.get("")
async def list_pages(
    runtime: CurrentRuntime, user: CurrentUser, after: After = None, limit: Limit = DEFAULT_LIMIT
) -> Listing[PageSummary]:
    pages, next = await find_part(runtime.store, PersonalPage, {"owner_id": user.id}, after, limit)
    return Listing(items=[summary_of_page(page) for page in pages], next=next)


@router.patch("/{page_id}")
async def change_page(
    request: Request, runtime: CurrentRuntime, user: CurrentUser, page: OwnedPage, edit: PageEdit
) -> PageSummary:
    """Rename the page, or give all its tiles in a new order."""
    wanted = edit.wanted
    async with quota_lock(request, user):
        wanted = wanted and await _pinned_and_sized(runtime, user, wanted, page.tiles)

    def change(page: PersonalPage) -> PersonalPage:
        tiles = page.tiles if wanted is None else arranged(page.tiles, wanted)
        return page.but(title=edit.title or page.title, tiles=tiles)

    return summary_of_page(await edit_page(runtime, page.id, change))


@router.delete("/{page_id}", status_code=204)
async def delete_page(runtime: CurrentRuntime, page: OwnedPage) -> None:
    """Its links, feeds and subscriptions go with it. Its components stay pinned."""
    await page_editing.delete_page(runtime, page)


@router.post("/{page_id}/tiles", status_code=201)
async def add_tile(
    request: Request,
    runtime: CurrentRuntime,
    user: CurrentUser,
    page: OwnedPage,
    tile: TilePlacement,
) -> PageSummary:
    """Put a component on the page, which pins it if it was only offered."""

    def change(page: PersonalPage) -> PersonalPage:
        page = placed(page, tile.component_id, tile)
        if len(page.tiles) > MAX_TILES:
            raise InputError(f"A page holds at most {MAX_TILES} tiles.")
        return page

    change(page)  # so that nothing is pinned for a page that is full
    async with quota_lock(request, user):
        (tile,) = await _pinned_and_sized(runtime, user, [tile], page.tiles)
    return summary_of_page(await edit_page(runtime, page.id, change))


@router.patch("/{page_id}/tiles/{component_id}")
async def change_tile(
    runtime: CurrentRuntime, page: OwnedPage, component_id: str, move: TileMove
) -> PageSummary:
    """Move, resize, rename or restyle a tile."""

    def change(page: PersonalPage) -> PersonalPage:
        _require_tile(page, component_id)
        return placed(page, component_id, move)

    return summary_of_page(await edit_page(runtime, page.id, change))


@router.delete("/{page_id}/tiles/{component_id}", status_code=204)
async def remove_tile(runtime: CurrentRuntime, page: OwnedPage, component_id: str) -> None:
    """Its component stays pinned."""

    def change(page: PersonalPage) -> PersonalPage:
        _require_tile(page, component_id)
        return page.but(tiles=[tile for tile in page.tiles if tile.component_id != component_id])

    await edit_page(runtime, page.id, change)


@router.post("/{page_id}/visits", status_code=204)
async def note_visit(runtime: CurrentRuntime, page: OwnedPage, visit: Visit | None = None) -> None:
    """Say that the owner is looking, as opening `/p/{id}` does. Repeat it while that lasts.

    After half an hour without one, the next begins a new visit, and what has changed since is
    marked as new. With `mark_read`, nothing so far is new any more.
    """
    if visit and visit.mark_read:
        now = runtime.clock()
        await edit_page(runtime, page.id, lambda page: page.but(seen_at=now, new_since=now))
    elif (await note_view(runtime, page)).new_since != page.new_since:
        await tell_listeners(runtime.bus, PageEdited(page_id=page.id))


def _require_tile(page: PersonalPage, component_id: str) -> None:
    if all(tile.component_id != component_id for tile in page.tiles):
        raise not_found("tile")


async def _pinned_and_sized(
    runtime: Runtime, user: User, drafts: list[Draft], present: list[Tile]
) -> list[Draft]:
    components = {}
    for id in dict.fromkeys(draft.component_id for draft in drafts):
        try:
            components[id] = await load_component(runtime.store, user.id, id)
        except HTTPException:
            raise InputError(f"There is no component {id!r}.") from None
    await pin_offered(runtime, user, list(components.values()))
    return [await sized(runtime.store, d, components[d.component_id], present) for d in drafts]
