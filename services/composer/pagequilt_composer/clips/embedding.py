"""A clip as HTML that another frontend can put straight into its own page."""

import asyncio
from contextlib import suppress

from fastapi import Request

from pagequilt.compression import unpack
from pagequilt.engine.clipping import Markup
from pagequilt.engine.clipping.markup import relink
from pagequilt.engine.clipping.plain import hidden_by, plain_html
from pagequilt.errors import PagequiltError
from pagequilt.messages import ClipStored
from pagequilt.records.assets import Look, asset_key, look_id
from pagequilt.records.sources import source_id_of
from pagequilt.runtime import Runtime
from pagequilt_composer.access import base_url_of, runtime_of
from pagequilt_composer.clips.addresses import image_locator
from pagequilt_composer.clips.waiting import look_on_request

# For the look, and again for a worker. The API must answer even if neither comes.
PATIENCE_SECONDS = 2.0


async def embeddable_html(request: Request, component_id: str, clip: str, markup: Markup) -> str:
    """No styles, classes or hidden parts, and images that are served from here."""
    runtime, source_id = runtime_of(request), source_id_of(component_id)
    look = None
    if markup.has_assets:
        wish = ClipStored(source_id=source_id, component_id=component_id, clip=clip)
        look = await look_on_request(runtime, look_id(component_id, clip), wish, PATIENCE_SECONDS)
    html = await asyncio.to_thread(plain_html, markup, await _hidden(runtime, markup, look))
    return relink(html, image_locator(source_id, markup, look, origin=base_url_of(request)))


async def _hidden(runtime: Runtime, markup: Markup, look: Look | None) -> set[int]:
    packed = look and look.reading and await runtime.store.get_blob(asset_key(look.reading))
    css = unpack(packed).decode() if packed else ""
    if "display:none" in css or "visibility:hidden" in css:
        with suppress(TimeoutError, PagequiltError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await runtime.workers.run(hidden_by, css, markup)
    return set()
