"""Running a crawl again. Its runs make a series, of which the last few are kept."""

from typing import TypeVar, cast

from pagequilt.crawls.control import delete_crawl, start_crawl
from pagequilt.crawls.table.stored import load_picks
from pagequilt.records.crawls import ENDED, Crawl, CrawlProgress, CrawlSchedule
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store

KEPT_RUNS = 5

Repeated = TypeVar("Repeated", bound=Crawl | CrawlSchedule)
Runs = list[tuple[Crawl, CrawlProgress | None]]


async def runs_of(store: Store, owner_id: str, series_id: str) -> Runs:
    """Newest first."""
    crawls = store.scan(Crawl, {"owner_id": owner_id}, descending=True)
    runs = [crawl async for crawl in crawls if crawl.series == series_id]
    progresses = await store.get_many(CrawlProgress, [crawl.id for crawl in runs])
    return [(crawl, progresses.get(crawl.id)) for crawl in runs]


def is_under_way(runs: Runs) -> bool:
    return any(not progress or progress.state not in ENDED for _, progress in runs)


def last_finished(runs: Runs) -> Crawl | None:
    return next((crawl for crawl, each in runs if each and each.state == "finished"), None)


async def with_picks(store: Store, repeated: Repeated) -> Repeated:
    """With the fields as they were first picked, so that the example page may change or go."""
    if repeated.picks or not repeated.plan.fields:
        return repeated
    for crawl, progress in await runs_of(store, repeated.owner_id, repeated.series):
        if picks := await load_picks(store, crawl):
            each = progress.each if progress else crawl.plan.each
            plan = repeated.plan.model_copy(update={"each": each})
            return cast(Repeated, repeated.but(picks=picks, plan=plan))
    return repeated


async def start_run(runtime: Runtime, like: Crawl | CrawlSchedule, id: str | None = None) -> Crawl:
    like = await with_picks(runtime.store, like)
    runs = await runs_of(runtime.store, like.owner_id, like.series)
    runs = [run for run in runs if run[0].id != id]  # another replica may just have started it
    last = last_finished(runs)
    for crawl, _ in runs[KEPT_RUNS - 1 :]:
        if crawl is not last:
            await delete_crawl(runtime, crawl.id)
    return await start_crawl(
        runtime,
        like.owner_id,
        like.plan,
        id=id,
        picks=like.picks,
        series_id=like.series,
        previous_id=last.id if last and like.plan.takes_fields else "",
    )
