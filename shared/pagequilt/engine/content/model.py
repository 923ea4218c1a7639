"""What is stored of a block's content.

These are facts as the page gave them. What counts as noise is decided when two are compared, so
a better rule in a later version raises no event by itself.
"""

from msgspec import Struct

CELL = "\t"  # between the cells of a row
SEAM = "\0"  # where two elements touch with no space: only CSS knows whether there is a gap
LIKELY_GAP = 2 * SEAM  # such a place that is shown as a space


class Line(Struct, frozen=True, omit_defaults=True, gc=False):
    """A block of text or a table row. One that holds only pictures has no text."""

    text: str
    links: tuple[str, ...] = ()
    images: tuple[str, ...] = ()
    times: tuple[tuple[str, str], ...] = ()  # each <time>'s text and datetime
    states: tuple[str, ...] = ()  # such as an icon's label, or "struck out: 9.99"
    whole: "Line | None" = None  # a row that has spanning cells, with each cell in its column


class Item(Struct, frozen=True, omit_defaults=True, gc=False):
    """An entry of a list or a row of a table."""

    title: str
    link: str | None = None
    image: str | None = None
    cells: tuple[str, ...] = ()
    start: int = 0  # it is `Content.lines[start:end]`
    end: int = 0
    key: str = ""  # what data declares it to be known by, such as its guid


class Content(Struct, frozen=True, omit_defaults=True):
    text: str  # a line for each block, with a tab between cells
    items: tuple[Item, ...] = ()
    columns: tuple[str, ...] = ()  # a table's header row
    lines: tuple[Line, ...] = ()
    controls: tuple[str, ...] = ()  # the words of small links that many items have, such as "edit"
    departed: bytes = b""  # short ids of the items that earlier versions had, the latest first


def plain(text: str) -> str:
    """A line's text as it is shown."""
    return text.replace(LIKELY_GAP, " ").replace(SEAM, "")
