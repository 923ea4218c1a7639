"""A clip as HTML that another frontend can put straight into its own page."""

import asyncio
from contextlib import suppress

from fastapi import Request

from pagequilt.blobs.clips import Clip
from pagequilt.blobs.compression import unpack
from pagequilt.engine.clipping import Markup
from pagequilt.engine.clipping.markup import relink
from pagequilt.engine.clipping.plain import hidden_by, plain_html
from pagequilt.engine.content import read_content
from pagequilt.engine.html.page import Page
from pagequilt.errors import PagequiltError
from pagequilt.messages.sources import ClipStored
from pagequilt.records.assets import Look, asset_key, look_id
from pagequilt.records.sources import source_id_of
from pagequilt.service.runtime import Runtime
from pagequilt_composer.clips.addresses import image_locator
from pagequilt_composer.clips.waiting import look_on_request
from pagequilt_composer.http.access import base_url_of, runtime_of

# For the look, and again for a worker. The API must answer even if neither comes.
PATIENCE_SECONDS = 2.0


async def embeddable(request: Request, component_id: str, name: str, clip: Clip) -> tuple[str, str]:
    """Its text and its HTML: no styles, classes or hidden parts, and images served from here."""
    runtime, source_id = runtime_of(request), source_id_of(component_id)
    markup, look = clip.markup, None
    if markup.has_assets:
        wish = ClipStored(source_id=source_id, component_id=component_id, clip=name)
        look = await look_on_request(runtime, look_id(component_id, name), wish, PATIENCE_SECONDS)
    shown = await _as_styled(runtime, markup, look)
    text, html = shown or (clip.content.text, await asyncio.to_thread(plain_html, markup))
    return text, relink(html, image_locator(source_id, markup, look, origin=base_url_of(request)))


async def _as_styled(runtime: Runtime, markup: Markup, look: Look | None) -> tuple[str, str] | None:
    """None unless a stylesheet hides some of it. Linked ones are not known when a page is read."""
    packed = look and look.reading and await runtime.store.get_blob(asset_key(look.reading))
    css = unpack(packed).decode() if packed else ""
    if "display:none" in css or "visibility:hidden" in css:
        with suppress(TimeoutError, PagequiltError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await runtime.workers.run(_without_hidden, css, markup)
    return None


def _without_hidden(css: str, markup: Markup) -> tuple[str, str] | None:
    if not (hidden := hidden_by(css, markup)):
        return None
    html = plain_html(markup, hidden)
    page = Page(html)
    return read_content(page, page.select("body")).text, html
