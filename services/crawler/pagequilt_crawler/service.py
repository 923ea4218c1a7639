"""The crawler service: it keeps each crawl moving, and clears away those that were deleted."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from pagequilt.background import SWEEP_SECONDS, cancel_all, every
from pagequilt.blobs.crawls import CRAWL_BLOBS, crawl_prefix
from pagequilt.errors import UnavailableError
from pagequilt.fairness import Claim, current_claim
from pagequilt.messages.crawls import CrawlWoken
from pagequilt.messages.queues import CRAWLS
from pagequilt.records.crawls import (
    ENDED,
    Crawl,
    CrawledPage,
    CrawlProgress,
    Fingerprint,
    FrontierEntry,
    LinkCheck,
)
from pagequilt.service.retention import folders_under, periodically
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError
from pagequilt_crawler.analyser import Analyser
from pagequilt_crawler.frontier import Frontier
from pagequilt_crawler.steps import Step, ended, first_progress

log = logging.getLogger(__name__)


class Crawler:
    """Runs a task for each crawl with work in sight. The sweep finds what a crash dropped."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        # One worker is always left for followed pages.
        self._analyser = Analyser(runtime.workers, max(runtime.settings.parse_workers - 1, 1))
        self._woken: dict[str, asyncio.Event] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    async def on_woken(self, message: CrawlWoken) -> None:
        store, crawl_id = self._runtime.store, message.crawl_id
        # Store a progress before the message is acknowledged, so that after a crash the sweep finds
        # the crawl.
        has_begun = crawl_id in self._woken or await store.get(CrawlProgress, crawl_id)
        if not has_begun and (crawl := await store.get(Crawl, crawl_id)):
            await store.put_many([first_progress(crawl, self._runtime.clock())])
        self._wake(crawl_id)

    async def begin_lost(self) -> None:
        """The sweep finds only crawls that have begun."""
        store = self._runtime.store
        async for crawls in store.batches(Crawl):
            ids = [crawl.id for crawl in crawls]
            for id in set(ids) - (await store.revisions(CrawlProgress, ids)).keys():
                await self.on_woken(CrawlWoken(crawl_id=id))

    async def sweep(self) -> None:
        for state in ("running", "paused"):
            async for progress in self._runtime.store.scan(CrawlProgress, {"state": state}):
                self._wake(progress.id)

    async def sweep_orphans(self, runtime: Runtime) -> None:
        store = runtime.store
        crawl_ids = {progress.id async for progress in store.scan(CrawlProgress)}
        crawl_ids |= {name async for name in folders_under(store, CRAWL_BLOBS)}
        for crawl_id in crawl_ids:
            if not await store.get(Crawl, crawl_id):
                self._wake(crawl_id)

    async def stop(self) -> None:
        await cancel_all(self._tasks)

    def _wake(self, crawl_id: str) -> None:
        if crawl_id not in self._woken:
            self._woken[crawl_id] = asyncio.Event()
            task = asyncio.create_task(self._drive(crawl_id))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        self._woken[crawl_id].set()

    async def _drive(self, crawl_id: str) -> None:
        woken, frontier = self._woken[crawl_id], Frontier(self._runtime.store, crawl_id)
        try:
            while True:
                woken.clear()
                seconds = await self._advance(crawl_id, frontier)
                if seconds is None and not woken.is_set():
                    return
                with suppress(TimeoutError):
                    async with asyncio.timeout(seconds):
                        await woken.wait()
        except UnavailableError as error:
            log.warning("%s", error)
        except Exception:
            log.exception("crawl %s failed", crawl_id)
            notice, now = "pagequilt failed. The log has the cause.", self._runtime.clock()
            await self._runtime.store.update(
                CrawlProgress, crawl_id, lambda progress: ended(progress, "failed", notice, now)
            )
        finally:
            del self._woken[crawl_id]

    async def _advance(self, crawl_id: str, frontier: Frontier) -> float | None:
        """Take every step that can be taken.

        Returns the seconds until it should try again, if ever.
        """
        store = self._runtime.store
        while crawl := await store.get(Crawl, crawl_id):
            current_claim.set(Claim(crawl.owner_id, "crawl"))
            progress = await store.get(CrawlProgress, crawl_id)
            if progress is None or progress.state in ENDED:
                return None
            with suppress(ConflictError):
                if await Step(self._runtime, self._analyser, frontier, crawl, progress).take():
                    continue
                if progress.state == "paused":
                    return None
                due = min(batch.due for batch in progress.batches)
                return min(due - self._runtime.clock(), SWEEP_SECONDS)
        await self._clear_away(crawl_id)
        return None

    async def _clear_away(self, crawl_id: str) -> None:
        """Delete a crawl's data.

        The progress goes last, so after a crash the sweep still finds it.
        """
        store, where = self._runtime.store, {"crawl_id": crawl_id}
        await store.delete_where(FrontierEntry, where)
        await store.delete_where(Fingerprint, where)
        await store.delete_where(LinkCheck, where)
        await store.delete_where(CrawledPage, where, "number")
        await store.delete_blobs_under(crawl_prefix(crawl_id))
        await store.delete(CrawlProgress, crawl_id)


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[None]:
    crawler = Crawler(runtime)
    try:
        async with (
            every(SWEEP_SECONDS, crawler.sweep),
            periodically(runtime, "deleted crawls", crawler.sweep_orphans),
            runtime.bus.consume(
                CRAWLS, crawler.on_woken, concurrency=4, recover=crawler.begin_lost
            ),
        ):
            yield
    finally:
        await crawler.stop()
