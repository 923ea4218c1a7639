"""From each page's rows to one table."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from pagequilt.blobs.crawls import from_blob
from pagequilt.crawls.table.model import Change, Comparison, PageRows, Row


def pages_in(batches: Iterable[bytes]) -> list[PageRows]:
    pages = {page.number: page for blob in batches for page in from_blob(list[PageRows], blob)}
    return [pages[number] for number in sorted(pages)]


def changes_in(comparison: bytes | None) -> list[Change]:
    return from_blob(Comparison, comparison).changes if comparison else []


def rows_of(pages: Sequence[PageRows]) -> dict[str, Row]:
    """By key. What several pages show is one row, and rows that only share a name are several."""
    rows: dict[str, Row] = {}
    namesakes: Counter[str] = Counter()
    read: set[str] = set()
    shown_on: dict[tuple[str, str], str] = {}
    for page in pages:
        if page.is_duplicate or page.final_url in read:
            continue
        read.add(page.final_url)
        for row in page.rows:
            if row.key not in rows:
                rows[row.key] = row
            if row.link is None and shown_on.setdefault(_content(row), row.url) == row.url:
                namesakes[row.key] += 1
                if (nth := namesakes[row.key]) > 1:
                    rows[f"{row.key} {nth}"] = replace(row, key=f"{row.key} {nth}")
    return rows


def _content(row: Row) -> tuple[str, str]:
    return row.key, "\0".join(cell.text for cell in row.cells.values())
