"""pagequilt as a watcher in a contest: one process, or the five services."""

import asyncio
import json
import signal
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from benchmarks.rows import require
from pagequilt.blobs.snapshots import readable_checks
from pagequilt.records.sources import Source
from pagequilt.records.targets import Target
from pagequilt.records.tracks import Track
from pagequilt.settings import read_settings
from pagequilt.store import Store
from pagequilt_launcher.options import SERVICES
from pagequilt_launcher.wiring import open_store
from tests.faults.fleet import PATIENCE_SECONDS, Replica
from tests.support.quilt import Quilt, client_for, environment_for
from tests.support.waiting import eventually

_POLL_SECONDS = 0.1


class Pagequilt:
    """Its progress is read from the store, so that waiting for it costs it nothing."""

    def __init__(self, quilt: Quilt, store: Store, pids: Sequence[int]) -> None:
        self.pids = pids
        self._quilt = quilt
        self._store = store
        self._sources: list[str] = []
        self._components: list[tuple[str, str]] = []

    async def follow(self, url: str, selectors: Sequence[str]) -> None:
        self._sources.append(source := await self._quilt.add_source(url, render="auto"))
        self._components += [(source, await self._quilt.pin(source, each)) for each in selectors]

    async def settle(self) -> None:
        pass

    async def check_all(self) -> None:
        before = await self._checks()
        await self._quilt.post("/v1/sources/bulk", {"ids": self._sources, "action": "refresh"})

        async def are_done() -> bool:
            await asyncio.sleep(_POLL_SECONDS)
            return all(now > was for now, was in zip(await self._checks(), before, strict=True))

        await eventually(are_done, "a round of checks", PATIENCE_SECONDS)

    async def outcomes(self) -> list[tuple[int, str]]:
        found = []
        for source, component in self._components:
            events = [e for e in await self._quilt.events(source) if e["subject"] == component]
            kinds = {event["type"] for event in events}
            require(kinds == {"component.updated"}, f"a block's events are of the types {kinds}")
            found.append((len(events), json.dumps(events[-1]["data"]["change"])))
        return found

    async def _checks(self) -> list[int]:
        store = self._store
        sources = (await store.get_many(Source, self._sources)).values()
        targets = await store.get_many(Target, [each.target_id for each in sources])
        tracks = await store.get_many(Track, self._sources)
        return [
            await readable_checks(store, s, targets[s.target_id], tracks[s.id]) for s in sources
        ]


@asynccontextmanager
async def pagequilt(**settings: str) -> AsyncIterator[Pagequilt]:
    """As separate services if `settings` name the servers. It has no browser."""
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pagequilt-bench-")))
        environment = environment_for(folder / "data", **settings) | {"PATH": str(folder)}
        commands = [["run", name] for name in SERVICES] if "mongo_url" in settings else [["serve"]]
        replicas = [Replica(each[-1], each, environment, folder) for each in commands]
        for replica in replicas:
            replica.start()
            stack.push_async_callback(asyncio.to_thread, replica.stop, signal.SIGTERM)
        for replica in replicas:
            await eventually(replica.has_started, f"{replica.name} to start", PATIENCE_SECONDS)
        quilt = Quilt(await stack.enter_async_context(client_for(replicas[-1].environment)))
        await quilt.until_ready()
        store = await stack.enter_async_context(open_store(read_settings(environment)))
        yield Pagequilt(quilt, store, [replica.popen.pid for replica in replicas])
        errors = [error for replica in replicas for error in replica.errors()]
        require(not errors, "\n".join(errors))
