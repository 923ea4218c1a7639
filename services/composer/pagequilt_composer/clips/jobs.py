"""Jobs for a worker process: cutting markup from a page, and writing its document."""

from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from pagequilt.blobs.compression import pack_quickly, unpack
from pagequilt.blobs.snapshots import PackedPage
from pagequilt.engine.clipping import Markup, clip, clip_whole_page
from pagequilt.engine.clipping.plain import plain_html
from pagequilt.engine.clipping.reopening import reopen
from pagequilt.engine.content import read_content
from pagequilt.engine.css.bundle import Bundle, in_cascade_order
from pagequilt.engine.css.sheets import Sheet
from pagequilt.engine.following import select_block
from pagequilt.records.assets import Look
from pagequilt.records.pages import ClipStyle
from pagequilt_composer.clips.addresses import Theme
from pagequilt_composer.clips.documents import document_of, gzipped

HUGE_PAGE = 3_000_000  # characters as written, from which laying all of it out takes a second


class Cut(NamedTuple):
    """Markup between two jobs. The server's own process holds a page only while it is packed."""

    packed: bytes
    has_assets: bool


def _cut(markup: Markup) -> Cut:
    return Cut(pack_quickly(msgspec.msgpack.encode(markup)), markup.has_assets)


def whole_page(packed: PackedPage, number: int) -> Cut:
    markup = clip_whole_page(packed.parse())
    marks = f' data-pq-snapshot="{number}"' + " data-pq-huge" * (len(markup.html) > HUGE_PAGE)
    return _cut(replace(markup, html=markup.html.replace(">", f"{marks}>", 1)))


def preview(packed: PackedPage, selector: str) -> Cut:
    page = packed.parse([selector])
    return _cut(clip(page, select_block(page, selector)))


def document(
    source_id: str,
    cut: Cut,
    look: Look | None,
    style: ClipStyle = "original",
    theme: Theme | None = None,
    *,
    is_whole_page: bool = False,
) -> bytes:
    markup = msgspec.msgpack.decode(unpack(cut.packed), type=Markup)
    return gzipped(document_of(source_id, markup, look, style, theme, is_whole_page=is_whole_page))


def read_again(markup: Markup, packed_css: bytes | None) -> tuple[str, str]:
    """A clip of format 1 has no marks on its hidden parts, but its look has the rules for them."""
    css = unpack(packed_css).decode() if packed_css else ""
    page, block = reopen(markup, in_cascade_order([Sheet("", css)], Bundle()))
    return read_content(page, block).text, plain_html(clip(page, block))
