"""Reading a personal page: as HTML, as JSON, and as a stream of changes."""

import asyncio
from collections.abc import AsyncIterator
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.sse import EventSourceResponse, ServerSentEvent

from pagequilt.errors import UnavailableError
from pagequilt_composer.http.live import CurrentNotifier
from pagequilt_composer.http.owned import ShareKey, ViewablePage
from pagequilt_composer.http.streams import POLL_SECONDS
from pagequilt_composer.pages.cache import page_cache_of
from pagequilt_composer.pages.rendering import render_refusal
from pagequilt_composer.pages.views import PageView

router = APIRouter(tags=["Personal pages"])

QUIET_SECONDS = 0.1  # between a stream's updates, so that a burst of changes is one update
_HEADERS = {
    # Tiles are sized by style attributes.
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self' 'unsafe-inline'; script-src 'self'; "
        "connect-src 'self'; img-src 'self' data:; frame-src 'self'; manifest-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
    ),
    "Cache-Control": "private, no-cache",
    "Vary": "Accept-Encoding",
}


# Declared by hand for the OpenAPI document: as function arguments, they would take a quarter of
# each request's time.
_PARAMETERS = [
    {"name": "page_id", "in": "path", "required": True, "schema": {"type": "string"}},
    {"name": "key", "in": "query", "schema": {"type": "string"}},
]


@router.get("/p/{page_id}", response_class=HTMLResponse, openapi_extra={"parameters": _PARAMETERS})
async def show_page(request: Request) -> Response:
    """The page as HTML that needs no script. It fetches nothing from the sources."""
    page_id, key = request.path_params["page_id"], request.query_params.get("key")
    try:
        shown = await page_cache_of(request).show(request, page_id, key, counts_as_view=True)
    except HTTPException as refusal:
        if "text/html" not in request.headers.get("accept", ""):
            raise
        sign_in = f"/#next={quote(f'/p/{page_id}')}" if refusal.status_code == 401 else None
        headers = _HEADERS | dict(refusal.headers or {})
        return HTMLResponse(render_refusal(refusal.detail, sign_in), refusal.status_code, headers)
    headers = _HEADERS | {"ETag": shown.etag}
    if request.headers.get("if-none-match") == shown.etag:
        return Response(status_code=304, headers=headers)
    if "gzip" in request.headers.get("accept-encoding", ""):
        return HTMLResponse(shown.gzipped, headers=headers | {"Content-Encoding": "gzip"})
    return HTMLResponse(shown.html, headers=headers)


@router.get("/v1/pages/{page_id}")
async def get_page(request: Request, page_id: str, key: ShareKey = None) -> PageView:
    """The page with all that its tiles show."""
    return (await page_cache_of(request).show(request, page_id, key)).assembly.view


@router.get("/v1/pages/{page_id}/live", response_class=EventSourceResponse)
async def watch_page(
    request: Request, notifier: CurrentNotifier, page: ViewablePage, key: ShareKey = None
) -> AsyncIterator[ServerSentEvent]:
    """Server-sent events, so that an open page stays current.

    `page` carries the whole page: first, and whenever more than a block's tile changes.
    `tile` carries one tile that has changed. `gone` says that the page may no longer be seen.
    """
    last: PageView | None = None
    with notifier.watching(()) as watch:
        while not notifier.closing:
            try:
                view = (await page_cache_of(request).show(request, page.id, key)).assembly.view
            except HTTPException:
                yield ServerSentEvent(event="gone", data={})
                return
            except UnavailableError:
                return  # the client connects again, and gets the whole page
            ids = {page.id, *(tile.source_id for tile in view.tiles)}
            for table in view.tables:
                ids |= {table.group_id, *(row.source_id for row in table.rows)}
            if notifier.set_ids(watch, ids):
                continue  # a source may have changed before it was watched
            for event in _changes(last, view):
                yield event
            last = view
            await asyncio.sleep(QUIET_SECONDS)
            await watch.wait(POLL_SECONDS)


def _changes(old: PageView | None, new: PageView) -> list[ServerSentEvent]:
    if old is None or (old.title, old.order, old.notes) != (new.title, new.order, new.notes):
        return [ServerSentEvent(event="page", data=new)]
    if old.tables != new.tables:
        return [ServerSentEvent(event="page", data=new)]
    pairs = zip(old.tiles, new.tiles, strict=True)
    return [ServerSentEvent(event="tile", data=tile) for was, tile in pairs if tile != was]
