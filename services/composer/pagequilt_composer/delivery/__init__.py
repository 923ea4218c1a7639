"""Getting events to subscribers: webhooks, mail, notifications and feeds."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter

from pagequilt.service.retention import periodically
from pagequilt.service.runtime import Runtime
from pagequilt.web.outbound import Outbound
from pagequilt_composer.delivery import (
    asyncapi,
    deliveries,
    feeds,
    preferences,
    previews,
    subscriptions,
    targets,
)
from pagequilt_composer.delivery.dispatcher import Dispatcher
from pagequilt_composer.delivery.housekeeping import forget_user, tidy
from pagequilt_composer.delivery.mail import confirming, server, stopping
from pagequilt_composer.delivery.sending import Sender

__all__ = ["forget_user", "router", "running"]

router = APIRouter()
for _part in (
    *(subscriptions, previews, deliveries, targets, feeds, asyncapi),
    *(preferences, confirming, server, stopping),
):
    router.include_router(_part.router)


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[None]:
    async with (
        Outbound(runtime.settings) as outbound,
        Dispatcher(Sender(runtime, outbound)).running(),
        periodically(runtime, "deliveries", tidy),
    ):
        yield
