"""Put a table's cells under their columns, whatever `rowspan` and `colspan` do."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from msgspec.structs import replace

from pagequilt.engine.content.model import Line, plain
from pagequilt.engine.html.images import Attributes

# A spanning cell is copied into every row under it, so a small table could make a huge content.
MOST_COLUMNS = 100
MOST_COPIED_CHARACTERS = 300
_ALL_ROWS = 65534  # what HTML allows, and what `rowspan=0` means
BLANK = Line("")


class Span(NamedTuple):
    rows: int
    columns: int


def span_of(attributes: Attributes) -> Span | None:
    """None for a cell that takes one place."""
    if "rowspan" not in attributes and "colspan" not in attributes:
        return None
    rows, columns = _count(attributes.get("rowspan")), _count(attributes.get("colspan"))
    span = Span(rows or _ALL_ROWS, columns or 1)
    return None if span == (1, 1) else span


def _count(value: str | None) -> int:
    digits = (value or "").strip()
    return int(digits) if digits.isdecimal() and len(digits) < 10 else 1


class Place(NamedTuple):
    """What a row has in one column."""

    cell: Line
    is_from_above: bool = False
    is_from_left: bool = False


class Grid:
    """The rows of one <thead>, <tbody> or <tfoot>, which no cell reaches out of."""

    def __init__(self) -> None:
        self.hanging: dict[int, tuple[int, Place]] = {}  # by column: rows still to fill, and how

    def add_row(self, cells: Sequence[tuple[Line, Span | None]]) -> list[Place]:
        above = self.hanging
        self.hanging = {at: (rows - 1, place) for at, (rows, place) in above.items() if rows > 1}
        places: list[Place] = []
        for cell, span in cells:
            while len(places) in above:
                places.append(above[len(places)][1])
            rows, columns = span or (1, 1)
            for step in range(max(1, min(columns, MOST_COLUMNS - len(places)))):
                if rows > 1 and len(places) < MOST_COLUMNS:
                    copy = replace(cell, text=cell.text[:MOST_COPIED_CHARACTERS])
                    self.hanging[len(places)] = rows - 1, Place(copy, True, step > 0)
                places.append(Place(cell, False, step > 0))
        for at in range(len(places), max(above, default=-1) + 1):
            places.append(above[at][1] if at in above else Place(BLANK))
        return places


def cells_in(places: Sequence[Place]) -> list[Line]:
    """A wide cell stands in its first column, and leaves the others blank."""
    last = max(at for at, place in enumerate(places) if not place.is_from_left or not at)
    return [BLANK if place.is_from_left else place.cell for place in places[: last + 1]]


def column_names(above: Sequence[str], places: Sequence[Place]) -> tuple[str, ...]:
    """The names that a header row gives, after those of the header rows above it."""
    if len(cells_in(places)) == 1:  # a title across the table
        return tuple(above) or (plain(places[0].cell.text),)
    names = ["" if place.is_from_above else plain(place.cell.text) for place in places]
    if len(above) > 1 and len(set(above)) == len(above) == len(names):
        return tuple(above)  # each column has its name already; this row sorts, filters or sums
    pairs = zip_longest(above if len(above) > 1 else (), names, fillvalue="")
    return tuple(" ".join(filter(None, pair)) for pair in pairs)
