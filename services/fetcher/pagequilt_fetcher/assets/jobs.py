"""What workers do for a look. It stands apart so that they need not import the HTTP client."""

import io
import logging
from collections.abc import Sequence

from pagequilt.blobs.packed_pages import PackedPage
from pagequilt.engine.clipping import Markup, needs_of_whole_page
from pagequilt.engine.clipping.pruning import selected_on
from pagequilt.engine.clipping.styling import Styles, styles_for
from pagequilt.engine.css.sheets import Sheet


def list_sheets(packed: PackedPage) -> tuple[str, list[tuple[Sheet, str]]]:
    """Each sheet with the name of its copy, if it has one."""
    sheets = packed.parse().sheets
    return sheets.fingerprint, [
        (sheet._replace(url=copy.url), copy.name) if copy else (sheet, "")
        for sheet, copy, _ in sheets.applied
    ]


def prune(sheets: Sequence[Sheet], words: str) -> tuple[Styles, str]:
    return styles_for(sheets, words), " ".join(sorted(selected_on(sheets)))


def needs_of(page: PackedPage) -> Markup:
    return needs_of_whole_page(page.parse())


def trim_font(content: bytes, characters: str) -> bytes:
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
