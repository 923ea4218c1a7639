"""The background work of groups: searching each row's page as it arrives, and pinning the finds.

All that is left to do is in the rows, so a restart loses nothing and two replicas do no harm.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from pagequilt.background import SWEEP_SECONDS, cancel_all, every
from pagequilt.errors import UnavailableError
from pagequilt.fairness import Claim, current_claim
from pagequilt.records.groups import Group, Row, Search
from pagequilt.records.sources import Source
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError
from pagequilt_composer.groups.removing import drop_preview
from pagequilt_composer.groups.settling import has_work, settle
from pagequilt_composer.http.live import ANY_GROUP, ChangeNotifier, Watch
from pagequilt_composer.sources.status import load_statuses

log = logging.getLogger(__name__)

QUIET_SECONDS = 0.25  # between two looks at the waiting rows, so that a burst of pages is one
LATER_SECONDS = 30.0  # between two looks at the rows that lack a field


class Finder:
    def __init__(self, runtime: Runtime, notifier: ChangeNotifier, watch: Watch) -> None:
        self._runtime = runtime
        self._notifier = notifier
        self._watch = watch
        # One task for each user: nobody waits for another's list, or takes more than one worker.
        self._tasks: dict[str, asyncio.Task[None]] = {}

    async def look_soon(self) -> None:
        await self._watch.wait(SWEEP_SECONDS)
        waiting = await self._start("soon")
        if self._notifier.set_ids(self._watch, {ANY_GROUP, *waiting}):
            self._watch.changed.set()  # a page may have arrived before it was watched

    async def look_later(self) -> None:
        runtime = self._runtime
        await self._start("later")
        async for group in runtime.store.scan(Group, order="preview_until", below=runtime.clock()):
            await drop_preview(runtime, group)

    async def stop(self) -> None:
        await cancel_all(self._tasks.values())

    async def _start(self, search: Search) -> set[str]:
        """Start on the rows that have work. Returns the sources of the others."""
        store, waiting, ready = self._runtime.store, set(), defaultdict(list)
        async for batch in store.batches(Row, {"search": search}):
            rows = [row for row in batch if row.owner_id not in self._tasks]
            sources = await store.get_many(Source, [row.source_id for row in rows])
            statuses = await load_statuses(store, list(sources.values()))
            for row in rows:
                if has_work(row, statuses.get(row.source_id)):
                    ready[row.owner_id].append(row)
                else:
                    waiting.add(row.source_id)
        for owner_id, rows in ready.items():
            if owner_id not in self._tasks:
                self._tasks[owner_id] = asyncio.create_task(self._work(owner_id, rows))
        return waiting

    async def _work(self, owner_id: str, rows: list[Row]) -> None:
        current_claim.set(Claim(owner_id, "first"))
        has_failed = False
        try:
            for row in rows:
                try:
                    with suppress(ConflictError):  # it was edited, and the next look sees how
                        await settle(self._runtime, row.id)
                except UnavailableError as error:
                    log.warning("%s", error)
                    return
                except Exception:
                    log.exception("row %s could not be searched", row.id)
                    has_failed = True
        finally:
            del self._tasks[owner_id]
        if not has_failed:  # what failed is tried at the next sweep, and not at once
            self._watch.changed.set()


@asynccontextmanager
async def running(runtime: Runtime, notifier: ChangeNotifier) -> AsyncIterator[None]:
    with notifier.watching([ANY_GROUP]) as watch:
        finder = Finder(runtime, notifier, watch)
        try:
            async with (
                every(QUIET_SECONDS, finder.look_soon),
                every(LATER_SECONDS, finder.look_later),
            ):
                yield
        finally:
            await finder.stop()
