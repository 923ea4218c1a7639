"""Sparing a site the same request for each user who follows a page.

Every source keeps a schedule and a history of its own. Where another's scheduled fetch has just
brought the page, a scheduled check uses that answer. A user's request always asks the site, and a
failure is never passed on.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pagequilt.blobs.compression import unpack
from pagequilt.records.sources import Source
from pagequilt.records.targets import Target
from pagequilt.service.runtime import Runtime
from pagequilt_fetcher.answers import Loaded
from pagequilt_fetcher.checks.recording import Attempt, is_requested, options_for, share_key_of

WAIT_SECONDS = 3.0  # for a fetch that is under way; a slower site is asked again


class SharedFetches:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._under_way: dict[str, asyncio.Future[None]] = {}

    @asynccontextmanager
    async def borrowing(self, source: Source, target: Target) -> AsyncIterator[Attempt | None]:
        """An answer to use; or None, and then others wait for the fetch made in this context."""
        key = self._key_of(source, target)
        if key in self._under_way:
            await asyncio.wait([self._under_way[key]], timeout=WAIT_SECONDS)
        is_first = key and key not in self._under_way
        if is_first:
            self._under_way[key] = asyncio.get_running_loop().create_future()
        try:
            yield await self._borrow(key, target) if key else None
        finally:
            if is_first:
                self._under_way.pop(key).set_result(None)

    def _key_of(self, source: Source, target: Target) -> str:
        if is_requested(target) or target.latest is None:
            return ""
        options = options_for(source, target, self._runtime.clock())
        must_compare = source.render_mode == "auto" and options.needs_browser is None
        return "" if must_compare else share_key_of(source, target)

    async def _borrow(self, key: str, target: Target) -> Attempt | None:
        store = self._runtime.store
        # Never an answer from before this target's own last one, so time only goes forward.
        since = max(self._runtime.clock() - target.interval / 2, target.checked_at or 0.0)
        found = await store.find(
            Target, {"share_key": key}, order="shared_at", above=since, descending=True, limit=1
        )
        for other in found:
            last = other.latest
            if last and other.shared_at and (packed := await store.get_blob(last.blob)):
                page = Loaded(
                    url=last.url,
                    content_type=last.content_type,
                    is_html=last.is_html,
                    body=unpack(packed),
                    rendered=last.rendered,
                    had_outage=other.had_outage,
                )
                return Attempt(other.shared_at, page, is_borrowed=True)
        return None
