"""A clip as HTML that another frontend can put straight into its own page."""

import asyncio

from fastapi import Request

from pagequilt.blobs.clips import Clip
from pagequilt.engine.clipping.markup import relink
from pagequilt.engine.clipping.plain import plain_html
from pagequilt.messages.sources import ClipStored
from pagequilt.records.assets import asset_key, look_id
from pagequilt.records.sources import source_id_of
from pagequilt_composer.clips import jobs
from pagequilt_composer.clips.addresses import image_locator
from pagequilt_composer.clips.waiting import look_on_request
from pagequilt_composer.http.access import base_url_of, runtime_of

# How long to wait for a clip's styles and pictures. After that the API answers without them.
PATIENCE_SECONDS = 2.0
_SMALL = 30_000  # characters; quicker to rewrite than to hand to a thread


async def embeddable(request: Request, component_id: str, name: str, clip: Clip) -> tuple[str, str]:
    """Its text and its HTML: no styles, classes or hidden parts, and images served from here."""
    runtime, source_id = runtime_of(request), source_id_of(component_id)
    markup, look = clip.markup, None
    if markup.assets or (markup.sheets and not clip.basis):
        wish = ClipStored(source_id=source_id, component_id=component_id, clip=name)
        look = await look_on_request(runtime, look_id(component_id, name), wish, PATIENCE_SECONDS)
    if clip.basis and len(markup.html) <= _SMALL:
        text, html = clip.text, plain_html(markup)
    elif clip.basis:
        text, html = clip.text, await asyncio.to_thread(plain_html, markup)
    else:
        css = look and look.reading and await runtime.store.get_blob(asset_key(look.reading))
        text, html = await runtime.workers.run(jobs.read_again, markup, css or None)
    return text, relink(html, image_locator(source_id, markup, look, origin=base_url_of(request)))
