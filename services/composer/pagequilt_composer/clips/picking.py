"""What the picker shows: a source's snapshot, and the clip that any selector would give."""

from typing import Annotated, NamedTuple

import msgspec
from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse
from msgspec.structs import replace

from pagequilt.blobs.compression import pack, unpack
from pagequilt.blobs.snapshots import PackedPage, cursor_of, load_page, load_snapshot
from pagequilt.engine.clipping import Markup, clip, clip_whole_page
from pagequilt.messages.sources import SnapshotOpened
from pagequilt.records.assets import Look, snapshot_look_id
from pagequilt.records.pages import ClipStyle
from pagequilt.records.sources import Source
from pagequilt.records.targets import Snapshot, Target
from pagequilt.records.tracks import Track
from pagequilt.service.runtime import Runtime
from pagequilt_composer.clips.addresses import Theme
from pagequilt_composer.clips.answers import gzipped, gzipped_document
from pagequilt_composer.clips.documents import document_of
from pagequilt_composer.clips.waiting import WAIT_SECONDS, look_on_request, wait_for
from pagequilt_composer.http.access import runtime_of
from pagequilt_composer.http.owned import OwnedSource

router = APIRouter()

HUGE_PAGE = 3_000_000  # characters as written, from which laying all of it out takes a second

QuerySelector = Annotated[str, Query(min_length=1, max_length=8000)]
SnapshotNumber = Annotated[
    int | None, Query(ge=1, lt=2**53, description="By default, the latest that has been read.")
]


@router.get("/v1/sources/{source_id}/snapshot/page", response_class=HTMLResponse)
async def show_snapshot(
    request: Request, source: OwnedSource, snapshot: SnapshotNumber = None
) -> Response:
    """The page, sanitised and styled, for a sandboxed frame.

    Each element has its selector in `data-pq-selector`, and `<html>` the snapshot's number in
    `data-pq-snapshot`.
    """
    runtime = runtime_of(request)
    found, page = await load_read_snapshot(runtime, source, snapshot)
    # Asked for on each visit, so that a stylesheet which failed once is tried again.
    # A page without stylesheets may need nothing, which only cutting it tells.
    opened = SnapshotOpened(source_id=source.id, snapshot=found.number)
    is_asked = bool(found.sheets) and await runtime.bus.offer(opened)
    cut = await runtime.workers.run(_whole_page, page, found.number)
    if cut.has_assets and not found.sheets:
        is_asked = await runtime.bus.offer(opened)
    look_id = snapshot_look_id(source.id, found)
    seconds = WAIT_SECONDS if is_asked else 0
    look = await wait_for(runtime.store, Look, look_id, seconds) if cut.has_assets else None
    document = await runtime.workers.run(_document, source.id, cut, look, is_whole_page=True)
    return gzipped_document(request, document)


@router.get("/v1/sources/{source_id}/snapshot/preview", response_class=HTMLResponse)
async def preview_clip(
    request: Request,
    source: OwnedSource,
    selector: QuerySelector,
    style: ClipStyle = "original",
    theme: Theme | None = None,
    snapshot: SnapshotNumber = None,
) -> Response:
    """What a tile would show if this element were pinned."""
    runtime = runtime_of(request)
    found, page = await load_read_snapshot(runtime, source, snapshot)
    cut = await runtime.workers.run(_preview, page, selector)
    # The whole page's look covers every part of it, so moving the selection fetches nothing.
    look = None
    if cut.has_assets:
        wish = SnapshotOpened(source_id=source.id, snapshot=found.number)
        look = await look_on_request(runtime, snapshot_look_id(source.id, found), wish)
    document = await runtime.workers.run(_document, source.id, cut, look, style, theme)
    return gzipped_document(request, document)


async def load_read_snapshot(
    runtime: Runtime, source: Source, number: int | None
) -> tuple[Snapshot, PackedPage]:
    store = runtime.store
    target = await store.get(Target, source.target_id)
    cursor = cursor_of(source, await store.get(Track, source.id))
    if target is None or cursor < source.first_snapshot:
        raise HTTPException(409, "The page has not been fetched yet.")
    number = number or cursor
    snapshot = await load_snapshot(store, target, number) if number <= cursor else None
    page = await load_page(store, snapshot) if snapshot else None
    if snapshot is None or page is None:
        raise HTTPException(404, f"Snapshot {number} of this source is not stored.")
    return snapshot, page


class _Cut(NamedTuple):
    """Markup between two jobs. The server's own process holds a page only while it is packed."""

    packed: bytes
    has_assets: bool


def _cut(markup: Markup) -> _Cut:
    return _Cut(pack(msgspec.msgpack.encode(markup)), markup.has_assets)


def _whole_page(packed: PackedPage, number: int) -> _Cut:
    markup = clip_whole_page(packed.parse())
    marks = f' data-pq-snapshot="{number}"' + " data-pq-huge" * (len(markup.html) > HUGE_PAGE)
    return _cut(replace(markup, html=markup.html.replace(">", f"{marks}>", 1)))


def _preview(packed: PackedPage, selector: str) -> _Cut:
    page = packed.parse([selector])
    return _cut(clip(page, page.select(selector)))


def _document(
    source_id: str,
    cut: _Cut,
    look: Look | None,
    style: ClipStyle = "original",
    theme: Theme | None = None,
    *,
    is_whole_page: bool = False,
) -> bytes:
    markup = msgspec.msgpack.decode(unpack(cut.packed), type=Markup)
    return gzipped(document_of(source_id, markup, look, style, theme, is_whole_page=is_whole_page))
