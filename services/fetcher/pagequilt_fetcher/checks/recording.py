"""What a check asks for, and what its answer makes of the target. Pure."""

import random
from dataclasses import dataclass

from pagequilt.durations import DAY, HOUR
from pagequilt.errors import FetchError
from pagequilt.ids import digest
from pagequilt.records.sources import Source
from pagequilt.records.targets import KnownSheets, Problem, Snapshot, Target, snapshot_id
from pagequilt.settings.fetching import FetchSettings
from pagequilt.web.urls import origin_of
from pagequilt_fetcher.answers import Loaded, PageGoneError
from pagequilt_fetcher.checks import intervals
from pagequilt_fetcher.loading import LoadOptions
from pagequilt_fetcher.polite import Validators

COMPARE_EVERY_SECONDS = DAY  # how long render=auto trusts its last comparison
COMPARE_RETRY_SECONDS = HOUR
MOST_IDLE_TRIALS = 3  # past this, the page's scripts differ in every answer and tell nothing
MOST_OUTAGES = 3  # failed checks, after which a page is taken with whatever data it gets
GONE_AFTER_CHECKS = 3  # of 404 or 410 in a row; fewer may be a slip in the site's deployment
# Some sites answer "not modified" whatever has changed, so that is believed only for so long.
DOWNLOAD_EVERY_SECONDS = 12 * HOUR


@dataclass
class Attempt:
    began: float  # when the site was asked
    page: Loaded | None = None  # None if it is not modified
    sheets: KnownSheets | None = None
    error: FetchError | None = None
    is_borrowed: bool = False


def is_requested(target: Target) -> bool:
    """Whether a user's request still waits for its check."""
    return target.wanted_after >= target.finished


def share_key_of(source: Source, target: Target) -> str:
    """The same for targets that would get the same answer. Empty for one that must not share."""
    if source.is_private or source.steps:
        return ""
    return digest(f"{source.render} {source.proxy_id} {target.needs_browser} {source.url}".encode())


def options_for(source: Source, target: Target, now: float) -> LoadOptions:
    trusted = target.compared_at is not None and now - target.compared_at < COMPARE_EVERY_SECONDS
    if target.trial_problem and target.trial_problem.code == "no_browser":
        trusted = False  # it costs little to see whether the browser starts now
    last = target.latest
    may_ask_if_modified = (
        (target.etag or target.last_modified)
        and not (is_requested(target) or target.validators_lie or target.gone_checks)
        and now + target.interval < target.downloaded_at + DOWNLOAD_EVERY_SECONDS
    )
    return LoadOptions(
        url=source.url,
        render=source.render_mode,
        lane=target.lane,
        validators=(
            Validators(last.url, target.etag, target.last_modified)
            if last and may_ask_if_modified
            else None
        ),
        needs_browser=target.needs_browser if trusted else None,
        was_rendered=target.needs_browser,
        was_html=last is None or last.is_html,
        has_steps=bool(source.steps),
        untried=target.untried,
        scripts=target.scripts if target.idle_trials < MOST_IDLE_TRIALS else "",
        last_digest=last.digest if last else "",
        needs_its_data=bool(
            last and last.rendered and not target.had_outage and target.failures < MOST_OUTAGES
        ),
    )


def is_same_page(last: Snapshot | None, page: Loaded | None) -> bool:
    if last is None or page is None:
        return page is None
    return (last.digest, last.content_type, last.url) == (page.digest, page.content_type, page.url)


