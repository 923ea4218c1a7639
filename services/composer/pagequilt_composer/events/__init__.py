"""Events for subscribers: the log, streams, history, feeds, webhooks and notifications."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter

from pagequilt.runtime import Runtime
from pagequilt_composer.events import log

router = APIRouter()
router.include_router(log.router)


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[None]:
    yield


async def forget_user(runtime: Runtime, user_id: str) -> None:
    return
