"""A batch goes in, and its pages and outcomes are stored for the crawler."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING

from pagequilt.blobs.crawls import FetchedBatch, Outcome, batch_key, crawl_prefix, to_blob
from pagequilt.fairness import Claim
from pagequilt.messages.crawls import CrawlFetchRequested, CrawlWoken
from pagequilt.messages.queues import CRAWL_HTTP, CRAWL_RENDER
from pagequilt.records.crawls import Batch, Crawl, CrawlProgress
from pagequilt.service.fair_queues import consume_fairly
from pagequilt.service.runtime import Runtime
from pagequilt.settings.fetching import Lane
from pagequilt.store import unsynced
from pagequilt.web.urls import origin_of
from pagequilt_fetcher.crawling.visiting import Visitor
from pagequilt_fetcher.polite import PoliteClient
from pagequilt_fetcher.sheets.bundling import Bundler
from pagequilt_fetcher.sheets.downloading import DownloadedSheets

if TYPE_CHECKING:
    from pagequilt_fetcher.browser import Renderer

# A crawl has four batches out, so a site that sets no pace gets eight requests at once.
VISITS_AT_ONCE = 2
# Visits not begun by then go back to the crawler, so that a pause takes effect soon and other
# crawls get to run.
BATCH_SECONDS = 5.0
CRAWLS_WITH_SHEETS = 16  # whose stylesheets this process keeps in memory


class BatchFetcher:
    def __init__(self, runtime: Runtime, client: PoliteClient, renderer: "Renderer | None") -> None:
        self._runtime = runtime
        self._client = client
        self._renderer = renderer
        self._bundler = Bundler(runtime.workers)
        self._sheets: dict[str, DownloadedSheets] = {}  # by crawl, the most recent last
        self._stopping = False
        self._under_way: set[asyncio.Task[None]] = set()
        self._begun: set[CrawlFetchRequested] = set()

    def stop(self) -> None:
        """Cut the batches short. What they have not fetched is asked for again."""
        self._stopping = True
        for task in self._under_way:
            task.cancel()

    async def request_lost(self, lane: Lane) -> None:
        """Ask again for each batch that is out, since a queue may have lost its request."""
        for state in ("running", "paused"):
            async for progress in self._runtime.store.scan(CrawlProgress, {"state": state}):
                if (progress.mode == "static") == (lane == "http"):
                    await self._runtime.bus.publish(
                        *(
                            CrawlFetchRequested(crawl_id=progress.id, batch=batch.number, lane=lane)
                            for batch in progress.batches
                            if batch.sent_at
                        )
                    )

    async def claim_of(self, request: CrawlFetchRequested) -> Claim:
        crawl = await self._runtime.store.get(Crawl, request.crawl_id)
        return Claim(crawl.owner_id, "crawl", origin_of(crawl.plan.url)) if crawl else Claim()

    async def on_requested(self, request: CrawlFetchRequested) -> None:
        if request not in self._begun:
            self._begun.add(request)
            try:
                await self._answer(request)
            finally:
                self._begun.remove(request)

    async def _answer(self, request: CrawlFetchRequested) -> None:
        store, crawl_id = self._runtime.store, request.crawl_id
        key = batch_key(crawl_id, request.batch)
        # Read the outcome before the progress: a repeated request then finds either the stored
        # outcome, or that the batch has been recorded.
        if await store.get_blob(key) is None:
            progress = await store.get(CrawlProgress, crawl_id)
            crawl = await store.get(Crawl, crawl_id)
            batches = progress.batches if progress else ()
            batch = next((each for each in batches if each.number == request.batch), None)
            if not (crawl and progress and batch):
                return
            sheets = self._sheets_of(crawl_id)
            visitor = Visitor(self._runtime, self._client, self._renderer, crawl, progress, sheets)
            fetched = await self._fetch(batch, visitor, wanted=crawl.wish == "run")
            with unsynced():  # what a power cut undoes is fetched again
                await store.put_blobs(visitor.bodies)
                await store.put_blobs({key: to_blob(fetched)})
            if not await store.get(Crawl, crawl_id):
                await store.delete_blobs_under(crawl_prefix(crawl_id))
        await self._runtime.bus.publish(CrawlWoken(crawl_id=crawl_id))

    def _sheets_of(self, crawl_id: str) -> DownloadedSheets:
        sheets = self._sheets.pop(crawl_id, None) or DownloadedSheets(self._client, self._bundler)
        self._sheets[crawl_id] = sheets
        if len(self._sheets) > CRAWLS_WITH_SHEETS:
            del self._sheets[next(iter(self._sheets))]
        return sheets

    async def _fetch(self, batch: Batch, visitor: Visitor, *, wanted: bool) -> FetchedBatch:
        outcomes = [Outcome(not_before=0.0) for _ in batch.visits]
        waiting = enumerate(batch.visits)
        began = time.monotonic()

        async def visit_queued() -> None:
            for place, visit in waiting:
                outcomes[place] = await visitor.visit(visit)
                if time.monotonic() - began > BATCH_SECONDS:
                    return

        if wanted and not self._stopping:
            try:
                async with asyncio.TaskGroup() as group:
                    for _ in range(VISITS_AT_ONCE):
                        task = group.create_task(visit_queued())
                        self._under_way.add(task)
                        task.add_done_callback(self._under_way.discard)
            except ExceptionGroup as errors:
                raise errors.exceptions[0] from None  # the bus waits out an outage, if it sees one
        return FetchedBatch(outcomes, time.monotonic() - began)


@asynccontextmanager
async def running(
    runtime: Runtime, client: PoliteClient, renderer: "Renderer | None"
) -> AsyncIterator[None]:
    """Only the render lane needs a renderer."""
    settings = runtime.settings
    lanes = {
        "http": (CRAWL_HTTP, settings.crawl_concurrency),
        "render": (CRAWL_RENDER, settings.render_concurrency),
    }
    fetcher = BatchFetcher(runtime, client, renderer)
    async with AsyncExitStack() as stack:
        for lane in settings.lanes:
            queue, concurrency = lanes[lane]
            consuming = consume_fairly(
                runtime.bus,
                queue,
                fetcher.on_requested,
                fetcher.claim_of,
                concurrency=concurrency,
                recover=partial(fetcher.request_lost, lane),
            )
            await stack.enter_async_context(consuming)
        stack.callback(fetcher.stop)
        yield
