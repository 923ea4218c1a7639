"""Groups as the API and the table tile get them."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from pagequilt.engine.values import Value
from pagequilt.engine.values.model import Kind

CellState = Literal[
    "current", "found", "pending", "absent", "missing", "stale", "blocked", "paused", "dropped"
]
RowState = Literal[CellState, "duplicate"]


class ColumnView(BaseModel, from_attributes=True):
    id: str
    title: str
    kind: Kind | None = Field(description="Of the example's value. Null if it has only words.")


class CellView(BaseModel):
    state: CellState = Field(
        description="As a tile's; or `found` but not followed yet, `absent` from its page, or "
        "`dropped` since its component was deleted."
    )
    component_id: str | None = None
    text: str = Field(default="", description="Its value or its words, as last seen.")
    value: Value | None = Field(default=None, description="Null unless it is current or found.")
    in_stock: bool | None = None
    previous_text: str | None = Field(default=None, description="The value before it changed.")
    direction: Literal["up", "down"] | None = None
    changed_at: datetime | None = Field(default=None, description="Null until it first changes.")
    is_new: bool = Field(default=False, description="It has changed since the owner's last visit.")
    rank: int | None = Field(
        default=None, description="Its place in its column's rising order. Null sorts last."
    )


class RowView(BaseModel):
    source_id: str
    url: str
    name: str = Field(description="The source's own title, else what its page is about.")
    is_followed: bool = Field(description="False while it is only previewed.")
    state: RowState = Field(description="The worst of its cells' states.")
    notice: str = Field(description="Why it is not current.")
    cells: list[CellView] = Field(description="One for each column.")
    changed_at: datetime | None
    name_rank: int = 0
    change_rank: int | None = None


class Progress(BaseModel):
    """Counts of rows."""

    total: int
    pending: int
    found: int = Field(description="With at least one of the fields.")


class CrawlSearch(BaseModel):
    """Counts of a crawl's pages."""

    total: int
    searched: int = 0
    found: int = 0
    pages: list[int] | None = Field(default=None, description="At the end, for `crawl_pages`.")


class GroupSummary(BaseModel):
    id: str
    title: str
    columns: list[ColumnView]
    row_count: int
    is_preview: bool = Field(description="Nothing of it has been followed yet.")
    preview_until: datetime | None = Field(description="When the previewed rows are dropped.")
    created_at: datetime


class GroupView(GroupSummary):
    rows: list[RowView]
    preview: Progress | None = Field(description="Of the rows that are only previewed.")


class TableView(BaseModel):
    """A group as a tile."""

    group_id: str
    title: str
    own_title: str
    width: int
    height: int
    sort: str
    descending: bool
    columns: list[ColumnView]
    rows: list[RowView]

    @property
    def has_news(self) -> bool:
        return any(cell.is_new for row in self.rows for cell in row.cells)
