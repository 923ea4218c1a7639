"""Mirroring what clips need to look right."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pagequilt.runtime import Runtime


@asynccontextmanager
async def running(runtime: Runtime, client: object) -> AsyncIterator[None]:
    yield
