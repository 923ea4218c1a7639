"""Crawls. The composer writes what the user wants; the crawler writes everything else."""

from base64 import b64decode
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from pagequilt.records.announced import Announced
from pagequilt.records.crawl_facts import Comparison, Facts, VisitKind
from pagequilt.store import Record

Mode = Literal["static", "rendered", "both"]
Strategy = Literal["breadth-first", "depth-first", "best-first"]
Scope = Literal["folder", "site", "subdomains", "any"]
Command = Literal["run", "pause", "cancel"]
State = Literal["running", "paused", "finished", "cancelled", "failed"]

ENDED = ("finished", "cancelled", "failed")

MAX_FIELDS = 50
PRODUCT_COLUMNS = ("name", "price", "in_stock")

FieldName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=64)]
RepeatSeconds = Annotated[
    int, Field(ge=600, le=366 * 86_400, description="From the start of one run to the next.")
]
_Selector = Annotated[str, StringConstraints(min_length=1, max_length=8000)]
_Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
_Phrases = Annotated[tuple[_Phrase, ...], Field(max_length=100)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Plan(_Part):
    """What to crawl, and how."""

    url: str
    mode: Mode | None = Field(
        default=None, description="By default `both`, or `static` where there is no browser."
    )
    max_pages: int = Field(default=1000, ge=1, le=10_000_000)
    max_depth: int | None = Field(
        default=None, ge=0, le=1_000_000, description="In links from the first page, which is at 0."
    )
    strategy: Strategy | None = Field(
        default=None, description="By default `best-first` with keywords, else `breadth-first`."
    )
    keywords: _Phrases = ()
    language: str = Field(
        default="english", max_length=20, description="Of the keywords: for stems and stop words."
    )
    scope: Scope = "site"
    include: _Phrases = Field(default=(), description="Follow only URLs that match one of these.")
    exclude: _Phrases = Field(default=(), description="Follow no URL that matches one of these.")
    sitemaps: bool = Field(default=True, description="When the links run out, read the sitemaps.")
    hidden_links: bool = Field(default=True, description="Follow links that a visitor cannot see.")
    images: bool = Field(default=False, description="Fetch the images too, for offline reading.")
    meta_robots: bool = Field(default=True, description="Obey noindex, noarchive and nofollow.")
    check_links: bool = Field(
        default=False, description="Check all that the pages refer to, for the report."
    )
    check_outside: bool = Field(default=False, description="Also what is outside the scope.")
    like: str | None = Field(default=None, description="The page on which `fields` are picked.")
    fields: dict[FieldName, _Selector] = Field(
        default_factory=dict,
        max_length=MAX_FIELDS,
        description="A CSS selector for each name. It is used once, on the `like` page.",
    )
    each: bool | None = Field(
        default=None, description="A row for each item of the fields' list. Inferred by default."
    )
    products: bool = Field(default=False, description="Take name, price and stock, with no pick.")

    @property
    def takes_fields(self) -> bool:
        return self.products or bool(self.fields)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*(PRODUCT_COLUMNS if self.products else ()), *self.fields]))

    @model_validator(mode="after")
    def _best_first_has_keywords(self) -> Self:
        if self.strategy == "best-first" and not self.keywords:
            raise ValueError("A best-first crawl needs keywords.")
        return self


class Crawl(Announced):
    """One user's request to crawl a site. Deleting it removes all that the crawl stored."""

    collection = "crawls"
    indexes = (("owner_id",), ("unannounced",))

    owner_id: str
    plan: Plan
    wish: Command = "run"
    created_at: float
    picks: str = ""  # encoded; without them, the plan's fields are learnt from its example page
    series_id: str = ""  # if it repeats an earlier crawl
    previous_id: str = ""  # the run whose table it is compared with

    @property
    def series(self) -> str:
        return self.series_id or self.id


class CrawlSchedule(Record):
    """When a crawl is run again. Its id is that of the series, and it outlives the runs."""

    collection = "crawl_schedules"
    indexes = (("owner_id",), ("due_at",))

    owner_id: str
    plan: Plan
    picks: str = ""
    seconds: int
    due_at: float
    starting_id: str = ""  # of the run that a replica is starting
    imported_as: str = ""

    @property
    def series(self) -> str:
        return self.id


class Visit(_Part):
    """A URL to fetch, and how the crawl came to it."""

    url: str
    key: str  # names its entry in the frontier
    kind: VisitKind = "page"
    number: int = 0  # given when it leaves the frontier
    depth: int = 0
    parent: str | None = None
    link_text: str = ""
    via: str = "link"  # or start, script, frame, refresh, sitemap, earlier
    sameness: int = 0  # how many pages in a row, on the way here, showed only new numbers
    failures: int = 0


