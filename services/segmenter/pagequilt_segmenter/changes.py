"""What the site changed between two clips, leaving aside what we have come to know or lack."""

from pagequilt.blobs.clips import Clip
from pagequilt.engine.clipping.reopening import reopen
from pagequilt.engine.content import Change, compare, read_content
from pagequilt.engine.html.page import Page


def change_between(page: Page, old: Clip, new: Clip) -> Change | None:
    """`new` was cut from `page`."""
    awaits_sheets = bool(page.sheets.bundle.stand_ins) and not page.rendered
    if old.basis == new.basis and not awaits_sheets:
        return compare(old.content, new.content)
    # A sheet that arrives late, the browser or a later pagequilt would each read the same block
    # differently. So both clips are read again, in one way.
    sheets = [] if awaits_sheets else page.sheets.applied
    before, after = (read_content(*reopen(each.markup, sheets)) for each in (old, new))
    return compare(before, after)
