"""Turning due targets into requests, and letting what the segmenter saw shape the schedule."""

from pagequilt.fairness import Purpose
from pagequilt.messages.sources import CheckRequested, EventsLogged
from pagequilt.records.targets import Target
from pagequilt.service.runtime import Runtime
from pagequilt.store import unsynced
from pagequilt_fetcher.checks import intervals
from pagequilt_fetcher.checks.recording import is_requested

TICK_SECONDS = 0.5
_BATCH = 200
_ASK_AGAIN_SECONDS = 600.0  # should a request be parked, or its queue purged


async def request_due_checks(runtime: Runtime) -> None:
    while due := await runtime.store.find(Target, order="due", below=runtime.clock(), limit=_BATCH):
        # Publish before writing, so that a crash loses nothing. If two replicas publish, only one
        # request gets the lease.
        await runtime.bus.publish(*map(request_for, due))
        with unsynced():
            await runtime.store.put_many([_asked_for(runtime, target) for target in due])


def _asked_for(runtime: Runtime, target: Target) -> Target:
    # A replica whose clock is behind ours drops the request, since it sees the lease as held.
    seconds = runtime.settings.lease_seconds if target.leased_until else _ASK_AGAIN_SECONDS
    return target.but(due=runtime.clock() + seconds, asked_after=target.started)


def request_for(target: Target) -> CheckRequested:
    return CheckRequested(
        target_id=target.id,
        lane=target.lane,
        after=target.started,
        scheduled=True,
        owner_id=target.owner_id,
        purpose=_purpose_of(target),
        site=target.site,
    )


def _purpose_of(target: Target) -> Purpose:
    if not target.checks:
        return "first"
    return "refresh" if is_requested(target) else "schedule"


async def on_events_logged(runtime: Runtime, logged: EventsLogged) -> None:
    if "component.missing" in logged.types:
        await runtime.store.update(Target, logged.target_id, _doubting)
    if "component.updated" in logged.types:
        with unsynced():
            await runtime.store.update(
                Target, logged.target_id, lambda t: _quickened(t, logged.snapshot)
            )


def _quickened(target: Target, snapshot: int) -> Target | None:
    interval = intervals.after_change(target.interval, target.min_interval)
    # An interval that is within its jitter of the shortest is not worth a write.
    is_shortest = target.interval <= target.min_interval * (1 + intervals.JITTER)
    if is_shortest or not target.changed_in < snapshot <= target.snapshots:
        return None
    due = target.due
    if due is not None and target.checked_at and not (target.leased_until or target.failures):
        due = min(due, target.checked_at + interval)
    return target.but(changed_in=snapshot, interval=interval, due=due)


def _doubting(target: Target) -> Target | None:
    """The site may have moved the block into a script, so let render=auto compare again."""
    if target.needs_browser or target.untried or target.compared_at is None:
        return None
    return target.but(compared_at=None)
