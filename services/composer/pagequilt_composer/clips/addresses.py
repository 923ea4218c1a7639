"""Where clips and their assets are served."""

from typing import Literal
from urllib.parse import urlencode

from pagequilt.engine.clipping import Markup
from pagequilt.engine.clipping.markup import Locate
from pagequilt.records.assets import Look, mirror_key, url_key
from pagequilt.records.pages import ClipStyle

Theme = Literal["light", "dark"]


def tile_url(
    component_id: str,
    clip: str,
    style: ClipStyle = "original",
    key: str | None = None,
    look: int = 0,
) -> str:
    """With `look`, the revision of the clip's look, browsers may keep the document for good."""
    query = _query(style=None if style == "original" else style, key=key, look=look)
    return f"/v1/components/{component_id}/clips/{clip}{query}"


def asset_url(name: str, key: str | None = None) -> str:
    return f"/v1/assets/{name}{_query(key=key)}"


def image_locator(
    source_id: str, markup: Markup, look: Look | None, key: str | None = None, origin: str = ""
) -> Locate:
    """Finds the copy of each of a clip's images."""
    # An image that is still on its way has an address that waits for it, for the owner alone.
    awaited = set() if key or (look and look.is_whole) else set(markup.assets)

    def locate(url: str) -> str | None:
        if look and (name := look.images.get(url_key(url))):
            return origin + asset_url(name, key)
        if url in awaited:
            return f"{origin}/v1/sources/{source_id}/images/{mirror_key(url)}"
        return None

    return locate


def _query(**values: str | int | None) -> str:
    query = urlencode({name: value for name, value in values.items() if value})
    return query and f"?{query}"
