"""Waiting for the fetcher to mirror something."""

import asyncio

from pagequilt.bus import Message
from pagequilt.records.assets import Look
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt.store.port import R

WAIT_SECONDS = 10.0  # after which a clip is shown without its look


async def wait_for(store: Store, kind: type[R], id: str, seconds: float = WAIT_SECONDS) -> R | None:
    deadline = asyncio.get_running_loop().time() + seconds
    pause = 0.02
    while (record := await store.get(kind, id)) is None:
        if asyncio.get_running_loop().time() > deadline:
            break
        await asyncio.sleep(pause := min(pause * 1.5, 0.3))
    return record


async def look_on_request(
    runtime: Runtime, id: str, request: Message, seconds: float = WAIT_SECONDS
) -> Look | None:
    """Only pinned components get their looks unasked."""
    if look := await runtime.store.get(Look, id):
        return look
    if not await runtime.bus.offer(request):
        return None
    return await wait_for(runtime.store, Look, id, seconds)