class Batch(_Part):
    """Visits that have left the frontier and are not yet recorded."""

    number: int
    visits: tuple[Visit, ...]
    due: float = 0.0  # when to ask the fetcher, or to ask again
    sent_at: float = 0.0


class Skipped(_Part):
    count: int = 0
    examples: tuple[str, ...] = ()


class ChangeCounts(_Part):
    """Rows, against the last run that finished."""

    added: int = 0
    removed: int = 0
    changed: int = 0
    discovered: int = Field(
        default=0, description="New to the table, but earlier runs may only have missed them."
    )
    unconfirmed: int = Field(
        default=0, description="Their page failed, was not reached, or had none of the fields."
    )


class CrawlProgress(Record):
    """How far a crawl is. Its id is the crawl's, and each step commits by writing it."""

    collection = "crawl_progress"
    indexes = (("state",),)

    state: State = "running"
    mode: Mode
    notice: str = ""  # why it ended, waits or failed
    caveat: str = ""  # how the whole crawl differs from what was planned
    started_at: float
    ended_at: float | None = None

    pages: int = 0
    failed: int = 0  # of those pages, how many gave an error or a status from 400
    duplicates: int = 0
    queued: int = 0
    stored_bytes: int = 0
    skipped: dict[str, Skipped] = Field(default_factory=dict)  # by reason
    traps: dict[str, Skipped] = Field(default_factory=dict)  # by kind

    batches: tuple[Batch, ...] = ()
    last_batch: int = 0
    last_visit: int = 0
    batch_size: int = 1
    landing_url: str = ""  # where the first page led, which is in scope too
    session_parameters: tuple[str, ...] = ()
    sitemaps: int = 0  # how many have been asked for
    depth_limited: bool = False
    surveyed: int = 0  # the last page whose references have been queued for checking
    checks: int = 0  # how many have been queued
    checked: int = 0

    each: bool = False  # its rows are items of lists
    rows: int = 0  # with those that several pages show
    has_revisited: bool = False  # the pages of the last run
    changes: ChangeCounts | None = None

    @property
    def settled(self) -> int:
        """The number up to which every visit has been recorded."""
        pending = (visit.number for batch in self.batches for visit in batch.visits)
        return min(pending, default=self.last_visit + 1) - 1


class FrontierEntry(Record):
    """A URL that the crawl knows. One that is not queued is kept so as not to be queued again."""

    collection = "crawl_frontier"
    indexes = (("crawl_id", "rank"), ("crawl_id",))

    crawl_id: str
    found_in: int  # the batch that found it, so that a repeated step recognises its own entries
    rank: float | None = None  # lowest first; None when it is not queued
    visit: Visit | None = None


class Fingerprint(Record):
    """The first page of a crawl to show some content."""

    collection = "crawl_fingerprints"
    indexes = (("crawl_id",),)

    crawl_id: str
    url: str


class CrawledPage(Record):
    """One visited URL. Its text and links are in a blob: see `pagequilt.blobs.crawls`."""

    collection = "crawl_pages"
    indexes = (("crawl_id", "number"),)

    crawl_id: str
    number: int  # in order of visit; URLs that robots.txt refused leave gaps
    url: str
    depth: int
    parent: str | None
    link_text: str
    via: str
    fetched_at: float
    static: Facts | None = None
    rendered: Facts | None = None
    comparison: Comparison | None = None
    error: str | None = None
    duplicate_of: str | None = None
    withheld: str | None = None  # the robots directive that keeps its content from being stored
    score: float | None = None  # against the keywords

    @property
    def facts(self) -> Facts:
        """The nearest there is to what a visitor sees."""
        return self.rendered or self.static or Facts(final_url=self.url)

    @property
    def has_failed(self) -> bool:
        return bool(self.error) or (self.facts.status or 0) >= 400


class LinkCheck(Record):
    """What came of an address that is not among a crawl's pages."""

    collection = "crawl_checks"
    indexes = (("crawl_id",),)

    crawl_id: str
    key: str
    url: str
    status: int | None = None
    media_type: str = ""
    error_code: str = ""
    error: str = ""
    anchors: str | None = None  # in Base64

    @property
    def packed_anchors(self) -> bytes | None:
        return None if self.anchors is None else b64decode(self.anchors)


def page_id(crawl_id: str, number: int) -> str:
    return f"{crawl_id}-{number}"


def check_id(crawl_id: str, key: str) -> str:
    return f"{crawl_id}-{key}"
