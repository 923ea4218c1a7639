"""Asking again for work whose message may be gone. The store knows what is still to be done."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from pagequilt.bus.port import Recover
from pagequilt.errors import UnavailableError

log = logging.getLogger(__name__)

_RETRY_SECONDS = 2.0


@asynccontextmanager
async def recovering(recover: Recover | None) -> AsyncIterator[Callable[[], None]]:
    """Gives a function that has `recover` run in the background, until it has succeeded."""
    needed = asyncio.Event()

    async def when_needed() -> None:
        while recover:
            await needed.wait()
            needed.clear()
            try:
                await recover()
                continue
            except UnavailableError as error:
                log.warning("%s", error)
            except Exception:
                log.exception("could not look for lost work")
            await asyncio.sleep(_RETRY_SECONDS)
            needed.set()

    task = asyncio.create_task(when_needed())
    try:
        yield needed.set
    finally:
        task.cancel()
        await asyncio.wait([task])
