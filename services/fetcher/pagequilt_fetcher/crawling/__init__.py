"""Fetching for crawls."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pagequilt.runtime import Runtime


@asynccontextmanager
async def running(runtime: Runtime, client: object, renderer: object) -> AsyncIterator[None]:
    yield
