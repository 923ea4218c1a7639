"""Cutting large web fonts down to the ranges of characters that a clip uses."""

import io
import logging

from pagequilt.blobs.compression import unpack
from pagequilt.ids import digest
from pagequilt.records.assets import Asset, asset_key
from pagequilt.records.sources import Source
from pagequilt.service.runtime import Runtime
from pagequilt.workers.pool import TooCostlyError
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
        font = await runtime.workers.run(_trim, font, characters)
    except TooCostlyError:
        logging.getLogger(__name__).info("a font of source %s is too large to trim", source.id)
    return await keep_asset(store, source, font, "application/octet-stream", recipe)


def _trim(content: bytes, characters: str) -> bytes:
    from fontTools import subset  # slow to import, and needed only in a worker
    from fontTools.ttLib import TTFont

    logging.getLogger("fontTools").setLevel(logging.CRITICAL)
    # Browsers refuse a font that has no outline at all.
    options = subset.Options(hinting=False, notdef_outline=True)
    # Beyond the default features, those that CSS commonly switches on.
    options.layout_features += ["tnum", "lnum", "onum", "pnum", "smcp", "c2sc", "zero", "dlig"]
    trimmed = io.BytesIO()
    try:
        font = TTFont(io.BytesIO(content), recalcTimestamp=False)
        subsetter = subset.Subsetter(options)
        subsetter.populate(text=characters)
        subsetter.subset(font)
        font.flavor = "woff2"
        font.save(trimmed)
    except Exception:  # a damaged font fails in any way at all, and a browser may still take it
        return content
    return trimmed.getvalue()
