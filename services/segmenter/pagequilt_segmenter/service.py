"""The segmenter service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from pagequilt.background import SWEEP_SECONDS, every
from pagequilt.messages.queues import DELETIONS, INDEXES, PINS, READINGS
from pagequilt.service.retention import periodically
from pagequilt.service.runtime import Runtime
from pagequilt_segmenter.forgetting import on_source_deleted
from pagequilt_segmenter.recovery import repeat_deletions, repeat_pins, repeat_snapshots
from pagequilt_segmenter.retention import HISTORY_PASSES, trim_history
from pagequilt_segmenter.segmenter import Segmenter


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[None]:
    segmenter, consume = Segmenter(runtime), runtime.bus.consume
    catch_up, forget = segmenter.catch_up, partial(on_source_deleted, runtime)
    # More handlers than workers, so that none idles while a handler waits for the store.
    at_once = 4 * runtime.settings.parse_workers
    async with (
        consume(
            READINGS, catch_up, concurrency=at_once, recover=partial(repeat_snapshots, runtime)
        ),
        consume(PINS, catch_up, concurrency=at_once, recover=partial(repeat_pins, runtime)),
        consume(INDEXES, catch_up, concurrency=at_once),
        consume(DELETIONS, forget, concurrency=2, recover=partial(repeat_deletions, runtime)),
        every(SWEEP_SECONDS, segmenter.sweep),
        periodically(runtime, "history", trim_history, passes=HISTORY_PASSES),
    ):
        yield
