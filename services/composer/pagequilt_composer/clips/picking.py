"""What the picker shows: a source's snapshot, and the clip that any selector would give."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse

from pagequilt.blobs.snapshots import PackedPage, cursor_of, load_page, load_snapshot
from pagequilt.messages.sources import SnapshotOpened
from pagequilt.records.assets import Look, snapshot_look_id
from pagequilt.records.pages import ClipStyle
from pagequilt.records.sources import Source
from pagequilt.records.targets import Snapshot, Target
from pagequilt.records.tracks import Track
from pagequilt.service.runtime import Runtime
from pagequilt_composer.clips import jobs
from pagequilt_composer.clips.addresses import Theme
from pagequilt_composer.clips.answers import gzipped_document
from pagequilt_composer.clips.waiting import WAIT_SECONDS, look_on_request, wait_for
from pagequilt_composer.http.access import runtime_of
from pagequilt_composer.http.owned import OwnedSource

router = APIRouter()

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
    cut = await runtime.workers.run(jobs.whole_page, page, found.number)
    if cut.has_assets and not found.sheets:
        is_asked = await runtime.bus.offer(opened)
    look_id = snapshot_look_id(source.id, found)
    seconds = WAIT_SECONDS if is_asked else 0
    look = await wait_for(runtime.store, Look, look_id, seconds) if cut.has_assets else None
    document = await runtime.workers.run(jobs.document, source.id, cut, look, is_whole_page=True)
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
    cut = await runtime.workers.run(jobs.preview, page, selector)
    # The whole page's look covers every part of it, so moving the selection fetches nothing.
    look = None
    if cut.has_assets:
        wish = SnapshotOpened(source_id=source.id, snapshot=found.number)
        look = await look_on_request(runtime, snapshot_look_id(source.id, found), wish)
    document = await runtime.workers.run(jobs.document, source.id, cut, look, style, theme)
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
