"""A table of data: its columns' headers, and the column that names its rows."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from propcache import cached_property

from pagequilt.engine.following.names.wording import MAX_LABEL, has_words, is_figure, is_time
from pagequilt.engine.following.spot import Spot
from pagequilt.engine.following.survey import Survey
from pagequilt.engine.html.outline import Outline

MAX_CELL_RUNS = 12  # a cell with more is part of a layout
MAX_COLUMNS = 200
MAX_HEADER_ROWS = 4
SAMPLED_ROWS = 12


class Table:
    """Rows and cells are elements of the outline. A cell is listed in every column it spans."""

    def __init__(self, outline: Outline, index: int) -> None:
        self.outline, self.index = outline, index
        self.rows = outline.tagged("tr", index)
        self._cells: dict[int, list[int]] = {}
        if outline.nodes[index].css_first("[rowspan]:not([rowspan='1'])"):
            self._lay_out()

    def cells(self, row: int) -> list[int]:
        if row not in self._cells:
            self._cells[row] = [*self._spread(row)][:MAX_COLUMNS]
        return self._cells[row]

    def text(self, cell: int) -> str:
        return self.outline.text_of(cell)[:MAX_LABEL].strip("\u200b\ufeff ")

    @cached_property
    def head(self) -> list[int]:
        """The rows above the data."""
        head: list[int] = []
        for row, below in zip(self.rows[:MAX_HEADER_ROWS], self.rows[1:], strict=False):
            has_columns = any(not self._is_caption(each) for each in head)
            if not (
                self._is_marked_as_head(row)
                or (not has_columns and (self._is_caption(row) or self._reads_as_head(row, below)))
            ):
                break
            head.append(row)
        return head

    @cached_property
    def body(self) -> list[int]:
        return self.rows[len(self.head) :]

    @cached_property
    def caption(self) -> int | None:
        """The element that titles the whole table."""
        rows = (self.cells(row)[0] for row in self.head if self._is_caption(row))
        return next(iter(self.outline.tagged("caption", self.index) or rows), None)

    @cached_property
    def headers(self) -> list[list[int]]:
        """For each column, its header cells from the top down."""
        rows = [self.cells(row) for row in self.head if not self._is_caption(row)]
        width = max(map(len, rows), default=0)
        return [[*dict.fromkeys(r[at] for r in rows if at < len(r))] for at in range(width)]

    @cached_property
    def columns(self) -> list[str]:
        return [" ".join(filter(None, map(self.text, cells))) for cells in self.headers]

    @cached_property
    def naming_columns(self) -> list[int]:
        """Those that hold words or times, the one that best tells rows apart first."""
        rows = [self.cells(row) for row in self.body[:SAMPLED_ROWS] if not self._is_caption(row)]
        telling: list[int] = []
        repetitive: list[int] = []
        for at in range(max(map(len, rows), default=0)):
            cells = dict.fromkeys(row[at] for row in rows if at < len(row))
            texts = [text for text in map(self.text, cells) if text]
            if 2 * sum(has_words(text) or is_time(text) for text in texts) > len(cells):
                (telling if len({*texts}) > 0.7 * len(texts) else repetitive).append(at)
        return telling + repetitive

    def _is_caption(self, row: int) -> bool:
        cells = self.cells(row)
        filled = {cell for cell in cells if self.text(cell)}
        is_set_apart = len({*cells}) < len(cells) or len(cells) < len(self.cells(self.rows[-1]))
        return filled == {*cells[:1]} != set() and (is_set_apart or self._is_marked_as_head(row))

    def _is_marked_as_head(self, row: int) -> bool:
        tags = self.outline.tags
        filled = [cell for cell in self.cells(row) if self.text(cell)]
        if len(filled) == 2 and is_figure(last := self.text(filled[1])) and not is_time(last):
            return False  # a name and its figure, whatever the tags say
        return tags[self.outline.parents[row]] == "thead" or {tags[c] for c in filled} == {"th"}

    def _reads_as_head(self, row: int, below: int) -> bool:
        """Words above figures."""
        ours, theirs = ([*map(self.text, self.cells(each))] for each in (row, below))
        if any(is_figure(text) and not is_time(text) for text in ours):
            return False
        pairs = [*zip(ours, theirs, strict=False)]
        return any(has_words(top) and is_figure(under) for top, under in pairs) and (
            len(pairs) > 2 or len(self.rows) == 2 or self._rest_are_figures(len(pairs) - 1)
        )

    def _rest_are_figures(self, at: int) -> bool:
        rows = (self.cells(row) for row in self.rows[1:SAMPLED_ROWS])
        return all(is_figure(self.text(row[at])) for row in rows if at < len(row))

    def _spread(self, row: int) -> Iterator[int]:
        for cell in self.outline.children(row):
            if self.outline.tags[cell] in ("td", "th"):
                yield from [cell] * self._span(cell, "colspan")

    def _span(self, cell: int, attribute: str) -> int:
        value = self.outline.attributes[cell].get(attribute) or ""
        return max(1, min(MAX_COLUMNS, int(value[:4]))) if value.isdecimal() else 1

    def _lay_out(self) -> None:
        hanging: dict[int, tuple[int, int]] = {}  # by column: a cell, and how many rows it has left
        for row in self.rows:
            cells: list[int] = []
            own = self._spread(row)
            while len(cells) < MAX_COLUMNS:
                at = len(cells)
                cell, left = hanging.pop(at) if at in hanging else (next(own, -1), 0)
                if cell < 0:
                    break
                if (left := (left or self._span(cell, "rowspan")) - 1) > 0:
                    hanging[at] = cell, left
                cells.append(cell)
            self._cells[row] = cells


_tables: WeakKeyDictionary[Survey, dict[int, Table]] = WeakKeyDictionary()


def table_at(survey: Survey, index: int) -> Table | None:
    """None for one that holds other tables, as a layout does."""
    if survey.outline.count("table", index) > 1:
        return None
    known = _tables.setdefault(survey, {})
    if index not in known:
        known[index] = Table(survey.outline, index)
    return known[index]


def position_of(spot: Spot) -> tuple[Table, int, int | None] | None:
    """The table, row and cell of a spot. A whole row has no cell."""
    outline, inner = spot.outline, spot.elements[-1]
    cell = row = None
    for index in (inner, *outline.ancestors(inner)):
        tag, runs = outline.tags[index], outline.text_ends[index] - outline.text_starts[index]
        if tag == "tr":
            row = index
        elif tag == "table":
            table = table_at(spot.survey, index)
            if table is None or row is None or len(table.rows) < 2:
                return None
            return table, row, cell if cell in table.cells(row) else None
        elif row is None and runs > MAX_CELL_RUNS:
            return None
        elif tag in ("td", "th"):
            cell = index
    return None
