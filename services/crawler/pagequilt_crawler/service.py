"""The crawler service."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pagequilt.runtime import Runtime


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[None]:
    yield
