"""Work that repeats for as long as a service runs."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from pagequilt.errors import UnavailableError

log = logging.getLogger(__name__)

SWEEP_SECONDS = 5.0  # how long work left by a crash waits to be noticed


@asynccontextmanager
async def every(
    seconds: float, work: Callable[[], Awaitable[object]], *, wait_first: bool = False
) -> AsyncIterator[None]:
    """Run `work` every `seconds`. It may be cancelled at any point."""

    async def repeat() -> None:
        if wait_first:
            await asyncio.sleep(seconds)
        while True:
            try:
                await work()
            except UnavailableError as error:
                log.warning("%s", error)
            except Exception:
                log.exception("background work failed")
            await asyncio.sleep(seconds)

    task = asyncio.create_task(repeat())
    try:
        yield
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
