"""`/healthz`, `/readyz` and `/metrics`, on a port that is not meant for the public."""

import asyncio
import json
import socket
from contextlib import AbstractAsyncContextManager, suppress

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from pagequilt.errors import UnavailableError
from pagequilt.messages.queues import QUEUES
from pagequilt.monitoring import metrics
from pagequilt.records.targets import Target
from pagequilt.records.tracks import Track
from pagequilt.service.probes import is_ready, readiness
from pagequilt.service.runtime import Runtime

_MEASURE_SECONDS = 5.0  # half of Prometheus's default scrape timeout
_JSON, _TEXT = "application/json; charset=utf-8", "text/plain; charset=utf-8"


class Probes:
    def __init__(self, *, has_api: bool) -> None:
        self.has_api = has_api
        self.runtime: Runtime | None = None  # None while the services start or drain

    def serving(self, listener: socket.socket) -> AbstractAsyncContextManager[None]:
        # Imported late: it takes 8 MB, and `serve` seldom opens this port.
        from aiohttp import web

        from pagequilt_launcher import side_server

        async def respond(request: web.Request) -> web.Response:
            is_read = request.method in ("GET", "HEAD")
            status, kind, body = await self._answer(request.path if is_read else "")
            return web.Response(status=status, body=body, headers={"Content-Type": kind})

        app = web.Application()
        app.router.add_route("*", "/{path:.*}", respond)
        return side_server.serving(app, listener)

    async def _answer(self, path: str) -> tuple[int, str, bytes]:
        """The status, the content type and the body."""
        runtime = self.runtime
        if path == "/healthz":
            return 200, _JSON, b'{"alive": true}'
        if path == "/readyz":
            parts = await self._readiness()
            status = 200 if is_ready(parts, has_api=self.has_api) else 503
            return status, _JSON, json.dumps(parts).encode()
        if path == "/metrics":
            if all((await self._readiness()).values()) and runtime:
                with suppress(UnavailableError, TimeoutError):
                    await asyncio.wait_for(_measure(runtime), _MEASURE_SECONDS)
            return 200, CONTENT_TYPE_LATEST, generate_latest()
        if runtime:
            return 404, _TEXT, b"404: Not Found"
        return 503, _TEXT, b"pagequilt is waiting for its store or broker."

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
