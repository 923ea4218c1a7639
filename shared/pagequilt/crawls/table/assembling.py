"""From each page's rows to one table."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from pagequilt.blobs.crawls import from_blob
from pagequilt.crawls.table.model import PageRows, Row
from pagequilt.crawls.table.namesakes import nth_key
from pagequilt.crawls.table.repeats import Showing, repeats_among


def pages_in(batches: Iterable[bytes]) -> list[PageRows]:
    pages = {page.number: page for blob in batches for page in from_blob(list[PageRows], blob)}
    return [pages[number] for number in sorted(pages)]


def rows_of(pages: Sequence[PageRows]) -> dict[str, Row]:
    return {key: row for key, row in rows_and_repeats(pages).items() if not row.is_repeat}


def rows_and_repeats(pages: Sequence[PageRows]) -> dict[str, Row]:
    """By key. What several pages show is one row, and rows that only share a name are several."""
    rows: dict[str, Row] = {}
    namesakes: Counter[str] = Counter()
    read: set[str] = set()
    repeats = repeats_among([_showing(page) for page in pages if _is_named_row(page)])
    shown_on: dict[tuple[str, str], str] = {}
    for page in pages:
        if page.is_duplicate or page.final_url in read:
            continue
        read.add(page.final_url)
        for row in page.rows:
            if row.key not in rows:
                rows[row.key] = replace(row, is_repeat=True) if page.final_url in repeats else row
            if row.link is None and shown_on.setdefault(_content(row), row.url) == row.url:
                namesakes[row.key] += 1
                if (nth := namesakes[row.key]) > 1:
                    key = nth_key(row.key, nth)
                    rows[key] = replace(row, key=key)
    return rows


def _is_named_row(page: PageRows) -> bool:
    is_own = len(page.rows) == 1 and page.rows[0].key in page.keys  # and not an item's
    return is_own and bool(page.subject) and not page.is_duplicate


def _showing(page: PageRows) -> Showing:
    return Showing(page.final_url, page.canonical, (page.subject, *page.rows[0].cells.items()))


def _content(row: Row) -> tuple[str, str]:
    return row.key, "\0".join(cell.text for cell in row.cells.values())
