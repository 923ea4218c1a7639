"""A clip as HTML that another frontend can put straight into its own page."""

import asyncio

from fastapi import Request

from pagequilt.blobs.clips import Clip
from pagequilt.engine.clipping.markup import relink
from pagequilt.engine.clipping.plain import plain_html
from pagequilt.messages.sources import ClipStored
from pagequilt.records.assets import look_id
from pagequilt.records.sources import source_id_of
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
    html = await asyncio.to_thread(plain_html, markup)
    return clip.content.text, relink(
        html, image_locator(source_id, markup, look, origin=base_url_of(request))
    )
