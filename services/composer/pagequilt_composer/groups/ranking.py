"""The order of a table's rows. Decided here alone: screens only compare the ranks. Pure."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from pagequilt.errors import InputError
from pagequilt.records.groups import Group
from pagequilt_composer.groups.views import CellView, ColumnView, RowView

BY_NAME, BY_CHANGE = "name", "changed"
_DIGITS = re.compile(r"(\d{1,18})")

SortKey = tuple[Any, ...]


def ranked(rows: list[RowView]) -> list[RowView]:
    """Fills in the ranks of the rows and their cells."""
    for row, rank in zip(rows, _ranks([_words_key(row.name) for row in rows]), strict=True):
        row.name_rank = rank or 0
    times = [(row.changed_at,) if row.changed_at else None for row in rows]
    for row, rank in zip(rows, _ranks(times), strict=True):
        row.change_rank = rank
    for cells in zip(*(row.cells for row in rows), strict=True):
        has_values = any(cell.value for cell in cells)
        keys = [_cell_key(cell, has_values=has_values) for cell in cells]
        for cell, rank in zip(cells, _ranks(keys), strict=True):
            cell.rank = rank
    return rows


def check_sort(group: Group, sort: str) -> None:
    if sort not in ("", BY_NAME, BY_CHANGE, *(column.id for column in group.columns)):
        raise InputError(f"Sort by `{BY_NAME}`, `{BY_CHANGE}` or the id of one of the columns.")


def sorted_rows(
    rows: list[RowView], columns: Sequence[ColumnView], sort: str, *, descending: bool
) -> list[RowView]:
    """By name, by last change or by a column's id. Rows without a rank come last either way."""
    places = {column.id: place for place, column in enumerate(columns)}

    def key(row: RowView) -> tuple[bool, int]:
        if sort in places:
            rank = row.cells[places[sort]].rank
        else:
            rank = {BY_NAME: row.name_rank, BY_CHANGE: row.change_rank}.get(sort)
        return rank is None, (rank or 0) * (-1 if descending else 1)

    return sorted(rows, key=key)


def _cell_key(cell: CellView, *, has_values: bool) -> SortKey | None:
    """An old value has no rank, so that a lost page is never the cheapest."""
    value = cell.value
    if value and value.kind == "stock":
        return "stock", "", bool(value.in_stock), value.number or 0
    if value:
        # Amounts in two currencies cannot be compared, so each currency stays together.
        return "number", value.currency or "", False, value.number or 0
    is_shown = cell.state in ("current", "found") and cell.text
    return _words_key(cell.text) if is_shown and not has_values else None


def _words_key(text: str) -> SortKey:
    """Whatever the case and accents, and with "Part 9" before "Part 10"."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    parts = _DIGITS.split("".join(each for each in letters if not unicodedata.combining(each)))
    return tuple(int(part) if place % 2 else part for place, part in enumerate(parts))


def _ranks(keys: Sequence[SortKey | None]) -> list[int | None]:
    places = {key: place for place, key in enumerate(sorted({key for key in keys if key}))}
    return [places[key] if key else None for key in keys]
