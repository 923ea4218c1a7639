"""Comparing delivery cursors with the log, since the message about an event can be lost.

Only events that are new since the last comparison are read, so an idle one costs two queries.
"""

from pagequilt.records.periodic_jobs import PeriodicJob
from pagequilt.records.sources import Source
from pagequilt.records.subscriptions import Subscription
from pagequilt.records.tracks import LoggedEvent
from pagequilt.service.runtime import Runtime
from pagequilt_composer.delivery.cursors import enqueue_for_all
from pagequilt_composer.history.log import last_seq

SETTLE_SECONDS = 10.0  # by then an event is in the log, and its message is nearly always handled
_JOB = "delivery cursors"  # its time is that of the last event compared
_DOUBT_SECONDS = 600.0  # more than clocks differ, or than a write to the log can take


async def reconcile(runtime: Runtime) -> None:
    job = await _job(runtime)
    reached = await _compare(runtime, job.started_at, runtime.clock() - SETTLE_SECONDS)
    if reached > job.started_at:
        await runtime.store.put_many([job.but(started_at=reached)])


async def reconcile_after_loss(runtime: Runtime) -> None:
    await _compare(runtime, (await _job(runtime)).started_at - _DOUBT_SECONDS, None)


async def _job(runtime: Runtime) -> PeriodicJob:
    return await runtime.store.get(PeriodicJob, _JOB) or PeriodicJob(id=_JOB, started_at=0.0)


async def _compare(runtime: Runtime, since: float, until: float | None) -> float:
    """Returns when the last event between these times was logged, or else `since`."""
    store = runtime.store
    async for logged in store.batches(LoggedEvent, order="logged_at", above=since, below=until):
        sources = await store.get_many(Source, list({each.source_id for each in logged}))
        owners = {source.owner_id for source in sources.values()}
        told = {id for id in owners if await store.find(Subscription, {"owner_id": id}, limit=1)}
        for id, source in sources.items():
            if source.owner_id not in told:
                continue
            # Not the event's own number: a batch may end amid events that were logged together.
            await enqueue_for_all(runtime, source.owner_id, id, await last_seq(store, id))
        since = logged[-1].logged_at or since
    return since
