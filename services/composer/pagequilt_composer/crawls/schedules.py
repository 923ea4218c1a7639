"""Repeating crawls: when each is due, and starting its run once however many replicas there are."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from pagequilt.background import SWEEP_SECONDS, every
from pagequilt.crawls import series
from pagequilt.ids import new_id
from pagequilt.records.crawls import Crawl, CrawlSchedule
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError

RECHECK_SECONDS = 60.0  # while the last run is still under way


async def set_schedule(runtime: Runtime, crawl: Crawl, seconds: int) -> None:
    """The next run is due so long after the start of the latest."""
    store = runtime.store
    runs = await series.runs_of(store, crawl.owner_id, crawl.series)
    due_at = (runs[0][0] if runs else crawl).created_at + seconds
    schedule = CrawlSchedule(
        id=crawl.series, owner_id=crawl.owner_id, plan=crawl.plan, seconds=seconds, due_at=due_at
    )
    if not await store.put_many([await series.with_picks(store, schedule)]):
        await store.update(
            CrawlSchedule, crawl.series, lambda each: each.but(seconds=seconds, due_at=due_at)
        )


async def start_due_runs(runtime: Runtime) -> None:
    for schedule in await runtime.store.find(CrawlSchedule, order="due_at", below=runtime.clock()):
        with suppress(ConflictError):  # another replica has it
            await _start_run(runtime, schedule)


async def _start_run(runtime: Runtime, schedule: CrawlSchedule) -> None:
    """The run's id is stored first, so that after a crash the same run is started."""
    store, now = runtime.store, runtime.clock()
    if not schedule.starting_id:
        runs = await series.runs_of(store, schedule.owner_id, schedule.id)
        if series.is_under_way(runs):
            await store.put(schedule.but(due_at=now + RECHECK_SECONDS))
            return
        schedule = await store.put(
            (await series.with_picks(store, schedule)).but(starting_id=new_id())
        )
    if not await store.get(Crawl, schedule.starting_id):
        await series.start_run(runtime, schedule, schedule.starting_id)
    # It keeps its time of day, and runs that were missed while the server was down are not made up.
    late = (now - schedule.due_at) % schedule.seconds
    await store.put(schedule.but(starting_id="", due_at=now - late + schedule.seconds))


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[None]:
    async with every(SWEEP_SECONDS, lambda: start_due_runs(runtime)):
        yield
