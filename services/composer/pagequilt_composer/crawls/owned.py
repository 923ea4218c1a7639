"""The crawl that a request names, if it is the asker's own."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Path

from pagequilt.crawls.archive import Archive
from pagequilt.crawls.views import CrawlView, view_of
from pagequilt.records.crawls import Crawl, CrawlProgress, CrawlSchedule
from pagequilt.service.runtime import Runtime
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser
from pagequilt_composer.http.problems import not_found


@dataclass(frozen=True)
class Opened:
    record: Crawl
    view: CrawlView
    archive: Archive


async def load_view(runtime: Runtime, crawl_id: str) -> CrawlView | None:
    crawl = await runtime.store.get(Crawl, crawl_id)
    return (await views_of(runtime, [crawl]))[0] if crawl else None


async def views_of(runtime: Runtime, crawls: list[Crawl]) -> list[CrawlView]:
    progresses = await runtime.store.get_many(CrawlProgress, [crawl.id for crawl in crawls])
    schedules = await runtime.store.get_many(CrawlSchedule, list({each.series for each in crawls}))
    return [view_of(each, progresses.get(each.id), schedules.get(each.series)) for each in crawls]


async def owned_crawl(
    crawl_id: Annotated[str, Path(max_length=100)], runtime: CurrentRuntime, user: CurrentUser
) -> Opened:
    crawl = await runtime.store.get(Crawl, crawl_id)
    if crawl is None or crawl.owner_id != user.id:
        raise not_found("crawl")
    progress = await runtime.store.get(CrawlProgress, crawl_id)
    view = view_of(crawl, progress, await runtime.store.get(CrawlSchedule, crawl.series))
    return Opened(crawl, view, Archive(runtime, crawl_id, progress))


OwnedCrawl = Annotated[Opened, Depends(owned_crawl)]
