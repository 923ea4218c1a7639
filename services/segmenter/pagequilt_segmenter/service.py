"""The segmenter service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from pagequilt.background import SWEEP_SECONDS, every
from pagequilt.fairness import Claim
from pagequilt.messages.queues import DELETIONS, INDEXES, PINS, READINGS
from pagequilt.messages.sources import AboutSource, SnapshotStored
from pagequilt.service.fair_queues import claim_for, consume_fairly
from pagequilt.service.retention import periodically
from pagequilt.service.runtime import Runtime
from pagequilt_segmenter.forgetting import forget_if_deleted
from pagequilt_segmenter.recovery import repeat_deletions, repeat_pins, repeat_snapshots
from pagequilt_segmenter.retention import HISTORY_PASSES, trim_history
from pagequilt_segmenter.segmenter import Segmenter


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[None]:
    segmenter, bus = Segmenter(runtime), runtime.bus
    catch_up, forget = segmenter.catch_up, partial(forget_if_deleted, runtime)
    claim_of = partial(_claim_of, runtime)
    # More handlers than workers, so that none idles while a handler waits for the store.
    at_once = 8 * runtime.settings.parse_workers
    async with (
        consume_fairly(
            bus,
            READINGS,
            catch_up,
            claim_of,
            concurrency=at_once,
            recover=partial(repeat_snapshots, runtime),
        ),
        consume_fairly(
            bus,
            PINS,
            catch_up,
            claim_of,
            concurrency=at_once,
            recover=partial(repeat_pins, runtime),
        ),
        consume_fairly(bus, INDEXES, catch_up, claim_of, concurrency=at_once),
        bus.consume(DELETIONS, forget, concurrency=2, recover=partial(repeat_deletions, runtime)),
        every(SWEEP_SECONDS, segmenter.sweep),
        periodically(runtime, "history", trim_history, passes=HISTORY_PASSES),
    ):
        yield


async def _claim_of(runtime: Runtime, message: AboutSource) -> Claim:
    if isinstance(message, SnapshotStored):
        return await claim_for(runtime.store, message.source_id, message.purpose, message.owner_id)
    return await claim_for(runtime.store, message.source_id, "call")
