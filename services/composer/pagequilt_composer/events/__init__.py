"""Events for subscribers: the log, streams, history, feeds, webhooks and notifications."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter

from pagequilt.outbound import Outbound
from pagequilt.retention import periodically
from pagequilt.runtime import Runtime
from pagequilt_composer.events import (
    asyncapi,
    deliveries,
    feeds,
    history,
    log,
    subscriptions,
    targets,
)
from pagequilt_composer.events.dispatcher import Dispatcher
from pagequilt_composer.events.housekeeping import forget_user, tidy
from pagequilt_composer.events.sending import Sender

__all__ = ["forget_user", "router", "running"]

router = APIRouter()
for _part in (log, history, subscriptions, deliveries, targets, feeds, asyncapi):
    router.include_router(_part.router)


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[None]:
    async with (
        Outbound(runtime.settings) as outbound,
        Dispatcher(Sender(runtime, outbound)).running(),
        periodically(runtime, "deliveries", tidy),
    ):
        yield
