"""Keeping a burst of checks from holding up the API, which shares their event loop.

The loop runs all that is ready before it looks for a new request, however long that takes.
"""

import asyncio
import time
from weakref import WeakKeyDictionary

LONGEST_RUN_SECONDS = 0.008  # of CPU; shorter runs would share fewer commits

_began: WeakKeyDictionary[asyncio.AbstractEventLoop, float] = WeakKeyDictionary()


async def give_way() -> None:
    """Call it before a step of a check. It waits only if others have used up this run."""
    loop = asyncio.get_running_loop()
    while loop in _began:
        if time.thread_time() - _began[loop] <= LONGEST_RUN_SECONDS:
            return
        await asyncio.sleep(0)
    _began[loop] = time.thread_time()
    loop.call_soon(_began.pop, loop)
