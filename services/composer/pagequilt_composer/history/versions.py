"""A component as data: its items, its versions, and what differs between any two."""

import asyncio
from collections.abc import Iterator
from datetime import datetime
from itertools import islice, pairwise
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from pagequilt.blobs.clips import load_packed_clip, unpack_clip
from pagequilt.engine.content import Change, Content, ItemView, change_of, difference
from pagequilt.engine.content.diffing import Kind, Op, Row, words_marked
from pagequilt.engine.content.locating import MarkKind
from pagequilt.engine.content.whole_diff import whole_diff
from pagequilt.messages.events import EventType
from pagequilt.store import Store
from pagequilt_composer.history.log import MAX_SEQ, events_before
from pagequilt_composer.history.marking import marks_of
from pagequilt_composer.history.news import news_of
from pagequilt_composer.http.access import CurrentRuntime
from pagequilt_composer.http.owned import Component, OwnedComponent
from pagequilt_composer.http.paging import (
    DEFAULT_LIMIT,
    Limit,
    Listing,
    Offset,
    cut_part,
    slice_part,
)
from pagequilt_composer.http.problems import not_found

router = APIRouter(prefix="/v1/components/{component_id}", tags=["History"])

_CLIP = r"^[0-9a-f]{1,64}$"
FromClip = Annotated[str, Query(alias="from", pattern=_CLIP, description="A version's `clip`.")]
ClipName = Annotated[
    str | None, Query(pattern=_CLIP, description="A version's `clip`. Default: the latest.")
]


class ItemListing(Listing[ItemView]):
    columns: list[str] = Field(description="A table's header row.")
    total: int
    clip: str | None = Field(description="Pass it with `after` to stay on this version.")


class Version(BaseModel):
    seq: int = Field(description="Its event's number; 0 for the version that history starts with.")
    type: EventType | Literal["first"]
    at: datetime
    clip: str | None
    previous_clip: str | None = None
    summary: str


class Piece(BaseModel):
    text: str
    changed: bool


class DiffRow(BaseModel):
    op: Op | Literal["skipped"]
    kind: Kind = "text"
    pieces: list[Piece] = Field(description="The line, cut where words differ. Tabs part cells.")
    lines: int = Field(default=1, description="How many unchanged lines were skipped.")
    item: str | None = Field(
        default=None, description="The title of the item that it is a line of."
    )
    starts_item: bool = Field(default=False, description="The row before it is not of this item.")
    moved: bool = Field(default=False, description="Its item only stands elsewhere in the other.")


class Diff(Listing[DiffRow]):
    change: Change | None = Field(description="Null if the versions read the same.")
    columns: list[str] = Field(description="The later version's header row, if it is a table.")


class MarkView(BaseModel):
    kind: MarkKind = Field(description="`value` is a line or a cell; the others are whole items.")
    element: int = Field(description="Counted in document order from `[data-pq=clip]`, which is 0.")
    text: str = Field(description="If not empty, only these words of the element are meant.")
    repeat: int = Field(description="How often the element has those words earlier.")


class Marks(BaseModel):
    before: list[MarkView]
    after: list[MarkView]


async def _content_of(store: Store, component: Component, name: str | None) -> Content:
    return (
        unpack_clip(await _packed(store, component, name)).content
        if name or component.clip
        else Content("")
    )


async def _packed(store: Store, component: Component, name: str | None) -> bytes:
    if packed := await load_packed_clip(store, component.id, name or component.clip):
        return packed
    raise not_found("version. It may be older than the history that is kept")


@router.get("/items")
async def list_items(
    runtime: CurrentRuntime,
    component: OwnedComponent,
    clip: ClipName = None,
    after: Offset = 0,
    limit: Limit = DEFAULT_LIMIT,
) -> ItemListing:
    """The entries of a list or the rows of a table, in the page's order."""
    content = await _content_of(runtime.store, component, clip)
    items, next = slice_part(content.items, after, limit)
    return ItemListing(
        items=[
            ItemView(title=item.title, link=item.link, image=item.image, cells=list(item.cells))
            for item in items
        ],
        next=next,
        columns=list(content.columns),
        total=len(content.items),
        clip=clip or component.clip,
    )


@router.get("/history")
async def list_versions(
    runtime: CurrentRuntime,
    component: OwnedComponent,
    after: Offset = 0,
    limit: Limit = DEFAULT_LIMIT,
) -> Listing[Version]:
    """Each version that a reader would tell apart, and each loss, newest first."""
    events = await events_before(runtime.store, component.id, after or None, limit + 1)
    versions = [
        Version(
            seq=event.data.seq,
            type=event.type,
            at=event.time,
            clip=event.data.clip,
            previous_clip=event.data.previous_clip,
            summary=news_of(event).summary,
        )
        for event in events
    ]
    first = component.state.first_clip if component.state else None
    if component.pin and first and all(version.previous_clip for version in versions):
        at = component.pin.created_at
        versions.append(Version(seq=0, type="first", at=at, clip=first, summary="First version"))
    versions, next = cut_part(versions, limit, lambda version: version.seq)
    return Listing(items=versions, next=next)


@router.get("/diff")
async def get_diff(
    runtime: CurrentRuntime,
    component: OwnedComponent,
    start: FromClip,
    to: ClipName = None,
    context: Annotated[int, Query(ge=0, le=MAX_SEQ, description="Lines around a change.")] = 3,
    after: Offset = 0,
    limit: Limit = 1000,
) -> Diff:
    """What differs between two versions, item by item, line by line and word by word."""
    old, new = [await _content_of(runtime.store, component, name) for name in (start, to)]

    def answer() -> Diff:
        found = difference(old, new)
        needed = islice(_folded(whole_diff(new, found), context), after + limit + 1)
        rows, next = slice_part(list(needed), after, limit)
        return Diff(
            items=[_shown(row, last) for last, row in pairwise([0, *rows])],
            next=next,
            change=change_of(found) if found else None,
            columns=list(new.columns),
        )

    return await asyncio.to_thread(answer)  # a large table takes tenths of a second


@router.get("/diff/marks")
async def get_marks(
    runtime: CurrentRuntime, component: OwnedComponent, start: FromClip, to: ClipName = None
) -> Marks:
    """The elements of each version's clip that differ from the other."""
    packed = [await _packed(runtime.store, component, name) for name in (start, to)]
    before, after = (
        [MarkView(**mark._asdict()) for mark in marks]
        for marks in await runtime.workers.run(marks_of, packed[0], packed[1])
    )
    return Marks(before=before, after=after)


def _folded(rows: Iterator[Row], context: int) -> Iterator[Row | int]:
    """The rows, with a count in place of unchanged ones that are far from any change."""

    def fold(run: list[Row], head: int, tail: int) -> list[Row | int]:
        skipped = len(run) - head - tail
        return [*run[:head], skipped, *run[head + skipped :]] if skipped > 1 else [*run]

    unchanged, head = list[Row](), 0
    for row in rows:
        if row.op == "same":
            unchanged.append(row)
        else:
            yield from (*fold(unchanged, head, context), row)
            unchanged, head = [], context
    yield from fold(unchanged, head, 0)


def _shown(row: Row | int, last: Row | int) -> DiffRow:
    if isinstance(row, int):
        return DiffRow(op="skipped", pieces=[], lines=row)
    pieces = [Piece(text=text, changed=changed) for text, changed in words_marked(row)]
    return DiffRow(
        op=row.op,
        kind=row.kind,
        pieces=pieces,
        item=row.item.title if row.item else None,
        starts_item=row.item is not None and (isinstance(last, int) or last.item is not row.item),
        moved=row.is_moved,
    )
