"""Noticing that the page of an open watch has been read. Each user has a task of their own."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from itertools import islice
from typing import cast

from fastapi import Request

from pagequilt.background import cancel_all, every
from pagequilt.errors import UnavailableError
from pagequilt.fairness import Claim, current_claim
from pagequilt.messages.sources import SourceTouched
from pagequilt.records.accounts import User
from pagequilt.records.imports import ImportedWatch
from pagequilt.service.retention import periodically
from pagequilt.service.runtime import Runtime
from pagequilt.store import Key
from pagequilt_composer.imports.applying import apply_watches
from pagequilt_composer.imports.saving import expire_reports

log = logging.getLogger(__name__)

SWEEP_SECONDS = 60.0  # for word that was lost, and for the imports of a replica that has died
_BATCH = 25  # sources, whose tiles are added to a page in one write


class OpenWatches:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._owners: dict[str, str] = {}  # by source
        self._due: dict[str, dict[str, None]] = {}  # each owner's sources, in order
        self._tasks: dict[str, asyncio.Task[None]] = {}

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        runtime = self._runtime
        try:
            async with (
                runtime.bus.listen(
                    SourceTouched, ["source.touched"], lambda m: self.wake(m.source_ids)
                ),
                every(SWEEP_SECONDS, self.sweep),
                periodically(runtime, "imports", expire_reports),
            ):
                yield
        finally:
            await cancel_all(self._tasks.values())

    def expect(self, rows: Iterable[ImportedWatch]) -> None:
        self._owners |= {row.source_id: row.owner_id for row in rows if row.is_open}

    def wake(self, source_ids: Iterable[str]) -> None:
        for id in source_ids:
            if owner := self._owners.get(id):
                self._due.setdefault(owner, {})[id] = None
                if owner not in self._tasks:
                    self._tasks[owner] = asyncio.create_task(self._serve(owner))

    async def sweep(self, **owned: str) -> None:
        where: dict[str, Key] = {**owned, "is_open": True}
        async for rows in self._runtime.store.batches(ImportedWatch, where, size=100):
            # A known source that waits for a better snapshot is left to its next check.
            due = [
                r.source_id for r in rows if r.state == "pending" or r.source_id not in self._owners
            ]
            self.expect(rows)
            self.wake(due)
            await asyncio.sleep(0)

    async def _serve(self, owner: str) -> None:
        current_claim.set(Claim(owner, "first"))
        due = self._due[owner]
        try:
            while batch := list(islice(due, _BATCH)):
                for id in batch:
                    del due[id]
                await self._apply(owner, batch)
                await asyncio.sleep(0)
        finally:
            del self._tasks[owner], self._due[owner]

    async def _apply(self, owner: str, batch: list[str]) -> None:
        """After a failure the sources are forgotten, so the next sweep takes them for new."""
        try:
            user = await self._runtime.store.get(User, owner)
            is_there = user is not None and not user.leaving
            still = await apply_watches(self._runtime, user, batch) if user and is_there else set()
            for id in set(batch) - still - self._due[owner].keys():
                self._owners.pop(id, None)
            return
        except UnavailableError as error:
            log.warning("%s", error)
        except Exception:
            log.exception("imported watches could not be applied")
        for id in batch:
            self._owners.pop(id, None)


def open_watches_of(request: Request) -> OpenWatches:
    return cast(OpenWatches, request.app.state.open_watches)
