"""The same fields, followed on many pages. Written by the composer."""

from typing import Literal

from pydantic import BaseModel, Field

from pagequilt.engine.following import Follows
from pagequilt.engine.values import Value
from pagequilt.engine.values.model import Kind
from pagequilt.store import Record

# `soon`: its page is about to arrive, or a find has yet to be pinned. `later`: a field was not
# there, or the page could not be read, so each new snapshot is searched.
Search = Literal["soon", "later"]


class Column(BaseModel, frozen=True):
    id: str
    title: str
    example_id: str  # the component that it was made from, which may have gone since
    signature: str = Field(repr=False)  # the example's at that time, as JSON
    follows: Follows | None = None  # the user's word on the example
    kind: Kind | None = None  # of the example's value


class Group(Record):
    """Its revision also rises whenever it gains or loses a row."""

    collection = "groups"
    indexes = (("owner_id",), ("preview_until",))

    owner_id: str
    title: str
    columns: list[Column]
    created_at: float
    is_preview: bool = False  # nothing of it has been followed yet
    preview_until: float | None = None  # when the rows that are only previewed are dropped
    imported_as: str = ""  # its id in an export, so that a later one does not add it again


class Find(BaseModel, frozen=True):
    """Where a field is in the snapshot that its row last searched, and what it says."""

    selector: str
    text: str
    value: Value | None = None


class Cell(BaseModel, frozen=True):
    """With a `find` and a `component_id`, the component is about to be pinned."""

    find: Find | None = None
    component_id: str | None = None
    is_own: bool = False  # the group pinned the component, and may let it go


class Row(Record):
    """One page of a group."""

    collection = "group_rows"
    indexes = (("group_id",), ("group_id", "address"), ("source_id",), ("search",))

    group_id: str
    owner_id: str
    source_id: str
    address: str  # a digest that is equal for two addresses of one page
    number: int  # rows are listed in this order
    is_own: bool = False  # the group added the source, and may delete it
    followed_at: float | None = None  # None while it is only previewed
    needs_a_find: bool = False  # it was followed unread, and goes if its first search finds nothing

    name: str = ""  # its page's subject
    cells: dict[str, Cell] = Field(default_factory=dict)  # by column; empty where none was found
    # The columns that it has been without since it was followed. To find one of them is news.
    lacking: list[str] = Field(default_factory=list)
    search: Search | None = "soon"
    attachment: int = 0  # with `snapshot`: what was last searched
    snapshot: int = 0
    problem: str = ""  # why that search found nothing, if not because the fields are absent
    is_duplicate: bool = False  # its address leads to another row's page

    def component_in(self, column_id: str) -> str | None:
        return self.cells[column_id].component_id if column_id in self.cells else None

    @property
    def component_ids(self) -> list[str]:
        return [cell.component_id for cell in self.cells.values() if cell.component_id]


def row_id(group_id: str, source_id: str) -> str:
    return f"{group_id}-{source_id}"


def preview_owner(user_id: str) -> str:
    """Owns a source until its preview is accepted, so that none of the user's lists has it."""
    return f"{user_id}.preview"
