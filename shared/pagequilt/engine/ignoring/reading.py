"""Read a block without the parts that don't count."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from selectolax.lexbor import LexborNode

from pagequilt.engine.content import Content, read_content
from pagequilt.engine.html.page import Page
from pagequilt.engine.ignoring.finding import Finder
from pagequilt.engine.ignoring.model import Ignoring, Part, decode_parts
from pagequilt.ids import digest


class Counted(NamedTuple):
    """One version of a block."""

    content: Content  # without the parts
    ignoring: Ignoring | None = None


def read_counted(
    page: Page, block: LexborNode, chosen: str | None, last: Counted | None = None
) -> tuple[Counted, Content]:
    """The block without the `chosen` parts, and the content to compare the last version with.

    The two differ when the user has chosen other parts since, which is no change of the site.
    """
    whole = read_content(page, block)
    before = last.ignoring if last else None
    if not (chosen or before):
        return Counted(whole), whole

    def without(parts: Sequence[Part], counted_before: str) -> tuple[Content, tuple[Part, ...]]:
        finder = Finder(page, block, counted_before)
        found = tuple(now for part in parts for now in finder.find(part))
        return read_content(page, block, finder.nodes.keys()) if finder.nodes else whole, found

    content, parts = without(before.parts, last.content.text) if last and before else (whole, ())
    lines = digest(msgspec.json.encode(whole.lines))
    # A part that is lost or found again is no change either, while the block stays as it was.
    compared = last.content if last and before and before.whole == lines else content
    if not chosen:
        return Counted(whole), compared
    choice = digest(chosen.encode())
    if before is None or before.choice != choice:
        content, parts = without(decode_parts(chosen), "")
    return Counted(content, Ignoring(choice, parts, whole.text, lines)), compared
