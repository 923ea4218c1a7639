"""Personal pages, and the catalogue of sources. Written by the composer."""

from typing import Literal

from pydantic import BaseModel, Field

from pagequilt.records.sources import RenderMode
from pagequilt.store import Record

ClipStyle = Literal["original", "reading"]
TileStyle = Literal[ClipStyle, "value", "headlines"]


class Tile(BaseModel, frozen=True):
    component_id: str
    title: str = ""  # empty: the component's
    width: int = 1  # in columns and rows of the page's grid
    height: int = 2
    style: TileStyle = "original"


class Link(BaseModel, frozen=True):
    url: str
    title: str = ""


class Note(BaseModel, frozen=True):
    """A tile with the owner's own words or links."""

    id: str
    title: str = ""
    text: str = ""
    links: list[Link] = Field(default_factory=list)
    is_private: bool = False  # kept from those who have a read-only link
    width: int = 1
    height: int = 1


class Table(BaseModel, frozen=True):
    """A tile that shows a group."""

    group_id: str
    title: str = ""  # empty: the group's
    width: int = 2
    height: int = 2
    sort: str = ""  # "name", "changed" or a column's id; empty: as the rows were added
    descending: bool = False


class ShareLink(BaseModel, frozen=True):
    id: str  # the digest of its key
    name: str = ""
    created_at: float


class PersonalPage(Record):
    collection = "pages"
    indexes = (("owner_id",),)

    owner_id: str
    title: str
    tiles: list[Tile] = Field(default_factory=list)
    notes: list[Note] = Field(default_factory=list)
    tables: list[Table] = Field(default_factory=list)
    order: list[str] = Field(default_factory=list)  # of all three, when last arranged
    links: list[ShareLink] = Field(default_factory=list)
    created_at: float
    imported_as: str = ""  # its id in the export that it came from

    seen_at: float | None = None  # when the owner last viewed it
    new_since: float | None = None  # when the visit before the present one ended


class CatalogueEntry(Record):
    """A source that an administrator offers to all users."""

    collection = "catalogue"

    url: str
    title: str
    description: str = ""
    render: RenderMode = "auto"
    selectors: list[str] = Field(default_factory=list)  # pinned for whoever follows the entry
