"""Watches taken over from other tools, and the reports on them. Written by the composer."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from pagequilt.records.subscriptions import Conditions
from pagequilt.store import Record

Tool = Literal["urls", "opml", "changedetection", "urlwatch"]
Role = Literal["any", "price", "stock"]  # which of a watch's blocks is meant
WatchState = Literal["pending", "waiting", "unmatched", "imported", "partial", "refused", "known"]


class Filter(BaseModel, frozen=True):
    """`text` and `pattern` name lines. `product` names a page's price and stock."""

    kind: Literal["css", "xpath", "jsonpath", "jq", "text", "pattern", "product"]
    expression: str = ""
    skip: int = 0  # of its matches
    most: int = 0  # 0 for all
    is_general: bool = False  # it was set for all watches, so it need not fit this one


# Each looks inside what the one before it found.
Chain = Annotated[list[Filter], Field(min_length=1)]


class Omission(BaseModel, frozen=True):
    what: str
    why: str


class Placing(BaseModel, frozen=True):
    page_id: str
    role: Role = "any"


class WantedAlert(BaseModel, frozen=True):
    target_id: str | None  # None until the user chooses where it goes
    conditions: Conditions
    role: Role = "any"


class Wanted(BaseModel, frozen=True):
    """What is made of a watch once its page has been read. It holds no secret."""

    picks: list[Chain] = Field(default_factory=list)  # none for the whole page
    ignore: list[Filter] = Field(default_factory=list)
    placings: list[Placing] = Field(default_factory=list)
    alerts: list[WantedAlert] = Field(default_factory=list)


class Import(Record):
    collection = "imports"
    indexes = (("owner_id",), ("created_at",))

    owner_id: str
    tool: Tool
    created_at: float
    notes: list[str] = Field(default_factory=list)  # about the whole file
    is_written: bool = False  # its sources too, which come last


class ImportedWatch(Record):
    """A line of a report. Id: the import's, then the watch's place in the file."""

    collection = "imported_watches"
    indexes = (
        *(("import_id",), ("import_id", "state"), ("import_id", "is_open")),
        *(("source_id",), ("is_open",), ("owner_id", "is_open")),
    )

    import_id: str
    owner_id: str
    key: str  # as in its source's `watches`
    title: str
    url: str
    source_id: str = ""
    state: WatchState
    reason: str = ""  # for that state
    came: list[str] = Field(default_factory=list)
    promised: list[str] = Field(default_factory=list)  # what comes with its blocks
    left: list[Omission] = Field(default_factory=list)
    component_ids: list[str] = Field(default_factory=list)

    is_open: bool = False  # `wanted` has yet to be made
    wanted: Wanted = Wanted()
    tried: str = ""  # the id of the last snapshot in which its filters named nothing
