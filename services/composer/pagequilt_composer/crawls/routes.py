"""Starting, watching and steering crawls."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, HTTPException, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import ConfigDict, Field

from pagequilt.crawls import control
from pagequilt.crawls.views import CrawlView, view_of
from pagequilt.errors import InputError
from pagequilt.records.accounts import User
from pagequilt.records.crawls import ENDED, Command, Crawl, CrawlProgress, Plan
from pagequilt.service.runtime import Runtime
from pagequilt_composer.crawls import results
from pagequilt_composer.crawls.owned import OwnedCrawl, load_view
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser
from pagequilt_composer.http.locks import quota_lock
from pagequilt_composer.http.paging import DEFAULT_LIMIT, After, Limit, Listing, find_part
from pagequilt_composer.http.quotas import check_quota
from pagequilt_composer.http.streams import wake_ups

LIVE_SECONDS = 0.5

router = APIRouter(tags=["Crawls"])


class CrawlDraft(Plan):
    model_config = ConfigDict(extra="forbid", defer_build=False, str_max_length=100_000)

    url: Annotated[str, Field(examples=["https://example.com/"])]
    check_links: bool = Field(
        default=True, description="Check all that the pages refer to, for the report."
    )


@router.post("/v1/crawls", status_code=201)
async def start_crawl(
    request: Request, draft: CrawlDraft, runtime: CurrentRuntime, user: CurrentUser
) -> CrawlView:
    plan = control.as_meant(Plan(**dict(draft)))
    most = runtime.settings.crawl_max_pages
    if not user.is_admin and plan.max_pages > most:
        if "max_pages" in draft.model_fields_set:
            raise InputError(f"max_pages: Your crawls may have at most {most} pages.")
        plan = plan.model_copy(update={"max_pages": most})
    async with quota_lock(request, user):
        await check_quota(runtime, user, Crawl, "crawls", runtime.settings.max_crawls)
        if not user.is_admin:
            await _check_unfinished(runtime, user)
        return view_of(await control.start_crawl(runtime, user.id, plan), None)


async def _check_unfinished(runtime: Runtime, user: User) -> None:
    most = runtime.settings.max_active_crawls
    crawls = [crawl async for crawl in runtime.store.scan(Crawl, {"owner_id": user.id})]
    views = await _views_of(runtime, [crawl for crawl in crawls if crawl.wish != "cancel"])
    if sum(view.state not in ENDED for view in views) >= most:
        raise HTTPException(
            403,
            f"You may have at most {most} unfinished crawls. Cancel one, or wait for it to end.",
        )


async def _views_of(runtime: Runtime, crawls: list[Crawl]) -> list[CrawlView]:
    progresses = await runtime.store.get_many(CrawlProgress, [crawl.id for crawl in crawls])
    return [view_of(crawl, progresses.get(crawl.id)) for crawl in crawls]


@router.get("/v1/crawls")
async def list_crawls(
    runtime: CurrentRuntime, user: CurrentUser, after: After = None, limit: Limit = DEFAULT_LIMIT
) -> Listing[CrawlView]:
    """Newest first."""
    crawls, last = await find_part(
        runtime.store, Crawl, {"owner_id": user.id}, after, limit, descending=True
    )
    return Listing(items=await _views_of(runtime, crawls), next=last)


@router.get("/v1/crawls/{crawl_id}")
async def get_crawl(crawl: OwnedCrawl) -> CrawlView:
    return crawl.view


@router.get("/v1/crawls/{crawl_id}/live", response_class=EventSourceResponse)
async def watch_crawl(
    request: Request, crawl: OwnedCrawl, runtime: CurrentRuntime
) -> AsyncIterator[ServerSentEvent]:
    """A `progress` event with the crawl, now and at each change, until it ends or is deleted."""
    last = None
    async for _ in wake_ups(request, seconds=LIVE_SECONDS):
        view = await load_view(runtime, crawl.view.id)
        if view and view != last:
            yield ServerSentEvent(event="progress", data=view)
        if view is None or view.state in ENDED:
            return
        last = view


async def _steer(runtime: Runtime, view: CrawlView, command: Command) -> CrawlView:
    if view.state in ENDED and command != "cancel":
        raise HTTPException(409, f"The crawl has ended ({view.state}). Start another.")
    await control.steer_crawl(runtime, view.id, command)
    return await load_view(runtime, view.id) or view


@router.post("/v1/crawls/{crawl_id}/pause")
async def pause_crawl(crawl: OwnedCrawl, runtime: CurrentRuntime) -> CrawlView:
    """Pages that are being fetched are still recorded."""
    return await _steer(runtime, crawl.view, "pause")


@router.post("/v1/crawls/{crawl_id}/resume")
async def resume_crawl(crawl: OwnedCrawl, runtime: CurrentRuntime) -> CrawlView:
    return await _steer(runtime, crawl.view, "run")


@router.post("/v1/crawls/{crawl_id}/cancel")
async def cancel_crawl(crawl: OwnedCrawl, runtime: CurrentRuntime) -> CrawlView:
    """Ends the crawl for good, and keeps its pages."""
    return await _steer(runtime, crawl.view, "cancel")


@router.delete("/v1/crawls/{crawl_id}", status_code=204)
async def delete_crawl(crawl: OwnedCrawl, runtime: CurrentRuntime) -> None:
    await control.delete_crawl(runtime, crawl.view.id)


router.include_router(results.router)
