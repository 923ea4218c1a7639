"""`/healthz`, `/readyz` and `/metrics`, on a port that is not meant for the public."""

import asyncio
import socket
from contextlib import AbstractAsyncContextManager, suppress

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from pagequilt.errors import UnavailableError
from pagequilt.messages.queues import QUEUES
from pagequilt.monitoring import metrics
from pagequilt.records.targets import Target
from pagequilt.records.tracks import Track
from pagequilt.service.probes import is_ready, readiness
from pagequilt.service.runtime import Runtime
from pagequilt_launcher import side_server

_MEASURE_SECONDS = 5.0  # half of Prometheus's default scrape timeout


class Probes:
    def __init__(self, *, has_api: bool) -> None:
        self.has_api = has_api
        self.runtime: Runtime | None = None  # None while the services start or drain

    def serving(self, listener: socket.socket) -> AbstractAsyncContextManager[None]:
        app = web.Application()
        app.router.add_get("/healthz", self._healthz)
        app.router.add_get("/readyz", self._readyz)
        app.router.add_get("/metrics", self._metrics)
        app.router.add_route("*", "/{path:.*}", self._other)
        return side_server.serving(app, listener)

    async def _healthz(self, _: web.Request) -> web.Response:
        return web.json_response({"alive": True})

    async def _readyz(self, _: web.Request) -> web.Response:
        parts = await self._readiness()
        return web.json_response(
            parts, status=200 if is_ready(parts, has_api=self.has_api) else 503
        )

    async def _metrics(self, _: web.Request) -> web.Response:
        runtime = self.runtime
        if all((await self._readiness()).values()) and runtime:
            with suppress(UnavailableError, TimeoutError):
                await asyncio.wait_for(_measure(runtime), _MEASURE_SECONDS)
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def _other(self, _: web.Request) -> web.Response:
        if self.runtime:
            raise web.HTTPNotFound
        raise web.HTTPServiceUnavailable(text="pagequilt is waiting for its store or broker.")

    async def _readiness(self) -> dict[str, bool]:
        parts = await readiness(self.runtime) if self.runtime else {"store": False, "bus": False}
        for part, ready in parts.items():
            metrics.READY.labels(part).set(ready)
        return parts


async def _measure(runtime: Runtime) -> None:
    for queue in QUEUES:
        metrics.QUEUE_DEPTH.labels(queue.name).set(await runtime.bus.depth(queue))
    metrics.PARKED.set(await runtime.bus.count_parked())
    metrics.SOURCES_MISSING.set(await runtime.store.count(Track, {"has_missing": True}))
    now = runtime.clock()
    overdue = await runtime.store.find(Target, order="due", above=0, below=now, limit=1)
    metrics.SCHEDULE_LAG.set(now - (overdue[0].due or now) if overdue else 0)
