"""/v1/pages/{id}/tables: a group as a tile of a personal page."""

from fastapi import APIRouter, HTTPException
from pydantic import Field

from pagequilt.errors import InputError
from pagequilt.records.groups import Group, Row
from pagequilt.records.pages import PersonalPage, Table
from pagequilt_composer.edits.pages import edit_page
from pagequilt_composer.groups.ranking import check_sort
from pagequilt_composer.http.access import CurrentRuntime
from pagequilt_composer.http.bodies import Body, Id, Title
from pagequilt_composer.http.owned import OwnedPage, load_group
from pagequilt_composer.http.problems import not_found
from pagequilt_composer.pages.drafts import Position, Span
from pagequilt_composer.pages.order import moved

router = APIRouter(prefix="/v1/pages/{page_id}/tables", tags=["Personal pages"])

MAX_TABLES = 20
_ROWS_PER_SPAN = 5  # of a table, in one row of the page's grid
_TALLEST = 4


class TableEdit(Body):
    """Fields left out stay as they are. An empty title shows the group's."""

    title: Title | None = None
    width: Span | None = None
    height: Span | None = None
    position: Position | None = None
    sort: Id | None = Field(
        default=None, description="`name`, `changed` or a column's id. Empty: as they were added."
    )
    descending: bool | None = None


class TableDraft(TableEdit):
    group_id: Id


@router.post("", status_code=201)
async def add_table(runtime: CurrentRuntime, page: OwnedPage, draft: TableDraft) -> Table:
    """Show a group on the page. A table that is there keeps what the draft leaves out."""
    group = await load_group(runtime.store, page.owner_id, draft.group_id)
    if group.is_preview:
        raise HTTPException(409, "The group is only previewed so far. Follow it first.")
    check_sort(group, draft.sort or "")
    first = _first_table(group, await runtime.store.count(Row, {"group_id": group.id}))
    page = await edit_page(runtime, page.id, lambda page: with_table(page, first, draft))
    return _table_of(page, group.id)


@router.patch("/{group_id}")
async def change_table(
    runtime: CurrentRuntime, page: OwnedPage, group_id: str, edit: TableEdit
) -> Table:
    """Move, resize, rename or sort a table."""
    check_sort(await load_group(runtime.store, page.owner_id, group_id), edit.sort or "")

    def change(page: PersonalPage) -> PersonalPage:
        return with_table(page, _table_of(page, group_id), edit)

    return _table_of(await edit_page(runtime, page.id, change), group_id)


@router.delete("/{group_id}", status_code=204)
async def remove_table(runtime: CurrentRuntime, page: OwnedPage, group_id: str) -> None:
    """The group is still followed."""

    def change(page: PersonalPage) -> PersonalPage:
        gone = _table_of(page, group_id)
        return page.but(tables=[table for table in page.tables if table is not gone])

    await edit_page(runtime, page.id, change)


def _first_table(group: Group, row_count: int) -> Table:
    """Sized to its rows, with room for the headings."""
    height = min(_TALLEST, max(2, -(-(row_count + 3) // _ROWS_PER_SPAN)))
    return Table(group_id=group.id, width=2 if len(group.columns) < 4 else 3, height=height)


def with_table(page: PersonalPage, first: Table, edit: TableEdit) -> PersonalPage:
    """With the table edited. `first` is what it is added as, if the page lacks it."""
    tables = {table.group_id: table for table in page.tables}
    changes = {name: value for name, value in edit.given().items() if name in Table.model_fields}
    changes["group_id"] = first.group_id
    tables[first.group_id] = tables.get(first.group_id, first).model_copy(update=changes)
    if len(tables) > MAX_TABLES:
        raise InputError(f"A page holds at most {MAX_TABLES} tables.")
    return moved(page.but(tables=list(tables.values())), first.group_id, edit.position)


def _table_of(page: PersonalPage, group_id: str) -> Table:
    for table in page.tables:
        if table.group_id == group_id:
            return table
    raise not_found("table")
