"""The document of any stored clip: a tile's, an offered component's, or one from the history."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse

from pagequilt.blobs.clips import load_clip
from pagequilt.messages.sources import ClipStored
from pagequilt.records.assets import look_id
from pagequilt.records.pages import ClipStyle
from pagequilt_composer.clips.addresses import Theme
from pagequilt_composer.clips.answers import answer
from pagequilt_composer.clips.documents import document_of
from pagequilt_composer.clips.waiting import look_on_request
from pagequilt_composer.http.access import runtime_of
from pagequilt_composer.http.owned import ShareKey, ViewableComponent
from pagequilt_composer.http.problems import not_found
from pagequilt_composer.sources.redacting import redactor_for

router = APIRouter()


@router.get("/v1/components/{component_id}/clips/{clip}", response_class=HTMLResponse)
async def show_clip(
    request: Request,
    component: ViewableComponent,
    clip: str,
    style: ClipStyle = "original",
    theme: Theme | None = None,
    key: ShareKey = None,
    look: Annotated[int, Query(description="Set by the server in the URLs that it gives.")] = 0,
) -> Response:
    """A clip as a document for a sandboxed frame. A read-only link opens only the latest."""
    runtime, source_id = runtime_of(request), component.source.id
    may_see = clip.isalnum() and (key is None or clip == component.clip)
    stored = await load_clip(runtime.store, component.id, clip) if may_see else None
    if stored is None:
        raise not_found("clip")
    found, is_final = None, True
    if stored.markup.has_assets:
        wish = ClipStored(source_id=source_id, component_id=component.id, clip=clip)
        found = await look_on_request(runtime, look_id(component.id, clip), wish)
        is_final = found is not None and found.is_whole and found.revision == look
    document = document_of(source_id, stored.markup, found, style, theme, key)
    if key is not None:
        redactor = await redactor_for(runtime.store, [source_id])
        document = (await asyncio.to_thread(redactor.html, document.decode())).encode()
    return await answer(request, document, "text/html", is_final=is_final)
