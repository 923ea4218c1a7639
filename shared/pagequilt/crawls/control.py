"""What users ask of crawls."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from pagequilt.durations import DAY
from pagequilt.errors import InputError, UnavailableError
from pagequilt.ids import new_id
from pagequilt.messages.crawls import CrawlWoken
from pagequilt.records.crawls import Command, Crawl, CrawlProgress, CrawlSchedule, Plan
from pagequilt.service.announcing import Announcer
from pagequilt.service.retention import periodically
from pagequilt.service.runtime import Runtime
from pagequilt.web.urls import read_typed_url


async def _wake(crawl: Crawl) -> Sequence[CrawlWoken]:
    return [CrawlWoken(crawl_id=crawl.id)]


def as_meant(plan: Plan) -> Plan:
    """The plan with what was typed in its normal form, or InputError."""
    changes: dict[str, object] = {"url": read_typed_url(plan.url)}
    if plan.like:
        changes["like"] = read_typed_url(plan.like)
    if plan.products:
        if plan.each:
            raise InputError("Products are a row for each page, so they cannot go with `each`.")
        changes["each"] = False
    if plan.check_outside:
        changes["check_links"] = True
    if plan.keywords:
        from pagequilt.crawls.stemming import read_language  # most crawls need no word lists

        changes["language"] = read_language(plan.language)
    return plan.model_copy(update=changes)


async def start_crawl(
    runtime: Runtime, owner_id: str, plan: Plan, *, id: str | None = None, **more: Any
) -> Crawl:
    crawl = Crawl(
        id=id or new_id(), owner_id=owner_id, plan=plan, created_at=runtime.clock(), **more
    )
    return await Announcer(runtime, Crawl, _wake).save(crawl)


async def steer_crawl(runtime: Runtime, crawl_id: str, command: Command) -> None:
    """Pause, resume or cancel. Nothing undoes a cancellation."""

    def change(crawl: Crawl) -> Crawl | None:
        return None if crawl.wish == "cancel" else crawl.but(wish=command, unannounced=True)

    if crawl := await runtime.store.update(Crawl, crawl_id, change):
        with suppress(UnavailableError):  # the sweep announces it later
            await Announcer(runtime, Crawl, _wake).announce(crawl)


async def add_checks(runtime: Runtime, crawl: Crawl, plan: Plan) -> None:
    """Have a crawl make the checks that `plan` asks for and it has not made, even if it has ended.

    No crawler may be at work on it.
    """
    wanted = {name: True for name in ("check_links", "check_outside") if getattr(plan, name)}
    if (widened := crawl.plan.model_copy(update=wanted)) != crawl.plan:
        await runtime.store.update(
            CrawlProgress,
            crawl.id,
            lambda progress: progress.but(state="running", ended_at=None, surveyed=0),
        )
        await runtime.store.update(Crawl, crawl.id, lambda each: each.but(plan=widened))


async def delete_crawl(runtime: Runtime, crawl_id: str) -> None:
    await runtime.store.delete(Crawl, crawl_id)
    with suppress(UnavailableError):  # the crawler's sweep also finds what a crawl left behind
        await runtime.bus.publish(CrawlWoken(crawl_id=crawl_id))


async def forget_user(runtime: Runtime, owner_id: str) -> None:
    await runtime.store.delete_where(CrawlSchedule, {"owner_id": owner_id})
    async for crawl in runtime.store.scan(Crawl, {"owner_id": owner_id}):
        await delete_crawl(runtime, crawl.id)


async def delete_old_crawls(runtime: Runtime) -> None:
    oldest_kept = runtime.clock() - runtime.settings.keep_crawls_days * DAY
    async for progress in runtime.store.scan(CrawlProgress):
        if progress.ended_at is not None and progress.ended_at < oldest_kept:
            crawl = await runtime.store.get(Crawl, progress.id)
            # The runs of a crawl that repeats are limited by their number instead.
            if not (crawl and await runtime.store.get(CrawlSchedule, crawl.series)):
                await delete_crawl(runtime, progress.id)


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[None]:
    async with (
        Announcer(runtime, Crawl, _wake).sweeping(),
        periodically(runtime, "crawls", delete_old_crawls),
    ):
        yield
