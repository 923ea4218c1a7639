"""What is fetched, and what came back. Written by the fetcher."""

from typing import Literal

from pydantic import BaseModel, Field

from pagequilt.settings.fetching import Lane
from pagequilt.store import Record

# Why render=auto chose plain HTTP without trying the browser.
Untried = Literal["no_scripts", "no_browser"]


UNREADABLE = "unreadable"  # the code of a problem with reading a snapshot that did arrive


class Problem(BaseModel, frozen=True):
    code: str
    message: str


class Snapshot(Record):
    """One fetched version of a page. The latest lives in its target until the next replaces it."""

    collection = "snapshots"
    indexes = (("target_id", "number"),)

    target_id: str
    number: int
    check: int  # the target's count of checks when it arrived
    fetched_at: float
    url: str  # after redirects
    content_type: str
    rendered: bool = False
    is_html: bool = True
    digest: str
    size: int
    blob: str  # the key of the packed body
    # The key of the bundle of its stylesheets. Empty if it needs none; None if format 1 stored it.
    sheets: str | None = None
    gone: Problem | None = None  # the page is no more, and the body is the last that it had


def snapshot_id(target_id: str, number: int) -> str:
    return f"{target_id}-{number}"


class KnownSheets(BaseModel, frozen=True):
    """The stylesheets of a target's latest snapshot, and when to ask for them again."""

    mentions: str = ""  # a digest of the markup that names them
    assets: dict[str, str | None] = Field(default_factory=dict)  # by URL; None if it was not had
    stand_ins: list[str] = Field(default_factory=list)  # as in the bundle
    bundle: str = ""  # its key
    vouched_until: float | None = None  # as in a mirror; None if no sheet is linked
    fresh_until: float | None = None


class Target(Record):
    """The fetches of one source, for as long as its URL, render mode and secrets stay the same."""

    collection = "targets"
    indexes = (("due",), ("share_key", "shared_at"))

    # Copied from the source at each check, so that a request can say whom it is for.
    owner_id: str = ""
    site: str = ""

    lane: Lane = "http"
    due: float | None = None  # when it is next checked; None while nobody follows it
    interval: float = 0.0
    min_interval: float = 0.0

    started: int = 0  # the number of the last attempt that took the lease
    finished: int = 0  # and of the last that recorded its outcome
    leased_until: float = 0.0
    asked_after: int = -1  # the scheduler has asked for an attempt later than this
    wanted_after: int = -1  # a user asked for a check that starts after this attempt

    checks: int = 0
    checked_at: float | None = None
    succeeded_at: float | None = None
    failures: int = 0  # in a row
    problem: Problem | None = None
    etag: str | None = None
    last_modified: str | None = None
    downloaded_at: float = 0.0  # when the page last came whole, and not as "not modified"
    validators_lie: bool = False  # the page has changed under the same ones
    gone_checks: int = 0  # answers of 404 or 410 in a row

    # Set while the latest snapshot is what a scheduled fetch that began then gave. Other targets
    # with the same key may use it in place of a fetch of their own.
    share_key: str = ""
    shared_at: float | None = None

    snapshots: int = 0
    latest: Snapshot | None = None
    sheets: KnownSheets | None = None
    changed_in: int = 0  # the last snapshot known to have changed a followed block

    # For render=auto: whether plain HTTP lacks what a visitor sees, and when that was compared.
    needs_browser: bool = False
    compared_at: float | None = None
    untried: Untried | None = None
    trial_problem: Problem | None = None  # why the last comparison failed
    scripts: str = ""  # a digest of the page's scripts at that comparison
    # Trial renders in a row that changed scripts caused, and that found plain HTTP to be enough.
    idle_trials: int = 0

    had_outage: bool = False  # the last render was taken although a request for data had failed
