"""The consumers and sweeps that keep looks up to date."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pagequilt.background import every
from pagequilt.messages.queues import ASSETS, PREVIEWS
from pagequilt.service.retention import periodically
from pagequilt.service.runtime import Runtime
from pagequilt_fetcher.assets.looks import Looks
from pagequilt_fetcher.assets.mirroring import Downloads
from pagequilt_fetcher.assets.retention import remove_unused
from pagequilt_fetcher.polite import PoliteClient
from pagequilt_fetcher.sheets.bundling import Bundler

CONCURRENT_LOOKS = 32  # most of them wait for some site
REFRESH_SWEEP_SECONDS = 30.0


@asynccontextmanager
async def running(
    runtime: Runtime, client: PoliteClient, downloads: Downloads, bundler: Bundler
) -> AsyncIterator[None]:
    looks = Looks(runtime, client, downloads, bundler)
    async with (
        runtime.bus.consume(ASSETS, looks.on_clip_stored, concurrency=CONCURRENT_LOOKS),
        runtime.bus.consume(PREVIEWS, looks.on_snapshot_opened, concurrency=CONCURRENT_LOOKS),
        every(REFRESH_SWEEP_SECONDS, looks.request_those_due),
        periodically(runtime, "assets", remove_unused, passes=6),
    ):
        yield
