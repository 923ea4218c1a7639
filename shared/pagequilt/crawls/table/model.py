"""What is stored of a crawl's table, and under which blob keys."""

from typing import Literal

from msgspec import Struct

from pagequilt.blobs.crawls import crawl_prefix

Value = bool | float | str | None
# A page is gone only if its site says so. Any other failure says nothing about its rows.
# What a rule kept the crawl from is skipped, and so is a sitemap that failed.
PageState = Literal["read", "gone", "failed", "skipped"]
ChangeKind = Literal["added", "removed", "changed", "discovered", "unconfirmed"]


class Cell(Struct, frozen=True, omit_defaults=True):
    text: str
    value: Value = None
    currency: str | None = None

    def says_the_same_as(self, other: "Cell") -> bool:
        return (self.value, self.currency) == (other.value, other.currency) and (
            self.value is not None or self.text == other.text
        )


class Row(Struct):
    key: str  # the same for the same page or item in every run
    url: str  # of the page that it was read on
    depth: int
    cells: dict[str, Cell]  # without the fields that were not found
    link: str | None = None  # an item's own
    missed_runs: int = 0  # how many runs in a row could not confirm it
    is_repeat: bool = False  # its page says what another does, so the table leaves it out
    also_on: tuple[str, ...] = ()  # a page of each other list with the item; set in comparing

    @property
    def urls(self) -> tuple[str, ...]:
        return self.url, *self.also_on


class PageRows(Struct):
    number: int
    url: str
    final_url: str
    state: PageState
    has_moved: bool = False  # for good
    is_duplicate: bool = False
    rows: list[Row] = []
    subject: str = ""  # its title and its main headings
    canonical: str = ""
    keys: list[str] = []  # of its address, and of where that led
    later_pages: list[str] = []  # the keys of the pages of its list that it links to


class Change(Struct):
    kind: ChangeKind
    row: Row
    before: dict[str, Cell | None] = {}  # the fields that changed


class Baseline(Struct):
    """A run that no limit cut. The rows since then are all known, but for what it missed."""

    unread: set[str]  # URLs
    open_lists: set[str]


class Comparison(Struct):
    changes: list[Change] = []
    baseline: Baseline | None = None


def picks_key(crawl_id: str) -> str:
    return f"{crawl_prefix(crawl_id)}picks"


def rows_prefix(crawl_id: str) -> str:
    return f"{crawl_prefix(crawl_id)}rows/"


def comparison_key(crawl_id: str) -> str:
    return f"{crawl_prefix(crawl_id)}comparison"
