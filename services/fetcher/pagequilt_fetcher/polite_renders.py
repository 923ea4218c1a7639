"""The site's permits for one render. Each lasts from a top-level request to its whole answer."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager

from pagequilt_fetcher.pacing import Urgency
from pagequilt_fetcher.polite import PoliteClient


class RenderPermits:
    def __init__(self, client: PoliteClient, urgency: Urgency) -> None:
        self._client = client
        self._urgency = urgency
        self._permit = AsyncExitStack()

    async def check_url(self, url: str) -> None:
        await self.release()
        await self._permit.enter_async_context(self._client.permit(url, self._urgency))
        self._urgency = Urgency.UNDER_WAY

    async def on_answer(self, url: str, status: int, headers: Mapping[str, str]) -> None:
        await self._client.pause_if_asked(url, status, headers)
        await self.release()

    async def release(self) -> None:
        await self._permit.aclose()


@asynccontextmanager
async def permits_for(
    client: PoliteClient, url: str, urgency: Urgency
) -> AsyncIterator[RenderPermits]:
    await client.admit(url)  # so that no tab is opened just to wait for robots.txt
    permits = RenderPermits(client, urgency)
    try:
        yield permits
    finally:
        await permits.release()
