"""The fetcher service."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from functools import partial

from pagequilt.background import every
from pagequilt.bus import Queue
from pagequilt.messages.queues import FEEDBACK, REFRESH_HTTP, REFRESH_RENDER
from pagequilt.messages.sources import CheckRequested
from pagequilt.service.fair_queues import consume_fairly
from pagequilt.service.retention import periodically
from pagequilt.service.runtime import Runtime
from pagequilt.settings.fetching import Lane
from pagequilt.web.outbound import Outbound
from pagequilt_fetcher import crawling, retention
from pagequilt_fetcher.assets import service as assets
from pagequilt_fetcher.assets.mirroring import Downloads
from pagequilt_fetcher.browser import Renderer
from pagequilt_fetcher.checks import scheduling
from pagequilt_fetcher.checks.checking import Checker
from pagequilt_fetcher.checks.recovery import request_lost_checks
from pagequilt_fetcher.loading import Loader
from pagequilt_fetcher.polite import PoliteClient
from pagequilt_fetcher.sheets.bundling import Bundler

# A rendered check that waits for its site's pace keeps its tab, but lets another page render.
CHECKS_PER_RENDER = 3


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[None]:
    settings, bus = runtime.settings, runtime.bus
    async with AsyncExitStack() as stack:
        start = stack.enter_async_context
        outbound = await start(Outbound(settings))
        client = PoliteClient(settings, runtime.store, runtime.clock, outbound)
        renderer = await start(Renderer(settings, outbound.guard))
        renders = "render" in settings.lanes
        loader = Loader(client, renderer if renders else None, runtime.workers)
        downloads, bundler = await start(Downloads()), Bundler(runtime.workers)
        checker = Checker(runtime, loader, downloads, bundler)

        def checking(
            lane: Lane, queue: Queue[CheckRequested], concurrency: int
        ) -> AbstractAsyncContextManager[None]:
            recover = partial(request_lost_checks, runtime, lane)
            return consume_fairly(
                bus,
                queue,
                checker.on_check_requested,
                checker.claim_of,
                concurrency=concurrency,
                recover=recover,
            )

        await start(crawling.running(runtime, client, renderer))
        if renders:
            await start(
                checking("render", REFRESH_RENDER, CHECKS_PER_RENDER * settings.render_concurrency)
            )
        if "http" in settings.lanes:
            await start(assets.running(runtime, client, downloads, bundler))
            await start(checking("http", REFRESH_HTTP, settings.fetch_concurrency))
            await start(
                bus.consume(FEEDBACK, partial(scheduling.on_events_logged, runtime), concurrency=32)
            )
        await start(every(scheduling.TICK_SECONDS, partial(scheduling.request_due_checks, runtime)))
        await start(periodically(runtime, "snapshots", retention.trim))
        yield
