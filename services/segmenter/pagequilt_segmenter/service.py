"""The segmenter service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from pagequilt.background import SWEEP_SECONDS, every
from pagequilt.messages.queues import READINGS
from pagequilt.service.retention import LESSON_PASSES, periodically
from pagequilt.service.runtime import Runtime
from pagequilt_segmenter.recovery import request_lost_readings
from pagequilt_segmenter.retention import HISTORY_PASSES, trim_history, trim_samples
from pagequilt_segmenter.segmenter import Segmenter


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[None]:
    segmenter = Segmenter(runtime)
    # More handlers than workers, so that none idles while a handler waits for the store.
    concurrency = 4 * runtime.settings.parse_workers
    async with (
        runtime.bus.consume(
            READINGS,
            segmenter.on_reading_requested,
            concurrency=concurrency,
            recover=partial(request_lost_readings, runtime),
        ),
        every(SWEEP_SECONDS, segmenter.sweep),
        periodically(runtime, "samples", trim_samples, passes=LESSON_PASSES),
        periodically(runtime, "history", trim_history, passes=HISTORY_PASSES),
    ):
        yield
