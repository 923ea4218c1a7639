"""Waiting for a condition rather than for a time."""

import asyncio
import inspect
import time

PATIENCE_SECONDS = 90


async def eventually(probe, what="the condition", seconds=PATIENCE_SECONDS):
    """Call `probe`, which may be async, until it returns something true, and return that."""
    deadline = time.monotonic() + seconds
    pause = 0.005
    while True:
        result = probe()
        if result := (await result if inspect.isawaitable(result) else result):
            return result
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        await asyncio.sleep(pause)
        pause = min(pause * 1.5, 0.25)
