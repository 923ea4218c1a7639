"""Turning due targets into requests, and letting what the segmenter saw shape the schedule."""

from pagequilt.messages.events import Event
from pagequilt.records.sources import Source
from pagequilt.records.targets import Target
from pagequilt.service.runtime import Runtime
from pagequilt_fetcher import intervals
from pagequilt_fetcher.checking import request_for

TICK_SECONDS = 0.5
_BATCH = 200
_ASK_AGAIN_SECONDS = 600.0  # should a request be parked, or its queue purged


async def request_due_checks(runtime: Runtime) -> None:
    while due := await runtime.store.find(Target, order="due", below=runtime.clock(), limit=_BATCH):
        # Publish before writing, so that a crash loses nothing. If two replicas publish, only one
        # request gets the lease.
        await runtime.bus.publish(*map(request_for, due))
        await runtime.store.put_many([_asked_for(runtime, target) for target in due])


def _asked_for(runtime: Runtime, target: Target) -> Target:
    # A replica whose clock is behind ours drops the request, since it sees the lease as held.
    seconds = runtime.settings.lease_seconds if target.leased_until else _ASK_AGAIN_SECONDS
    return target.but(due=runtime.clock() + seconds, asked_after=target.started)


async def on_event(runtime: Runtime, event: Event) -> None:
    store = runtime.store
    source = await store.get(Source, event.data.source_id)
    if source is None:
        return
    if event.type == "component.missing":
        await store.update(Target, source.target_id, _doubting)
        return
    bounds = intervals.bounds_for([source], runtime.settings)
    await store.update(Target, source.target_id, lambda t: _quickened(t, event, bounds))


def _quickened(target: Target, event: Event, bounds: intervals.Bounds) -> Target | None:
    if not target.changed_in < event.data.snapshot <= target.snapshots:
        return None
    interval = min(target.interval, intervals.after_change(target.interval, bounds))
    due = target.due
    if due is not None and target.checked_at and not (target.leased_until or target.failures):
        due = min(due, target.checked_at + interval)
    return target.but(changed_in=event.data.snapshot, interval=interval, due=due)


def _doubting(target: Target) -> Target | None:
    """The site may have moved the block into a script, so let render=auto compare again."""
    if target.needs_browser or target.untried or target.compared_at is None:
        return None
    return target.but(compared_at=None)
