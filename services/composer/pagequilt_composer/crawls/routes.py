"""Starting, watching and steering crawls."""

from collections.abc import AsyncIterator

from fastapi import APIRouter, HTTPException, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import Field

from pagequilt.crawls import control, series
from pagequilt.crawls.views import CrawlView, view_of
from pagequilt.records.accounts import User
from pagequilt.records.crawls import ENDED, Command, Crawl, CrawlSchedule, RepeatSeconds
from pagequilt.service.runtime import Runtime
from pagequilt_composer.crawls import results
from pagequilt_composer.crawls.drafts import CrawlDraft, plan_of
from pagequilt_composer.crawls.owned import OwnedCrawl, load_view, views_of
from pagequilt_composer.crawls.schedules import set_schedule
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser
from pagequilt_composer.http.bodies import Body
from pagequilt_composer.http.locks import lock, quota_lock
from pagequilt_composer.http.paging import DEFAULT_LIMIT, After, Limit, Listing, find_part
from pagequilt_composer.http.quotas import check_quota, check_schedule_quota
from pagequilt_composer.http.streams import wake_ups

LIVE_SECONDS = 0.5

router = APIRouter(tags=["Crawls"])


class Repetition(Body):
    repeat_seconds: RepeatSeconds | None = Field(description="Null stops it repeating.")


@router.post("/v1/crawls", status_code=201)
async def start_crawl(
    request: Request, draft: CrawlDraft, runtime: CurrentRuntime, user: CurrentUser
) -> CrawlView:
    plan, picks = await plan_of(runtime, user, draft)
    async with quota_lock(request, user):
        await check_quota(runtime, user, Crawl, "crawls", runtime.settings.max_crawls)
        await check_schedule_quota(runtime, user, bool(draft.repeat_seconds))
        if not user.is_admin:
            await _check_unfinished(runtime, user)
        crawl = await control.start_crawl(runtime, user.id, plan, picks=picks)
        if draft.repeat_seconds:
            await set_schedule(runtime, crawl, draft.repeat_seconds)
    return view_of(crawl, None, await runtime.store.get(CrawlSchedule, crawl.id))


async def _check_unfinished(runtime: Runtime, user: User) -> None:
    most = runtime.settings.max_active_crawls
    crawls = [crawl async for crawl in runtime.store.scan(Crawl, {"owner_id": user.id})]
    views = await views_of(runtime, [crawl for crawl in crawls if crawl.wish != "cancel"])
    if sum(view.state not in ENDED for view in views) >= most:
        raise HTTPException(
            403,
            f"You may have at most {most} unfinished crawls. Cancel one, or wait for it to end.",
        )


@router.get("/v1/crawls")
async def list_crawls(
    runtime: CurrentRuntime, user: CurrentUser, after: After = None, limit: Limit = DEFAULT_LIMIT
) -> Listing[CrawlView]:
    """Newest first."""
    crawls, last = await find_part(
        runtime.store, Crawl, {"owner_id": user.id}, after, limit, descending=True
    )
    return Listing(items=await views_of(runtime, crawls), next=last)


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


@router.put("/v1/crawls/{crawl_id}/schedule")
async def schedule_crawl(
    request: Request,
    crawl: OwnedCrawl,
    body: Repetition,
    runtime: CurrentRuntime,
    user: CurrentUser,
) -> CrawlView:
    """Repeat the crawl, or stop that. It holds for all its runs."""
    if body.repeat_seconds is None:
        await runtime.store.delete(CrawlSchedule, crawl.view.series_id)
    else:
        async with quota_lock(request, user):
            is_new = not await runtime.store.get(CrawlSchedule, crawl.view.series_id)
            await check_schedule_quota(runtime, user, is_new)
            await set_schedule(runtime, crawl.record, body.repeat_seconds)
    return await load_view(runtime, crawl.view.id) or crawl.view


@router.get("/v1/crawls/{crawl_id}/runs")
async def list_runs(crawl: OwnedCrawl, runtime: CurrentRuntime) -> Listing[CrawlView]:
    """This run and the others that are kept, newest first."""
    runs = await series.runs_of(runtime.store, crawl.record.owner_id, crawl.view.series_id)
    return Listing(items=await views_of(runtime, [run for run, _ in runs]))


@router.post("/v1/crawls/{crawl_id}/runs", status_code=201)
async def run_crawl_again(
    request: Request, crawl: OwnedCrawl, runtime: CurrentRuntime, user: CurrentUser
) -> CrawlView:
    """A new run, whose table is compared with that of the last one that finished."""
    async with lock(request, user.id):
        runs = await series.runs_of(runtime.store, user.id, crawl.view.series_id)
        if series.is_under_way(runs):
            raise HTTPException(409, "A run of this crawl is under way. Cancel it, or let it end.")
        adding = len(runs) < series.KEPT_RUNS
        await check_quota(
            runtime, user, Crawl, "crawls", runtime.settings.max_crawls, adding=adding
        )
        if not user.is_admin:
            await _check_unfinished(runtime, user)
        return (await views_of(runtime, [await series.start_run(runtime, crawl.record)]))[0]


@router.delete("/v1/crawls/{crawl_id}", status_code=204)
async def delete_crawl(crawl: OwnedCrawl, runtime: CurrentRuntime, all_runs: bool = False) -> None:
    """The schedule goes with the last run that is left."""
    runs = await series.runs_of(runtime.store, crawl.record.owner_id, crawl.view.series_id)
    going = [run.id for run, _ in runs if all_runs or run.id == crawl.view.id]
    if len(going) == len(runs):
        await runtime.store.delete(CrawlSchedule, crawl.view.series_id)
    for id in going:
        await control.delete_crawl(runtime, id)


router.include_router(results.router)
