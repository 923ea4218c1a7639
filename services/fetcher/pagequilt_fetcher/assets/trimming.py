"""Cutting large web fonts down to the ranges of characters that a clip uses."""

import logging

from pagequilt.blobs.compression import unpack
from pagequilt.ids import digest
from pagequilt.records.assets import Asset, asset_key
from pagequilt.records.sources import Source
from pagequilt.service.runtime import Runtime
from pagequilt.workers.pool import TooCostlyError
from pagequilt_fetcher.assets import jobs
from pagequilt_fetcher.assets.mirroring import keep_asset

# Smaller fonts were cut down by their site already, and each takes a good part of a second.
LARGE_FONT_BYTES = 40_000


async def trimmed_font(runtime: Runtime, source: Source, name: str, characters: str) -> str:
    """The name of a font with only these characters, or `name` if none can be made."""
    store = runtime.store
    recipe = digest(f"{name}{characters}".encode(errors="surrogatepass"))
    for made in await store.find(Asset, {"recipe": recipe}, limit=1):
        if packed := await store.get_blob(asset_key(made.name)):
            return await keep_asset(store, source, unpack(packed), made.media_type, recipe)
    packed = await store.get_blob(asset_key(name))
    if packed is None:
        return name
    font = unpack(packed)
    try:
        font = await runtime.workers.run(jobs.trim_font, font, characters)
    except TooCostlyError:
        logging.getLogger(__name__).info("a font of source %s is too large to trim", source.id)
    return await keep_asset(store, source, font, "application/octet-stream", recipe)
