"""The consumers and sweeps that keep looks up to date."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pagequilt.background import every
from pagequilt.fairness import Claim
from pagequilt.messages.queues import ASSETS, PREVIEWS
from pagequilt.messages.sources import ClipStored, SnapshotOpened
from pagequilt.service.fair_queues import claim_for, consume_fairly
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
    bus, store = runtime.bus, runtime.store

    async def for_tile(message: ClipStored) -> Claim:
        return await claim_for(store, message.source_id, "pictures", message.owner_id)

    async def for_picker(message: SnapshotOpened) -> Claim:
        return await claim_for(store, message.source_id, "call")

    async with (
        consume_fairly(bus, ASSETS, looks.on_clip_stored, for_tile, concurrency=CONCURRENT_LOOKS),
        consume_fairly(
            bus, PREVIEWS, looks.on_snapshot_opened, for_picker, concurrency=CONCURRENT_LOOKS
        ),
        every(REFRESH_SWEEP_SECONDS, looks.request_those_due),
        periodically(runtime, "assets", remove_unused, passes=6),
    ):
        yield
