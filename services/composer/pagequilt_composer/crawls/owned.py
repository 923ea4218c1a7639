"""The crawl that a request names, if it is the asker's own."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Path

from pagequilt.crawls.archive import Archive
from pagequilt.crawls.views import CrawlView, view_of
from pagequilt.records.crawls import Crawl, CrawlProgress
from pagequilt.service.runtime import Runtime
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser
from pagequilt_composer.http.problems import not_found


@dataclass(frozen=True)
class Opened:
    view: CrawlView
    archive: Archive


async def load_view(runtime: Runtime, crawl_id: str) -> CrawlView | None:
    crawl = await runtime.store.get(Crawl, crawl_id)
    return view_of(crawl, await runtime.store.get(CrawlProgress, crawl_id)) if crawl else None


async def owned_crawl(
    crawl_id: Annotated[str, Path(max_length=100)], runtime: CurrentRuntime, user: CurrentUser
) -> Opened:
    crawl = await runtime.store.get(Crawl, crawl_id)
    if crawl is None or crawl.owner_id != user.id:
        raise not_found("crawl")
    progress = await runtime.store.get(CrawlProgress, crawl_id)
    return Opened(view_of(crawl, progress), Archive(runtime, crawl_id, progress))


OwnedCrawl = Annotated[Opened, Depends(owned_crawl)]
