"""Work that goes on beside the handlers, for as long as a service runs."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress

from pagequilt.errors import UnavailableError

log = logging.getLogger(__name__)

SWEEP_SECONDS = 5.0  # how long work left by a crash waits to be noticed


@asynccontextmanager
async def every(
    seconds: float, work: Callable[[], Awaitable[object]], *, wait_first: bool = False
) -> AsyncIterator[None]:
    """Run `work` every `seconds`. It may be cancelled at any point."""

    task: asyncio.Task[None] | None = None

    async def repeat() -> None:
        while True:
            try:
                await work()
            except UnavailableError as error:
                log.warning("%s", error)
            except Exception:
                log.exception("background work failed")
            await asyncio.sleep(seconds)

    def start() -> None:
        nonlocal task
        task = asyncio.create_task(repeat())

    # Most leases end before their first renewal, and a timer costs far less than a task.
    timer = asyncio.get_running_loop().call_later(seconds, start) if wait_first else None
    if not wait_first:
        start()
    try:
        yield
    finally:
        if timer:
            timer.cancel()
        if task:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task


async def cancel_all(tasks: Iterable[asyncio.Task[object]]) -> None:
    """Returns when they have all ended, whatever they raised."""
    tasks = list(tasks)  # a task may take itself out of its owner's set as it ends
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
