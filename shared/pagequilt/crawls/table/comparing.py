"""What was added, removed and changed since the last run, and what this run could not tell."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from pagequilt.crawls.table.assembling import rows_and_repeats
from pagequilt.crawls.table.coverage import Coverage, Run, has_left
from pagequilt.crawls.table.model import Cell, Change, Comparison, PageRows, Row
from pagequilt.crawls.table.namesakes import rekeyed
from pagequilt.crawls.table.paging import list_of

MAX_MISSED_RUNS = 30  # after which a row is forgotten


def compare(last: Run, this: Run, *, each: bool) -> Comparison:
    before, now, visited = last.known_rows(), rows_and_repeats(this.pages), this.visited()
    if each:
        _note_other_lists(before, last.pages)
        _note_other_lists(now, this.pages)
        before = rekeyed(before, now)
    else:
        _follow_moves(before, now, visited)
    coverage = Coverage(last, this, each=each)
    changes = []
    for key, row in now.items():
        if row.is_repeat and before.get(key, row).is_repeat:
            continue
        if key not in before:
            is_new = all(map(coverage.rules_out, row.urls))
            changes.append(Change("added" if is_new else "discovered", row))
        elif differing := _differences(before[key], row):
            changes.append(Change("changed", row, differing))

    missing = [row for key, row in before.items() if key not in now and not row.is_repeat]
    if each:
        doubted = _lists_in_doubt(last, this, before, visited)
        removed = {row.key for row in missing if doubted.isdisjoint(map(list_of, row.urls))}
    else:
        removed = {row.key for row in missing if has_left(visited.get(row.url), row.url)}
    baseline = coverage.best_baseline()
    for row in missing:
        if row.key in removed:
            changes.append(Change("removed", row))
        elif row.missed_runs < MAX_MISSED_RUNS:
            changes.append(Change("unconfirmed", replace(row, missed_runs=row.missed_runs + 1)))
        else:
            baseline = None  # or the row would come back as added
    return Comparison(changes, baseline)


def _note_other_lists(rows: dict[str, Row], pages: Sequence[PageRows]) -> None:
    shown_on: dict[str, dict[str, str]] = defaultdict(dict)
    for page in pages:
        name = list_of(page.final_url)
        for row in () if page.is_duplicate else page.rows:
            shown_on[row.key].setdefault(name, row.url)
    for key, urls in shown_on.items():
        if len(urls) > 1 and key in rows:
            rows[key] = replace(rows[key], also_on=tuple(urls.values())[1:])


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


def _lists_in_doubt(
    last: Run, this: Run, before: dict[str, Row], visited: dict[str, PageRows]
) -> set[str]:
    """An item can move to any page of its list, so one page in doubt puts the list in doubt."""
    urls = {url for row in before.values() for url in row.urls}
    # A page that has only now failed may be any list's. One that always fails must not hide
    # removals for ever.
    if this.urls("failed") - last.urls("failed"):
        return set(map(list_of, urls))
    # A page that is empty twice, while others have items, is just empty.
    has_items = any(page.rows for page in this.pages)
    emptied = last.empty_urls() & this.empty_urls() if has_items else set()
    unsure = {
        url
        for url in urls - emptied
        if not (has_left(page := visited.get(url), url) or (page and page.rows))
    }
    return set(map(list_of, unsure)) | this.open_lists()


def _differences(before: Row, now: Row) -> dict[str, Cell | None]:
    differing = {}
    for name in before.cells | now.cells:
        old, new = before.cells.get(name), now.cells.get(name)
        if not (old and new and old.says_the_same_as(new)):
            differing[name] = old
    return differing
