"""The heartbeat of a server-sent event stream."""

from collections.abc import AsyncIterator, Collection

from fastapi import Request

from pagequilt_composer.http.access import user_of
from pagequilt_composer.http.live import current_notifier

POLL_SECONDS = 15.0


async def wake_ups(
    request: Request, ids: Collection[str] = (), *, seconds: float = POLL_SECONDS
) -> AsyncIterator[None]:
    """Yield now, after each change to these sources, pages or users, and every `seconds`.

    Ends when the server stops, or the request's session or token is no longer good.
    """
    notifier = await current_notifier(request)
    with notifier.watching(ids) as watch:
        while not notifier.closing and await user_of(request):
            yield
            await watch.wait(seconds)
