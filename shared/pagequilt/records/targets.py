"""What is fetched, and what came back. Written by the fetcher."""

from typing import Literal

from pydantic import BaseModel

from pagequilt.records.announced import Announced
from pagequilt.settings.fetching import Lane
from pagequilt.store import Record

# Why a comparison with the browser was made without one.
Untried = Literal["no_scripts", "no_browser"]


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
    digest: str
    size: int
    blob: str  # the key of the packed body


def snapshot_id(target_id: str, number: int) -> str:
    return f"{target_id}-{number}"


class Target(Announced):
    """One schedule of fetches, shared by all sources with the same URL and no secrets."""

    collection = "targets"
    indexes = (("due",), ("unannounced",))

    lane: Lane = "http"
    due: float | None = None  # when the scheduler next looks at it; None while nobody follows it
    interval: float = 0.0
    abandoned: bool = False  # retention found no source on it, and deletes it at its next pass

    started: int = 0  # the number of the last attempt that took the lease
    finished: int = 0  # and of the last that recorded its outcome
    leased_until: float = 0.0
    asked_after: int = -1  # the scheduler has asked for an attempt later than this
    wanted_after: int = -1  # a request still waits for an attempt later than this

    checks: int = 0
    checked_at: float | None = None
    succeeded_at: float | None = None
    failures: int = 0  # in a row
    problem: Problem | None = None
    etag: str | None = None
    last_modified: str | None = None

    snapshots: int = 0
    latest: Snapshot | None = None
    changed_in: int = 0  # the last snapshot known to have changed a followed block

    # For render=auto: whether plain HTTP lacks what a visitor sees, and when that was compared.
    needs_browser: bool = False
    compared_at: float | None = None
    untried: Untried | None = None
    scripts: str = ""  # a digest of the page's scripts at that comparison
    idle_trials: int = 0  # comparisons in a row that other scripts caused, and plain HTTP won

    had_outage: bool = False  # the last render was taken although a request for data had failed
