"""The page index, which the segmenter brings up to date only when it is asked for."""

import time

from pagequilt.messages.sources import IndexRequested
from pagequilt.records.sources import Source
from pagequilt.records.tracks import PageIndex
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt_composer.http.live import ChangeNotifier
from pagequilt_composer.sources.status import Status

WAIT_SECONDS = 10.0  # past this, the older index is given, and the answer says so
POLL_SECONDS = 0.5


async def stored_index(store: Store, source: Source) -> PageIndex | None:
    """None if the index is of a URL that the source has since left."""
    index = await store.get(PageIndex, source.id)
    return index if index and index.attachment == source.attachment else None


def is_behind(index: PageIndex | None, status: Status) -> bool:
    return (index.snapshot if index else 0) < (status.snapshot or 0)


async def fresh_index(
    runtime: Runtime, notifier: ChangeNotifier, status: Status
) -> PageIndex | None:
    source = status.source
    index = await stored_index(runtime.store, source)
    if not is_behind(index, status):
        return index
    deadline = time.monotonic() + WAIT_SECONDS
    with notifier.watching([source.id]) as watch:
        if not await runtime.bus.offer(IndexRequested(source_id=source.id)):
            return index
        while is_behind(index, status) and time.monotonic() < deadline and not notifier.closing:
            await watch.wait(POLL_SECONDS)
            index = await stored_index(runtime.store, source)
    return index
