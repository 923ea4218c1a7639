"""CSV that a spreadsheet opens as UTF-8, and in which text stays text."""

import csv
import io
from collections.abc import Iterable

MAX_CELL = 32_000  # characters; a spreadsheet spills what is past 32,767 into new rows
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def csv_start(rows: Iterable[Iterable[object]]) -> bytes:
    """A file's first rows, after the byte order mark that tells a spreadsheet the encoding."""
    return "\ufeff".encode() + as_csv(rows)


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, float) and value.is_integer():
        return int(value)  # a year or an id is not 1984.0
    if not isinstance(value, str):
        return value
    # A spreadsheet would run such a cell as a formula.
    is_formula = value.lstrip().startswith(_FORMULA_STARTS)
    return ("'" * is_formula + value)[:MAX_CELL]
