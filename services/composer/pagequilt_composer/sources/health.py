"""Whether a source's silence means that nothing has changed, and if not, why. Pure."""

from datetime import UTC, datetime
from typing import Literal, NamedTuple

from pagequilt.records.targets import UNREADABLE, Problem, Target
from pagequilt_composer.sources.status import Status

SourceState = Literal["pending", "ok", "failing", "blocked", "paused"]

# Work is overdue once it is two intervals late, within these bounds.
LEAST_GRACE_SECONDS = 60.0
MOST_GRACE_SECONDS = 900.0
MOST_UNREAD_SNAPSHOTS = 10
_LATEST_JITTER = 1.1  # a check is planned up to a tenth of its interval late

# These problems make a source `blocked`, since somebody must act. Others make it `failing`.
_REFUSALS = frozenset(
    {"address_refused", "blocklisted", "robots", "secrets_lost"}
    | {"sign_in_refused", "sign_in_elsewhere", "sign_in_wall", "bot_check"}
)
NEEDS_SECRETS = Problem(
    code="needs_secrets",
    message="It was imported without its cookies, headers, sign-in or secret steps. "
    "Enter them to resume it.",
)


class Health(NamedTuple):
    state: SourceState
    problem: Problem | None = None


def health_of(status: Status, now: float) -> Health:
    target, problem = status.target, status.problem
    if status.source.paused:
        return Health("paused", NEEDS_SECRETS if status.source.awaits_secrets else problem)
    if target and target.problem:
        return Health("blocked" if target.problem.code in _REFUSALS else "failing", problem)
    if problem:
        return Health("failing" if problem.code == UNREADABLE else "blocked", problem)
    if reason := _why_unchecked(status, now) or _why_unread(status, now):
        return Health("failing", Problem(code="overdue", message=reason))
    if not status.snapshot:
        return Health("pending")
    if target and target.trial_problem and target.trial_problem.code == "no_browser":
        return Health("failing", Problem(code="no_browser", message=notice_of(status)))
    return Health("ok")


def attention_of(status: Status, health: Health) -> Problem | None:
    """Why its user will not hear of changes, unless they chose that by pausing it."""
    if health.state == "paused":
        return NEEDS_SECRETS if status.source.awaits_secrets else None
    if health.problem or health.state == "pending":
        return health.problem
    if status.source.unpicked:
        return Problem(code="unpicked", message=status.source.unpicked)
    states = list(status.track.components.values()) if status.track else []
    if not states:
        return Problem(code="no_blocks", message="No block is followed, so no change is noticed.")
    if missing := [state.title for state in states if state.state == "missing"]:
        what = f"“{missing[0]}”" if missing[0] else "A block"
        what = f"{what} is" if len(missing) == 1 else f"{len(missing)} blocks are"
        return Problem(code="missing", message=f"{what} not found on the page.")
    return None


def notice_of(status: Status) -> str:
    """Why `render=auto` could not find out whether the page needs a browser."""
    target = status.target
    if target and target.trial_problem:
        reason = target.trial_problem.message
    elif target and target.untried == "no_browser":
        reason = "No browser is installed."
    else:
        return ""
    return f"What the page's scripts add may be missing. {reason}"


def _why_unchecked(status: Status, now: float) -> str | None:
    """Counted from the last check, since `due` moves on whenever a check is put off."""
    source, target = status.source, status.target or Target(id="")
    planned = max(source.created_at, source.edited_at)
    if target.checked_at:
        planned = max(planned, target.checked_at + target.interval * _LATEST_JITTER)
    if target.wanted_after >= target.finished:  # its user waits for it
        planned = min(planned, now)
    if now < planned:
        return None
    deadline = planned + _grace(target)
    is_put_off = target.started > max(target.finished, target.asked_after)
    if is_put_off and not target.leased_until and (target.due or 0) > max(now, deadline):
        until = f"{datetime.fromtimestamp(target.due or 0, UTC):%-d %B, %H:%M} UTC"
        return f"The check is overdue: the site wants no more requests until {until}."
    if now <= deadline:
        return None
    needs = " with a browser" if target.lane == "render" or source.render_mode == "always" else ""
    return f"The check is overdue: no fetcher{needs} has got round to it."


def _why_unread(status: Status, now: float) -> str | None:
    target = status.target
    if not (target and target.latest):
        return None
    unread = target.snapshots - (status.snapshot or status.source.first_snapshot - 1)
    is_late = now > target.latest.fetched_at + _grace(target)
    if unread > (0 if is_late else MOST_UNREAD_SNAPSHOTS):
        return "The page has been fetched, but no segmenter has got round to reading it."
    return None


def _grace(target: Target) -> float:
    seconds = 2 * target.interval or MOST_GRACE_SECONDS  # there is none before the first check
    return min(max(seconds, LEAST_GRACE_SECONDS), MOST_GRACE_SECONDS)
