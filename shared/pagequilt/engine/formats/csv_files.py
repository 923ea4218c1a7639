"""Tables with commas, semicolons, tabs or bars between their cells, as people save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from itertools import chain, islice

from pagequilt.engine.formats.data import Document, Rows, distinct
from pagequilt.engine.locales import DecimalMark, mark_used_in
from pagequilt.errors import InputError

_DELIMITERS = "\t;,|"  # of two that fit alike, the first: a comma may be a decimal mark
_SAMPLED_ROWS = 50
_SAMPLED_CHARACTERS = 30_000
_NAMED_DELIMITER = re.compile(r'"?sep=(.)"?[\r\n]+')  # Excel's own first line
_FIGURE = re.compile(r"\W{0,2}\d[\d.,:/ -]*\W?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-/.]\d\d?){0,2}|\d\d?[/.]\d\d?[/.]\d{2,4}")

csv.field_size_limit(2**31 - 1)  # the page's own limit is the only one


def read_csv(text: str) -> Document:
    if text.lstrip()[:15].lower().startswith(("<!doctype html", "<html")):
        raise InputError(
            "This should be CSV, but it is HTML. The site may have sent an error page."
        )
    text = text.replace("\0", "")  # padding that fixed-width exports leave
    named = _NAMED_DELIMITER.match(text)
    text = text[named.end() :] if named else text
    delimiter = named[1] if named else max(_DELIMITERS, key=lambda each: _fit(text, each))
    rows = _all_rows(text, delimiter)
    if not rows:
        raise InputError("This should be CSV, but it is empty.")
    first = [*map(_trimmed, rows[:_SAMPLED_ROWS])]
    start = _header_row(first)
    title = " ".join(filter(None, first[0])) if start else ""
    header = first[start] if _is_header(first[start]) else []
    body = rows[start + bool(header) :]
    width = len(header)
    for row in body:
        if len(row) > width:
            width = max(width, len(_trimmed(row)))
    names = distinct([*header, *[""] * (width - len(header))])
    return Document(Rows(names, body), title, _decimal_mark(body, delimiter))


def reads_as_csv(text: str) -> bool:
    """Whether what was sent as plain text is a table. In prose, a space follows a comma."""
    delimiter = max(_DELIMITERS, key=lambda each: _fit(text, each))
    rows = _sample(text, delimiter)
    rows = rows[_header_row(rows) :] if rows else []
    if len(rows) < 2 or len(rows[0]) < 2 or any(len(row) > len(rows[0]) for row in rows):
        return False
    is_even = sum(len(row) > 1 for row in rows) > 0.9 * len(rows)
    header = delimiter.join(rows[0])
    return is_even and header in text[:_SAMPLED_CHARACTERS].replace('"', "") and _is_header(rows[0])


def _rows(reader: Iterator[list[str]]) -> Iterator[list[str]]:
    """Without blank ones."""
    return (row for row in reader if row and (row[0].strip() or "".join(row).strip()))


def _trimmed(written: list[str]) -> list[str]:
    """Without space around its cells, and without blank cells at its end."""
    row = [*map(str.strip, written)]
    while row and not row[-1]:
        row.pop()
    return row


def _sample(text: str, delimiter: str) -> list[list[str]]:
    lines = StringIO(text[:_SAMPLED_CHARACTERS], newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return [*map(_trimmed, islice(_rows(reader), _SAMPLED_ROWS))]


def _all_rows(text: str, delimiter: str) -> list[list[str]]:
    # A quote that is never closed takes in every later line, and so this last one too.
    lines = chain(StringIO(text, newline=""), ["\0"])
    rows = [*_rows(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))]
    if (last := rows.pop()) != ["\0"]:
        opening = last[-1].strip().splitlines()[0][:40].rstrip("\0")
        raise InputError(f"The CSV is broken: the quote before {opening!r} is never closed.")
    return rows


def _fit(text: str, delimiter: str) -> tuple[float, bool]:
    """The share of rows that it splits, and whether it splits the commonest into as many."""
    widths = [len(row) for row in _sample(text, delimiter)] if delimiter in text else []
    split = Counter(width for width in widths if width > 1)
    if not split:
        return 0, False
    return round(split.total() / len(widths), 2), 2 * max(split.values()) > split.total()


def _header_row(rows: list[list[str]]) -> int:
    """The first that is about as full as the usual row. A title and notes may stand above it."""
    filled = [sum(map(bool, row)) for row in rows]
    usual = sorted(filled)[3 * len(filled) // 4]
    least = usual - (usual > 3)
    for at, row in enumerate(rows):
        # The corner of a table may have no name.
        if filled[at] >= least or (len(row) >= usual and filled[at] > usual / 2):
            return at
    return 0


def _is_header(row: list[str]) -> bool:
    """Columns may be named by years or days, but not by other figures."""
    figures = [cell for cell in row if _FIGURE.fullmatch(cell)]
    return not figures or (len(figures) > 1 and all(map(_YEAR.fullmatch, figures)))


def _decimal_mark(rows: list[list[str]], delimiter: str) -> DecimalMark | None:
    cells = chain.from_iterable(rows[: 10 * _SAMPLED_ROWS])
    seen = mark_used_in([cell.strip() for cell in cells if "," in cell or "." in cell])
    return seen or (None if delimiter == ";" else ".")
