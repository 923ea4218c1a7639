"""The document that a tile, a preview or the picker shows in its frame."""

import gzip
import re
from functools import cache
from html import escape
from importlib.resources import files

from pagequilt.engine.clipping import Markup
from pagequilt.engine.clipping.markup import relink
from pagequilt.engine.formats import CONVERTED
from pagequilt.records.assets import Look
from pagequilt.records.pages import ClipStyle
from pagequilt_composer.clips.addresses import Theme, asset_url, image_locator

_HEAD = '<meta name="viewport" content="width=device-width"><title>Clip</title>'
_HUGE_BYTES = 3_000_000
_STYLE_ATTRIBUTE = re.compile(r' style="[^"]*"')
_COMMENT_OR_SPACE = re.compile(r"/\*.*?\*/\s*|(?<=[{};,:])\s+|\s+(?=[{!])", re.S)


def document_of(
    source_id: str,
    markup: Markup,
    look: Look | None,
    style: ClipStyle = "original",
    theme: Theme | None = None,
    key: str | None = None,
    *,
    is_whole_page: bool = False,
) -> bytes:
    # Half of a site's look can be white on white, so a clip without its sheets is shown plain.
    is_plain = style == "reading" or (bool(markup.sheets) and not (look and look.original))
    html = markup.before + markup.block + markup.after
    is_converted = html.startswith(f'<html class="{CONVERTED}"')  # it has no look of its own
    is_plain |= is_converted
    if is_plain:
        html = _STYLE_ATTRIBUTE.sub("", html)
    html = relink(html, image_locator(source_id, markup, look, key))
    own = ["page" if is_whole_page else "tile", *(["reading"] if is_plain else [])]
    own += ["formats"] if is_converted else []
    css = "".join(map(_own_sheet, own))
    if is_plain and theme:
        css += f":root{{color-scheme:{theme}}}"
    head = f"{_HEAD}<style>{css}</style>"
    if sheet := look and (look.reading if is_plain else look.original):
        head += f'<link rel="stylesheet" href="{escape(asset_url(sheet, key))}">'
    doctype = "" if markup.quirks and not is_plain else "<!doctype html>"
    opening, _, rest = html.partition(">")
    return f"{doctype}{opening}><head>{head}</head>{rest}".encode()


def gzipped(body: bytes) -> bytes:
    # On megabytes, a higher level takes longer than the bytes that it saves.
    return gzip.compress(body, 6 if len(body) < _HUGE_BYTES else 1, mtime=0)


@cache
def _own_sheet(name: str) -> str:
    text = files("pagequilt_composer.clips").joinpath(f"{name}.css").read_text()
    return _COMMENT_OR_SPACE.sub("", text)
