"""`pagequilt serve` as a process of its own, with default settings but for the pace and guard."""

import asyncio
import signal
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.quilt import Process, Quilt, client_for, environment_for


@dataclass(frozen=True)
class Server:
    quilt: Quilt
    pid: int


@asynccontextmanager
async def serve(
    prepare: Callable[[dict[str, str]], Awaitable[None]] | None = None,
) -> AsyncIterator[Server]:
    """`prepare` gets the environment first, and can fill the store."""
    with tempfile.TemporaryDirectory(prefix="pagequilt-bench-") as name:
        environment = environment_for(Path(name, "data"))
        if prepare:
            await prepare(environment)
        process = Process(["serve"], environment, Path(name, "serve.log"))
        process.start()
        try:
            async with client_for(environment) as api:
                quilt = Quilt(api)
                await quilt.until_ready()
                yield Server(quilt, process.popen.pid)
        finally:
            await asyncio.to_thread(process.stop, signal.SIGTERM)
