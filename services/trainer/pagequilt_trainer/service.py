"""The trainer service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from pagequilt.messages.queues import DROPS, SAMPLES
from pagequilt.service.retention import periodically
from pagequilt.service.runtime import Runtime
from pagequilt_trainer.generations import on_samples_stored
from pagequilt_trainer.recovery import request_lost_training
from pagequilt_trainer.retention import LESSON_PASSES, on_components_dropped, trim


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[None]:
    async with (
        runtime.bus.consume(
            SAMPLES,
            partial(on_samples_stored, runtime),
            concurrency=16,  # so that their reads and writes share requests
            recover=partial(request_lost_training, runtime),
        ),
        runtime.bus.consume(DROPS, partial(on_components_dropped, runtime)),
        periodically(runtime, "signatures", trim, passes=LESSON_PASSES),
    ):
        yield
