"""Personal pages with their tiles, notes and tables, on their way out and in."""

from functools import partial

from pagequilt.errors import InputError
from pagequilt.ids import new_id
from pagequilt.records.accounts import User
from pagequilt.records.groups import Group
from pagequilt.records.pages import PersonalPage, Table, Tile
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt_composer.edits.pages import check_page_quota, edit_page
from pagequilt_composer.groups.placing import MAX_TABLES, TableDraft, with_table
from pagequilt_composer.pages.drafts import MAX_TILES, TileDraft, arranged
from pagequilt_composer.pages.note_drafts import MAX_NOTES
from pagequilt_composer.pages.notes import with_note
from pagequilt_composer.pages.order import order_of
from pagequilt_composer.transfer.arrival import Arrival, by_lasting_id, lasting_id
from pagequilt_composer.transfer.format import SavedNote, SavedPage


async def save(store: Store, user: User) -> list[SavedPage]:
    return [
        SavedPage(
            id=lasting_id(page),
            title=page.title,
            tiles=[TileDraft(**dict(tile)) for tile in page.tiles],
            notes=_saved_notes(page),
            tables=await _saved_tables(store, page),
        )
        async for page in store.scan(PersonalPage, {"owner_id": user.id})
    ]


async def plan(arrival: Arrival, saved_pages: list[SavedPage]) -> None:
    """A page is known by its id, or else by its title, and among several by its tiles."""
    runtime, user, ids = arrival.runtime, arrival.user, arrival.components
    owned = [page async for page in runtime.store.scan(PersonalPage, {"owner_id": user.id})]
    known = by_lasting_id(owned)
    taken = {known[saved.id].id for saved in saved_pages if saved.id in known}
    arrival.added["pages"] = 0
    for saved in saved_pages:
        drafts = [t.model_copy(update={"component_id": ids[t.component_id]}) for t in saved.tiles]
        tiles, tables = arranged([], drafts), _tables(arrival, saved)
        namesakes = [each for each in owned if each.title == saved.title and each.id not in taken]
        fitting = [each for each in namesakes if _has_room(each, tiles, saved.notes)]
        page = known.get(saved.id or "") or min(
            fitting, key=partial(_tiles_apart, tiles), default=None
        )
        if page is None:
            page = _new_page(arrival, saved)
            arrival.added["pages"] += 1
        elif not _has_room(page, tiles, saved.notes):
            arrival.notes.append(f"The page {page.title} is full, so it lacks some tiles or notes.")
        taken.add(page.id)
        arrival.pages |= {saved.id: page.id} if saved.id else {}
        arrival.writes.append(partial(_write, runtime, page, tiles, [*saved.notes, *tables]))
    await check_page_quota(runtime, user, arrival.added["pages"])


def _new_page(arrival: Arrival, saved: SavedPage) -> PersonalPage:
    now = arrival.runtime.clock()
    return PersonalPage(
        id=new_id(),
        owner_id=arrival.user.id,
        title=saved.title,
        created_at=now,
        new_since=now,
        imported_as=saved.id or "",
    )


def _has_room(page: PersonalPage, tiles: list[Tile], notes: list[SavedNote]) -> bool:
    all_notes = {note.id for note in page.notes} | {note.id for note in notes}
    return len(_joined(page.tiles, tiles)) <= MAX_TILES and len(all_notes) <= MAX_NOTES


def _tiles_apart(tiles: list[Tile], page: PersonalPage) -> int:
    return len({tile.component_id for tile in tiles} ^ {tile.component_id for tile in page.tiles})


def _joined(present: list[Tile], imported: list[Tile]) -> list[Tile]:
    shown = {tile.component_id for tile in present}
    return present + [tile for tile in imported if tile.component_id not in shown]


async def _write(
    runtime: Runtime, page: PersonalPage, tiles: list[Tile], others: list[SavedNote | TableDraft]
) -> None:
    def completed(page: PersonalPage) -> PersonalPage:
        page = page.but(tiles=_joined(page.tiles, tiles)[:MAX_TILES])
        for saved in sorted(others, key=lambda each: (each.position is None, each.position)):
            if isinstance(saved, TableDraft):
                if len(page.tables) < MAX_TABLES and saved.group_id not in order_of(page):
                    page = with_table(page, Table(group_id=saved.group_id), saved)
            elif len(page.notes) < MAX_NOTES and all(note.id != saved.id for note in page.notes):
                page = with_note(page, saved.id, saved)
        return page

    if not page.revision:
        await runtime.store.put(completed(page))
    elif completed(page) != page:
        await edit_page(runtime, page.id, completed)


def _tables(arrival: Arrival, saved: SavedPage) -> list[TableDraft]:
    if any(table.group_id not in arrival.groups for table in saved.tables):
        raise InputError(f"The page {saved.title!r} has a table of a group that the file lacks.")
    return [t.model_copy(update={"group_id": arrival.groups[t.group_id]}) for t in saved.tables]


async def _saved_tables(store: Store, page: PersonalPage) -> list[TableDraft]:
    order = order_of(page)
    groups = await store.get_many(Group, [table.group_id for table in page.tables])
    return [
        TableDraft(**dict(table) | {"group_id": lasting_id(group)}, position=order.index(group.id))
        for table in page.tables
        if (group := groups.get(table.group_id))
    ]


def _saved_notes(page: PersonalPage) -> list[SavedNote]:
    order = order_of(page)
    notes = sorted(page.notes, key=lambda note: order.index(note.id))
    return [SavedNote(**note.model_dump(), position=order.index(note.id)) for note in notes]
