"""What was added, removed and changed since the last run, and what this run could not tell."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pagequilt.crawls.table.assembling import rows_and_repeats
from pagequilt.crawls.table.model import Cell, Change, PageRows, Row
from pagequilt.crawls.table.namesakes import rekeyed
from pagequilt.crawls.table.paging import list_of

MAX_MISSED_RUNS = 30  # after which a row is forgotten, and would come back as added


class Run(NamedTuple):
    pages: Sequence[PageRows]
    changes: Sequence[Change] = ()

    def known_rows(self) -> dict[str, Row]:
        """Its table, and the earlier rows that it could neither confirm nor rule out."""
        doubted = {each.row.key: each.row for each in self.changes if each.kind == "unconfirmed"}
        return doubted | rows_and_repeats(self.pages)


def compare(last: Run, pages: Sequence[PageRows], *, each: bool) -> list[Change]:
    before, now = last.known_rows(), rows_and_repeats(pages)
    visited = {page.url: page for page in pages} | {
        page.final_url: page for page in pages if page.state == "read"
    }
    if each:
        before = rekeyed(before, now)
    else:
        _follow_moves(before, now, visited)
    changes = []
    for key, row in now.items():
        if row.is_repeat and before.get(key, row).is_repeat:
            continue
        if key not in before:
            changes.append(Change("added", row))
        elif differing := _differences(before[key], row):
            changes.append(Change("changed", row, differing))

    missing = [row for key, row in before.items() if key not in now and not row.is_repeat]
    if each:
        doubted = _lists_in_doubt(last, before, pages, visited)
        removed = {row.key for row in missing if list_of(row.url) not in doubted}
    else:
        removed = {row.key for row in missing if _has_left(visited.get(row.url), row.url)}
    for row in missing:
        if row.key in removed:
            changes.append(Change("removed", row))
        elif row.missed_runs < MAX_MISSED_RUNS:
            changes.append(Change("unconfirmed", replace(row, missed_runs=row.missed_runs + 1)))
    return changes


def _follow_moves(
    before: dict[str, Row], now: dict[str, Row], visited: dict[str, PageRows]
) -> None:
    """A page that has moved to a new address is still the same row."""
    for key, row in list(before.items()):
        page = visited.get(row.url)
        if key not in now and page and page.has_moved and page.rows:
            before.setdefault(page.rows[0].key, row)
            if before[page.rows[0].key] is row:
                del before[key]


def _has_left(page: PageRows | None, url: str) -> bool:
    """A page that answers without its fields may be a maintenance notice, or a redesign."""
    return page is not None and (page.state == "gone" or (page.has_moved and page.final_url != url))


def _lists_in_doubt(
    last: Run, before: dict[str, Row], pages: Sequence[PageRows], visited: dict[str, PageRows]
) -> set[str]:
    """An item can move to any page of its list, so one page in doubt puts the list in doubt."""
    urls = {row.url for row in before.values()}
    failed = {page.url for page in pages if page.state == "failed"}
    # A page that has only now failed may be any list's. One that always fails must not hide
    # removals for ever.
    if failed - {page.url for page in last.pages if page.state == "failed"}:
        return set(map(list_of, urls))
    # A page that is empty twice, while others have items, is just empty.
    emptied = _empty(last.pages) & _empty(pages) if any(page.rows for page in pages) else set()
    unsure = {
        url
        for url in urls - emptied
        if not (_has_left(page := visited.get(url), url) or (page and page.rows))
    }
    return set(map(list_of, unsure | failed | _leading_further(pages)))


def _empty(pages: Sequence[PageRows]) -> set[str]:
    return {page.url for page in pages if page.state == "read" and not page.rows}


def _leading_further(pages: Sequence[PageRows]) -> set[str]:
    """Those whose list goes on where a limit or a rule kept the crawl from following."""
    tried = {key for page in pages for key in page.keys}
    return {page.final_url for page in pages if not tried.issuperset(page.later_pages)}


def _differences(before: Row, now: Row) -> dict[str, Cell | None]:
    differing = {}
    for name in before.cells | now.cells:
        old, new = before.cells.get(name), now.cells.get(name)
        if not (old and new and old.says_the_same_as(new)):
            differing[name] = old
    return differing
