"""What a run saw all of. Only there is a row that it lacks known not to have been on the site."""

from collections.abc import Sequence
from typing import NamedTuple

from pagequilt.crawls.table.assembling import rows_and_repeats
from pagequilt.crawls.table.model import Baseline, Change, PageRows, Row
from pagequilt.crawls.table.paging import is_later_page, list_of


class Run(NamedTuple):
    pages: Sequence[PageRows]
    changes: Sequence[Change] = ()
    baseline: Baseline | None = None  # of a run before it
    is_cut: bool = False  # by a limit or a trap

    def known_rows(self) -> dict[str, Row]:
        """Its table, and the earlier rows that it could neither confirm nor rule out."""
        return {row.key: row for row in self.unconfirmed()} | rows_and_repeats(self.pages)

    def unconfirmed(self) -> list[Row]:
        return [each.row for each in self.changes if each.kind == "unconfirmed"]

    def visited(self) -> dict[str, PageRows]:
        return {page.url: page for page in self.pages} | {
            page.final_url: page for page in self.pages if page.state == "read"
        }

    def urls(self, *states: str) -> set[str]:
        return {page.url for page in self.pages if page.state in states}

    def empty_urls(self) -> set[str]:
        return {page.url for page in self.pages if page.state == "read" and not page.rows}

    def open_lists(self) -> set[str]:
        """The lists that it did not read from end to end."""
        tried = {key for page in self.pages for key in page.keys}
        further = {page.final_url for page in self.pages if not tried.issuperset(page.later_pages)}
        lists = set(map(list_of, further | self.urls("failed")))
        if self.is_cut:  # it may have come upon a list in the middle
            shown = [page for page in self.pages if page.rows]
            begun = {list_of(page.final_url) for page in shown if _begins_a_list(page)}
            lists |= {list_of(page.final_url) for page in shown} - begun
        return lists


def has_left(page: PageRows | None, url: str) -> bool:
    """A page that answers without its fields may be a maintenance notice, or a redesign."""
    if page and page.state == "read":
        return page.has_moved and page.final_url != url
    return page is not None and page.state == "gone"


def _begins_a_list(page: PageRows) -> bool:
    return page.number == 1 or not is_later_page(page.final_url, list_of(page.final_url))


def _has_a_broken_index(run: Run) -> bool:
    """Whether a page failed in a list that only links to rows. Links move between its pages."""
    return not set(map(list_of, run.urls("failed"))).isdisjoint(map(list_of, run.empty_urls()))


class Coverage:
    """What the runs so far have ruled out, for the rows that this one sees for the first time."""

    def __init__(self, last: Run, this: Run, *, each: bool) -> None:
        self._each = each
        self._visited = last.visited()
        open_lists = set()
        if each:
            open_lists = last.open_lists() | {list_of(row.url) for row in last.unconfirmed()}
        own = Baseline(last.urls("failed", "skipped"), open_lists)
        is_partial = last.is_cut or (not each and _has_a_broken_index(last))
        read = {url for url, page in this.visited().items() if page.state == "read"}
        # A page that is read at last may lead to any old row. One that never answers must not
        # hide additions for ever.
        self._baselines = [
            baseline
            for baseline in (None if is_partial else own, last.baseline)
            if baseline and baseline.unread.isdisjoint(read)
        ]
        self._whole_pages: set[str] = set()
        if each and not any(page.rows and page.url in own.unread for page in this.pages):
            listing = (page.final_url for page in last.pages if page.rows)
            self._whole_pages = {url for url in listing if list_of(url) not in open_lists}

    def best_baseline(self) -> Baseline | None:
        return min(
            self._baselines, key=lambda each: len(each.unread) + len(each.open_lists), default=None
        )

    def rules_out(self, url: str) -> bool:
        """Whether a row that is new on this page is known not to have been there before."""
        if self._each:
            return url in self._whole_pages or any(
                list_of(url) not in baseline.open_lists for baseline in self._baselines
            )
        page = self._visited.get(url)
        if page and page.state in ("read", "gone"):
            return has_left(page, url)
        return bool(self._baselines)
