"""What was added, removed and changed since the last run, and what this run could not tell."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pagequilt.crawls.table.assembling import rows_of
from pagequilt.crawls.table.model import Cell, Change, PageRows, Row

_PAGE_NUMBER = re.compile(r"(?:page|index)?[-_/]?\d*(?:\.html?|/)?$")
MAX_MISSED_RUNS = 30  # after which a row is forgotten, and would come back as added


class Run(NamedTuple):
    pages: Sequence[PageRows]
    changes: Sequence[Change] = ()

    def known_rows(self) -> dict[str, Row]:
        """Its table, and the earlier rows that it could neither confirm nor rule out."""
        doubted = {each.row.key: each.row for each in self.changes if each.kind == "unconfirmed"}
        return doubted | rows_of(self.pages)


def compare(last: Run, pages: Sequence[PageRows], *, each: bool) -> list[Change]:
    before, now = last.known_rows(), rows_of(pages)
    visited = {page.url: page for page in pages} | {
        page.final_url: page for page in pages if page.state == "read"
    }
    if not each:
        _follow_moves(before, now, visited)
    changes = []
    for key, row in now.items():
        if key not in before:
            changes.append(Change("added", row))
        elif differing := _differences(before[key], row):
            changes.append(Change("changed", row, differing))

    # An item can move to any page of its list, so one page in doubt leaves all items in doubt.
    is_whole = not each or _is_whole(last, before, pages, visited)
    for key, row in before.items():
        if key in now:
            continue
        page = visited.get(row.url)
        if is_whole and (_has_left(page, row) or each):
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


def _has_left(page: PageRows | None, row: Row) -> bool:
    """A page that answers without its fields may be a maintenance notice, or a redesign."""
    return page is not None and (
        page.state == "gone" or (page.has_moved and page.final_url != row.url)
    )


def _is_whole(
    last: Run, before: dict[str, Row], pages: Sequence[PageRows], visited: dict[str, PageRows]
) -> bool:
    failed_before = {page.url for page in last.pages if page.state == "failed"}
    lists = {_shape_of(row.url) for row in before.values()}
    # A page that always fails, and is unlike the list's pages, must not hide removals for ever.
    for url in (page.url for page in pages if page.state == "failed"):
        if url not in failed_before or _shape_of(url) in lists:
            return False
    return all(
        _has_left(page := visited.get(row.url), row) or (page and page.rows)
        for row in before.values()
    )


def _shape_of(url: str) -> str:
    return _PAGE_NUMBER.sub("", url.partition("?")[0]).rstrip("/")


def _differences(before: Row, now: Row) -> dict[str, Cell | None]:
    differing = {}
    for name in before.cells | now.cells:
        old, new = before.cells.get(name), now.cells.get(name)
        if not (old and new and old.says_the_same_as(new)):
            differing[name] = old
    return differing