def next_snapshot(
    target: Target, attempt: Attempt, now: float, *, even_if_same: bool = False
) -> Snapshot | None:
    """None if the attempt gives nothing new to read."""
    last, page, number = target.latest, attempt.page, target.snapshots + 1
    place = {
        "id": snapshot_id(target.id, number),
        "target_id": target.id,
        "number": number,
        "check": target.checks + 1,
        "fetched_at": now,
    }
    if attempt.error:
        is_gone = _gone_checks(target, attempt) >= GONE_AFTER_CHECKS
        if not (is_gone and last and not last.gone):
            return None
        reason = f"The page is gone. {attempt.error.message}"
        return last.but(**place, gone=Problem(code=attempt.error.code, message=reason))
    sheets = attempt.sheets.bundle if attempt.sheets else ""
    if page and not is_same_page(last, page):
        return Snapshot(
            **place,
            url=page.url,
            content_type=page.content_type,
            rendered=page.rendered,
            is_html=page.is_html,
            digest=page.digest,
            size=len(page.body),
            # Named by the attempt, so a replica that lost its lease overwrites nothing.
            blob=f"snapshot/{target.id}/{target.started}",
            sheets=sheets,
        )
    if last and (last.sheets != sheets or last.gone or even_if_same):
        return last.but(**place, sheets=sheets, gone=None)
    return None


def recorded(
    target: Target,
    source: Source,
    attempt: Attempt,
    snapshot: Snapshot | None,
    settings: FetchSettings,
    now: float,
) -> Target:
    bounds, error = intervals.bounds_for(source, settings), attempt.error
    may_share = bool(share_key_of(source, target))
    is_shared = may_share and not (error or attempt.is_borrowed or is_requested(target))
    if error:
        problem = Problem(code=error.code, message=error.message)
        target = target.but(failures=target.failures + 1, problem=problem)
        due = now + intervals.wait_after_failure(target.failures, bounds)
    else:
        waited = now - (target.succeeded_at or now)
        interval = intervals.after_check(target.interval, waited, bounds)
        target = _knowing(target, attempt.page, now) if attempt.page else target
        target = target.but(
            failures=0, problem=None, succeeded_at=now, interval=interval, sheets=attempt.sheets
        )
        # A borrowed page is already some time old. Counting from then also puts the two in step.
        start = attempt.began if attempt.is_borrowed else now
        due = start + intervals.wait_after_success(interval, bounds, random.random())
    if snapshot:
        target = target.but(latest=snapshot, snapshots=snapshot.number)
    target = target.but(
        owner_id=source.owner_id,
        site=origin_of(source.url),
        finished=target.started,
        checks=target.checks + 1,
        checked_at=now,
        gone_checks=_gone_checks(target, attempt),
        min_interval=bounds.least,
        lane="render" if source.render_mode == "always" or target.needs_browser else "http",
        due=None if source.paused else due,
        share_key=share_key_of(source, target),
        shared_at=attempt.began if is_shared else None,
    )
    return target.but(due=now) if is_requested(target) else target


def resting(target: Target) -> Target:
    """Off the schedule, since its source is paused."""
    if is_requested(target):
        return target.but(due=0.0)  # it was resumed meanwhile
    return target.but(finished=target.started, due=None)


def _gone_checks(target: Target, attempt: Attempt) -> int:
    return target.gone_checks + 1 if isinstance(attempt.error, PageGoneError) else 0


def _knowing(target: Target, page: Loaded, now: float) -> Target:
    validators = (page.etag, page.last_modified)
    have_stayed = any(validators) and validators == (target.etag, target.last_modified)
    has_changed = target.latest is not None and target.latest.digest != page.digest
    target = target.but(
        etag=page.etag,
        last_modified=page.last_modified,
        downloaded_at=now,
        validators_lie=target.validators_lie or (have_stayed and has_changed),
        had_outage=page.had_outage,
    )
    if page.compared:
        is_idle = bool(page.scripts) and target.scripts not in ("", page.scripts)
        return target.but(
            needs_browser=page.rendered,
            compared_at=now,
            untried=page.untried,
            trial_problem=None,
            scripts=page.scripts,
            idle_trials=target.idle_trials + 1 if is_idle else 0,
        )
    if page.trial_problem:
        retry = now - COMPARE_EVERY_SECONDS + COMPARE_RETRY_SECONDS
        return target.but(
            compared_at=retry, untried=None, scripts="", trial_problem=page.trial_problem
        )
    return target
