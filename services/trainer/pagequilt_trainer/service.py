"""The trainer service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from pagequilt.queues import SAMPLES
from pagequilt.runtime import Runtime
from pagequilt_trainer.generations import on_samples_stored


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[None]:
    async with runtime.bus.consume(SAMPLES, partial(on_samples_stored, runtime), concurrency=2):
        yield
