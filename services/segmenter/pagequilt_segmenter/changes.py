"""A block's next clip, and what the site changed rather than our way of reading it."""

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from pagequilt.blobs.clips import Clip, clip_with
from pagequilt.engine.clipping.reopening import reopen
from pagequilt.engine.content import Change, Content, compare, next_version, read_content
from pagequilt.engine.content.change import DiffLine
from pagequilt.engine.content.clocks import Fetches, with_clocks_moved
from pagequilt.engine.content.comparing import (
    MOST_CELLS,
    MOST_CHARACTERS,
    MOST_ENTRIES,
    TEXT_CHANGED,
)
from pagequilt.engine.content.pictures import is_redrawn
from pagequilt.engine.html.page import Page
from pagequilt.engine.ignoring import Counted, read_counted
from pagequilt.engine.shortening import shorten

PICTURE_CHANGED = Change(summary="Picture changed", new_items=0)


def arrival_of(text: str) -> Change:
    """The change from a page without a block to one where it has this text."""
    added = [DiffLine(op="added", text=line) for line in text.splitlines()[:MOST_ENTRIES]]
    return Change(summary=TEXT_CHANGED, new_items=0, diff=added)


def next_clip(
    page: Page,
    node: LexborNode,
    ignore: str | None,
    last: Clip | None,
    *,
    counts_pictures: bool = False,
    fetches: Fetches | None = None,
) -> tuple[Clip, Change | None]:
    """`ignore` and `counts_pictures` are the pin's."""
    before = Counted(last.content, last.ignoring) if last else None
    counted, compared = read_counted(page, node, ignore, before)
    new = clip_with(page, node, *counted)
    if last is None:
        return new, None
    was, now = _comparable(page, last, replace(new, content=compared))
    if fetches:
        was = with_clocks_moved(was, now, fetches, is_page=page.is_whole(node))
    remembering, change = next_version(was, now)
    if counts_pictures and not change and is_redrawn(last.drawings, new.drawings):
        change = PICTURE_CHANGED
    if change and change.changed and new.content.columns:
        columns = [shorten(name, MOST_CHARACTERS) for name in new.content.columns[:MOST_CELLS]]
        change = change.model_copy(update={"columns": columns})
    return replace(new, content=replace(new.content, departed=remembering.departed)), change


def _comparable(page: Page, old: Clip, new: Clip) -> tuple[Content, Content]:
    """`new` was cut from `page`."""
    awaits_sheets = bool(page.sheets.bundle.stand_ins) and not page.rendered
    if old.basis == new.basis and (not awaits_sheets or old.markup == new.markup):
        return old.content, new.content
    # A sheet that arrives late, the browser or a later pagequilt would each read the same block
    # differently. So both clips are read again, in one way.
    sheets = [] if awaits_sheets else page.sheets.deciding
    before, after = (read_content(*reopen(each.markup, sheets)) for each in (old, new))
    if old.ignoring and compare(before, after):
        return old.content, new.content  # only these leave the ignored parts out
    return replace(before, departed=old.content.departed), after
