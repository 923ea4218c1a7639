"""Changing stored personal pages, and telling those who have them open."""

from collections.abc import Callable

from pagequilt.ids import new_id
from pagequilt.records.accounts import User
from pagequilt.records.pages import PersonalPage, Tile
from pagequilt.records.revocations import note_revoked
from pagequilt.records.sources import source_id_of
from pagequilt.service.runtime import Runtime
from pagequilt_composer.edits.alerts import delete_alerts_about
from pagequilt_composer.http.live import PageEdited, tell_listeners
from pagequilt_composer.http.problems import not_found
from pagequilt_composer.http.quotas import check_quota


async def check_page_quota(runtime: Runtime, user: User, adding: int) -> None:
    limit = runtime.settings.max_personal_pages
    await check_quota(runtime, user, PersonalPage, "pages", limit, adding=adding)


async def new_page(runtime: Runtime, user: User, title: str, tiles: list[Tile]) -> PersonalPage:
    now = runtime.clock()
    return await runtime.store.put(
        PersonalPage(
            id=new_id(), owner_id=user.id, title=title, tiles=tiles, created_at=now, new_since=now
        )
    )


async def edit_page(
    runtime: Runtime, page_id: str, change: Callable[[PersonalPage], PersonalPage]
) -> PersonalPage:
    page = await runtime.store.update(PersonalPage, page_id, change)
    if page is None:
        raise not_found("page")
    await tell_listeners(runtime.bus, PageEdited(page_id=page_id))
    return page


async def delete_page(runtime: Runtime, page: PersonalPage) -> None:
    await note_revoked(runtime.revocations, *(link.id for link in page.links))
    await delete_alerts_about(runtime, page.owner_id, page.id)
    await runtime.store.delete(PersonalPage, page.id)
    await tell_listeners(runtime.bus, PageEdited(page_id=page.id))


async def take_off_pages(runtime: Runtime, owner_id: str, gone_id: str) -> None:
    """Remove the tiles of a component, of all components of a source, or of a group."""

    def without(page: PersonalPage) -> PersonalPage | None:
        kept = [
            tile
            for tile in page.tiles
            if gone_id not in (tile.component_id, source_id_of(tile.component_id))
        ]
        tables = [table for table in page.tables if table.group_id != gone_id]
        is_same = (kept, tables) == (page.tiles, page.tables)
        return None if is_same else page.but(tiles=kept, tables=tables)

    async for page in runtime.store.scan(PersonalPage, {"owner_id": owner_id}):
        if without(page) and await runtime.store.update(PersonalPage, page.id, without):
            await tell_listeners(runtime.bus, PageEdited(page_id=page.id))
