"""Events for subscribers: the log, streams, history, feeds, webhooks and notifications."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter

from pagequilt.runtime import Runtime

router = APIRouter()


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[None]:
    yield
