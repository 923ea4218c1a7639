"""Durable queues that deliver at least once, and live copies for whoever listens."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from pagequilt.errors import UnavailableError

_OFFER_SECONDS = 1.0
_offers: set[asyncio.Task[bool]] = set()  # the event loop alone would not keep them

Recover = Callable[[], Awaitable[None]]
FormerQueues = Mapping[str, tuple[str, ...]]  # an earlier version's queues, with their topics


class Message(BaseModel):
    """Carries ids, not pages. Messages repeat and overtake each other."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @property
    def topic(self) -> str:
        """The routing key."""
        raise NotImplementedError


M = TypeVar("M", bound=Message)


@dataclass(frozen=True)
class Queue(Generic[M]):
    """Declared when the bus opens, so it collects messages before its first consumer starts."""

    name: str
    message: type[M]
    topics: tuple[str, ...]

    def can_read(self, topic: str, body: bytes) -> bool:
        try:
            self.message.model_validate_json(body)
        except ValidationError:
            return False
        return topic in self.topics


@dataclass(frozen=True)
class Parked:
    """A message that was malformed or kept failing."""

    queue: str
    topic: str
    body: bytes
    error: str


class Bus(ABC):
    """Also carries `pagequilt.logs.trace_id` from the publisher to the handler."""

    @abstractmethod
    async def publish(self, *messages: Message) -> None:
        """Send in order, and return once all would survive a crash; else UnavailableError.

        A message whose topic no queue takes goes to listeners only.
        """

    async def offer(self, *messages: Message) -> bool:
        """Publish for a caller who can do without, and must not wait long.

        False if the broker is down. One that is only slow still gets the messages.
        """

        async def attempt() -> bool:
            with suppress(UnavailableError):
                await self.publish(*messages)
                return True
            return False

        _offers.add(sending := asyncio.create_task(attempt()))
        sending.add_done_callback(_offers.discard)
        await asyncio.wait([sending], timeout=_OFFER_SECONDS)
        return not sending.done() or sending.result()

    @abstractmethod
    def consume(
        self,
        queue: Queue[M],
        handler: Callable[[M], Awaitable[None]],
        *,
        concurrency: int = 1,
        recover: Recover | None = None,
    ) -> AbstractAsyncContextManager[None]:
        """Handle the queue's messages, shared with other replicas, while the context is open.

        A handler that raises is retried with backoff, then its message is parked; but
        UnavailableError and BusyError are retried for as long as they last. Leaving waits for
        running handlers.

        `recover` finds in the store what the queue should hold, and asks for it again. It is
        called whenever messages may be gone: when the queue had no consumer, as after a restore
        or an upgrade, and when it was deleted.
        """

    @abstractmethod
    def listen(
        self, message: type[M], topics: Sequence[str], handler: Callable[[M], None]
    ) -> AbstractAsyncContextManager[None]:
        """Give this process its own copy of each message. An outage loses copies."""

    @abstractmethod
    async def depth(self, queue: Queue[M]) -> int:
        """How many messages wait for a consumer."""

    @abstractmethod
    async def parked(self, limit: int = 100) -> list[Parked]: ...

    @abstractmethod
    async def count_parked(self) -> int: ...

    @abstractmethod
    async def release_parked(self, queue: str | None = None, *, discard: bool = False) -> int:
        """Put parked messages back on their queues, or discard them, and say how many."""

    @abstractmethod
    async def is_ready(self) -> bool: ...
