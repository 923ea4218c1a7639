"""A connection to RabbitMQ that is made again when it is next needed.

aio-pika's own robust connection cancels running handlers when the broker restarts, and does not
notice a queue that was deleted.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

import aio_pika
from aio_pika.abc import AbstractChannel, AbstractConnection, AbstractQueue
from aio_pika.exceptions import (
    CONNECTION_EXCEPTIONS,
    InvalidFrameError,
    ProbableAuthenticationError,
)
from yarl import URL

from pagequilt.errors import InputError, PagequiltError, UnavailableError

log = logging.getLogger(__name__)

ANSWER_SECONDS = 15.0  # a frozen broker would leave a caller waiting for ever
_HEARTBEAT_SECONDS = 20
_RETRY_SECONDS = 0.5
_VERIFY_SECONDS = 20.0
_CLOSE_SECONDS = 3.0

Subscribe = Callable[[AbstractChannel], Awaitable[AbstractQueue]]


@asynccontextmanager
async def answering(seconds: float = ANSWER_SECONDS) -> AsyncIterator[None]:
    """Turn every way in which the broker can fail into UnavailableError."""
    task = asyncio.current_task()
    assert task
    cancellations = task.cancelling()
    try:
        async with asyncio.timeout(seconds):
            yield
    except asyncio.CancelledError:
        # A closing connection cancels the calls that wait on it.
        raise UnavailableError("RabbitMQ is not available: the connection closed.") from None
    except TimeoutError:
        raise UnavailableError(f"RabbitMQ did not answer within {seconds:g} seconds.") from None
    except CONNECTION_EXCEPTIONS as error:
        cause = str(error)[:300] or type(error).__name__
        raise UnavailableError(f"RabbitMQ is not available: {cause}.") from error
    finally:
        # The client can swallow our own cancellation, and a loop around it would then never end.
        if task.cancelling() > cancellations:
            raise asyncio.CancelledError


async def close_quietly(closable: AbstractChannel | AbstractConnection) -> None:
    with suppress(UnavailableError):
        async with answering(_CLOSE_SECONDS):
            await closable.close()


def read_url(text: str) -> URL:
    try:
        url = URL(text)
        if url.host and not url.fragment and "@" not in url.raw_path:
            return url.update_query({"heartbeat": _HEARTBEAT_SECONDS, **url.query})
    except ValueError:
        pass
    raise InputError(
        "PAGEQUILT_AMQP_URL cannot be used. Its form is amqp://user:password@host:5672/vhost, "
        "with any : / ? # @ % in the password percent-encoded."
    )


def explain_refusal(error: UnavailableError) -> PagequiltError:
    """Waiting does not mend a wrong password."""
    cause = error.__cause__
    if isinstance(cause, ProbableAuthenticationError) and "ACCESS_REFUSED" in str(cause):
        return PagequiltError("RabbitMQ refused the user name or password in PAGEQUILT_AMQP_URL.")
    if isinstance(cause, InvalidFrameError) and "Connection.OpenOk" in str(cause):
        # A broker that is still starting answers alike, so this one is worth waiting for.
        return UnavailableError(
            "RabbitMQ has no such virtual host as PAGEQUILT_AMQP_URL names, or its user may not "
            "use it."
        )
    return error


async def _until_lost(channel: AbstractChannel, queue_name: str, lost: asyncio.Event) -> None:
    """A missed notice would stall the queue for good, so also ask the broker now and then."""
    while True:
        with suppress(TimeoutError):
            await asyncio.wait_for(lost.wait(), _VERIFY_SECONDS)
            return
        async with answering():
            queue = await channel.declare_queue(queue_name, passive=True)
        if not queue.declaration_result.consumer_count:
            return


class Link:
    def __init__(self, url: URL) -> None:
        self._url = url
        self._connection: AbstractConnection | None = None
        self._connecting = asyncio.Lock()
        self._failing: set[Subscribe] = set()

    @property
    def has_its_subscriptions(self) -> bool:
        return not self._failing

    async def new_channel(self) -> AbstractChannel:
        async with self._connecting:
            if not (self._connection and self._connection.connected.is_set()):
                await self.close()
                self._connection = await aio_pika.connect(self._url)
            connection = self._connection
        return await connection.channel(on_return_raises=True)

    @asynccontextmanager
    async def borrowed_channel(
        self, seconds: float = ANSWER_SECONDS
    ) -> AsyncIterator[AbstractChannel]:
        """A channel for one errand. Closing it puts back the messages that were only looked at."""
        channel = None
        try:
            async with answering(seconds):
                yield (channel := await self.new_channel())
        finally:
            if channel:
                await close_quietly(channel)

    @asynccontextmanager
    async def subscribed(self, subscribe: Subscribe) -> AsyncIterator[Callable[[], None]]:
        """Call `subscribe` on a new channel now, and again whenever the subscription is lost.

        Gives a function that has it made again.
        """
        tried, lost = asyncio.Event(), asyncio.Event()

        async def hold() -> None:
            nonlocal lost
            lost = this_lost = asyncio.Event()
            channel = None
            try:
                async with answering():
                    channel = await self.new_channel()
                    channel.close_callbacks.add(lambda *_: this_lost.set())
                    underlay = await channel.get_underlay_channel()
                    underlay.on_consumer_cancel_callbacks.add(lambda _: this_lost.set())
                    queue = await subscribe(channel)
                self._failing.discard(subscribe)
                tried.set()
                await _until_lost(channel, queue.name, this_lost)
            finally:
                if channel:
                    await close_quietly(channel)

        async def keep() -> None:
            while True:
                try:
                    await hold()
                except Exception as error:
                    if subscribe not in self._failing:
                        is_outage = isinstance(error, UnavailableError)
                        (log.warning if is_outage else log.exception)("%s", error)
                    self._failing.add(subscribe)
                    tried.set()
                await asyncio.sleep(_RETRY_SECONDS)

        keeper = asyncio.create_task(keep())
        try:
            await tried.wait()
            yield lambda: lost.set()
        finally:
            keeper.cancel()
            await asyncio.wait([keeper])
            self._failing.discard(subscribe)

    async def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await close_quietly(connection)
