"""What becomes of a delivered message. Both adapters follow the same rules."""

import asyncio
import logging
import secrets
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cache

from pydantic import ValidationError

from pagequilt.bus.port import M, Message, Queue
from pagequilt.errors import BusyError, UnavailableError
from pagequilt.monitoring.logs import trace_id
from pagequilt.monitoring.metrics import MESSAGES, QUEUE_LAG

log = logging.getLogger(__name__)

RETRY_DELAYS = (1.0, 5.0, 25.0, 125.0)  # seconds after each failure; the next failure parks

_lag_of, _count_of = cache(QUEUE_LAG.labels), cache(MESSAGES.labels)


@dataclass(frozen=True, slots=True)
class Envelope:
    topic: str
    body: bytes
    trace: str
    sent_at: float
    failures: int = 0


@dataclass(frozen=True)
class Retry:
    delay: float
    failures: int
    is_put_back: bool = False  # it was not even begun


@dataclass(frozen=True)
class Park:
    error: str


def envelope_of(message: Message) -> Envelope:
    body = message.__pydantic_serializer__.to_json(message)
    return Envelope(message.topic, body, trace_id.get() or secrets.token_hex(8), time.time())


async def handle(
    queue: Queue[M],
    handler: Callable[[M], Awaitable[None]],
    envelope: Envelope,
    delays: Sequence[float],
) -> Retry | Park | None:
    """Run the handler, in a task of the message's own. None means that the message is done."""
    trace_id.set(envelope.trace)
    _lag_of(queue.name).observe(time.time() - envelope.sent_at)
    fate = await _attempt(queue, handler, envelope, delays)
    outcome = _outcome_of(fate)
    _count_of(queue.name, outcome).inc()
    log.debug("%s: %s %s", queue.name, envelope.topic, outcome)
    return fate


def _outcome_of(fate: Retry | Park | None) -> str:
    if isinstance(fate, Retry):
        return "put_back" if fate.is_put_back else "retried"
    return "parked" if fate else "done"


async def _attempt(
    queue: Queue[M],
    handler: Callable[[M], Awaitable[None]],
    envelope: Envelope,
    delays: Sequence[float],
) -> Retry | Park | None:
    try:
        message = queue.message.model_validate_json(envelope.body)
    except ValidationError as error:
        fault = error.errors()[0]
        reason = " ".join(["Malformed message:", *map(str, fault["loc"]), fault["msg"]])
        log.error("%s: parked. %s", queue.name, reason)
        return Park(reason)
    try:
        await handler(message)
    except BusyError:
        return Retry(max(delays[:2]), envelope.failures, is_put_back=True)
    except UnavailableError as error:
        log.warning("%s: %s", queue.name, error)
        # Keeping the slot for a while stops an outage from spinning through the whole queue.
        await asyncio.sleep(delays[0])
        return Retry(delays[0], envelope.failures)
    except Exception as error:
        if envelope.failures < len(delays):
            log.exception("%s: a handler failed and will be retried", queue.name)
            return Retry(delays[envelope.failures], envelope.failures + 1)
        log.exception("%s: parked a message that kept failing", queue.name)
        return Park(f"{type(error).__name__}: {error}"[:1000])
    return None


def tell_listener(message: type[M], handler: Callable[[M], None], body: bytes) -> None:
    try:
        handler(message.model_validate_json(body))
    except Exception:
        log.exception("a listener failed")
