"""The embedded bus: messages wait in an SQLite file, and one process claims them in memory.

A row stays until its message is done, so whatever a crash interrupts is delivered again. A power
cut may lose the newest rows, so each consumer looks for its open work in the store as it starts.
"""

import asyncio
import logging
import sqlite3
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from pagequilt.background import SWEEP_SECONDS, every
from pagequilt.bus.handling import (
    RETRY_DELAYS,
    Envelope,
    Park,
    envelope_of,
    handle,
    tell_listener,
)
from pagequilt.bus.port import Bus, FormerQueues, M, Message, Parked, Queue, Recover
from pagequilt.bus.recovery import recovering
from pagequilt.errors import UnavailableError
from pagequilt.store import unsynced
from pagequilt.store.sqlite_file import SqliteFile, open_file

log = logging.getLogger(__name__)

_SCHEMA = """
CREATE TABLE IF NOT EXISTS messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, queue, topic, body, trace, sent_at, failures
);
CREATE INDEX IF NOT EXISTS messages_by_queue ON messages (queue);
CREATE TABLE IF NOT EXISTS parked (id INTEGER PRIMARY KEY, queue, topic, body, trace, error);
CREATE INDEX IF NOT EXISTS parked_by_queue ON parked (queue)
"""
_SELECT = "SELECT id, topic, body, trace, sent_at, failures FROM messages"
_READ_AHEAD = 32  # messages
_FORGET_SECONDS = 0.5  # done messages are deleted together; a crash meanwhile only repeats them


@dataclass
class _QueueReader:
    """How far a queue has been claimed."""

    cursor: int = 0
    ahead: deque[Any] = field(default_factory=deque)  # rows that were read and are not yet claimed
    is_exhausted: bool = False  # the last read found no more rows; reset by a publish
    again: deque[int] = field(default_factory=deque)
    woken: asyncio.Event = field(default_factory=asyncio.Event)

    def give_back(self, id: int) -> None:
        self.again.append(id)
        self.woken.set()

    def wake_consumers(self) -> None:
        self.is_exhausted = False
        self.woken.set()


class EmbeddedBus(Bus):
    def __init__(
        self, file: SqliteFile, queues: Sequence[Queue[Any]], retry_delays: Sequence[float]
    ) -> None:
        self._file = file
        self._retry_delays = retry_delays
        self._lines: dict[str, _QueueReader] = defaultdict(_QueueReader)
        self._routes: dict[str, list[str]] = defaultdict(list)
        self._listeners: dict[str, list[Callable[[bytes], None]]] = defaultdict(list)
        self._done: list[tuple[int]] = []
        self._forgetting: asyncio.TimerHandle | None = None
        for queue in queues:
            for topic in queue.topics:
                self._routes[topic].append(queue.name)

    async def publish(self, *messages: Message) -> None:
        envelopes = [
            envelope_of(message)
            for message in messages
            if self._routes.get(message.topic) or self._listeners.get(message.topic)
        ]
        rows = [
            (name, envelope.topic, envelope.body, envelope.trace, envelope.sent_at)
            for envelope in envelopes
            for name in self._routes[envelope.topic]
        ]
        if rows:
            statement = "INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, 0)"
            with unsynced():
                await self._file.write(lambda db: db.executemany(statement, rows).rowcount)
        for name, *_ in rows:
            self._lines[name].wake_consumers()
        for envelope in envelopes:
            for listener in tuple(self._listeners[envelope.topic]):
                listener(envelope.body)

    @asynccontextmanager
    async def consume(
        self,
        queue: Queue[M],
        handler: Callable[[M], Awaitable[None]],
        *,
        concurrency: int = 1,
        recover: Recover | None = None,
    ) -> AsyncIterator[None]:
        slots = asyncio.Semaphore(concurrency)
        running: set[asyncio.Task[None]] = set()

        def finished(task: asyncio.Task[None]) -> None:
            running.discard(task)
            slots.release()

        async def dispatch() -> None:
            while True:
                await slots.acquire()
                id, envelope = await self._claim(queue.name)
                task = asyncio.create_task(self._deliver(queue, handler, id, envelope))
                running.add(task)
                task.add_done_callback(finished)

        async with recovering(recover) as start_recovery:
            start_recovery()
            dispatcher = asyncio.create_task(dispatch())
            try:
                yield
            finally:
                dispatcher.cancel()
                await asyncio.gather(dispatcher, *running, return_exceptions=True)

    @asynccontextmanager
    async def listen(
        self, message: type[M], topics: Sequence[str], handler: Callable[[M], None]
    ) -> AsyncIterator[None]:
        listener = partial(tell_listener, message, handler)
        for topic in topics:
            self._listeners[topic].append(listener)
        try:
            yield
        finally:
            for topic in topics:
                self._listeners[topic].remove(listener)

    async def depth(self, queue: Queue[M]) -> int:
        line = self._lines[queue.name]
        statement = "SELECT count(*) FROM messages WHERE queue = ? AND id > ?"
        unread = int(self._file.read(statement, (queue.name, line.cursor))[0][0])
        return unread + len(line.ahead) + len(line.again)

    async def parked(self, limit: int = 100) -> list[Parked]:
        statement = "SELECT queue, topic, body, error FROM parked ORDER BY id LIMIT ?"
        return [Parked(*row) for row in self._file.read(statement, (limit,))]

    async def count_parked(self) -> int:
        return int(self._file.read("SELECT count(*) FROM parked")[0][0])

    async def release_parked(self, queue: str | None = None, *, discard: bool = False) -> int:
        def release(db: sqlite3.Connection) -> int:
            chosen = "FROM parked WHERE queue = ifnull(?, queue)"
            if not discard:
                afresh = f"SELECT NULL, queue, topic, body, trace, ?, 0 {chosen} ORDER BY id"
                db.execute(f"INSERT INTO messages {afresh}", (time.time(), queue))
            return db.execute(f"DELETE {chosen}", (queue,)).rowcount

        count = await self._file.write(release)
        await self.wake_consumers()
        return count

    async def is_ready(self) -> bool:
        return await self._file.is_writable()

    async def wake_consumers(self) -> None:
        """Have every consumer check the file for new messages."""
        for line in self._lines.values():
            line.wake_consumers()

    def forget_done(self) -> None:
        if self._forgetting:
            self._forgetting.cancel()
        done, self._done, self._forgetting = self._done, [], None
        if not done:
            return

        def keep_if_failed(result: asyncio.Future[int]) -> None:
            if result.exception():
                self._done += done

        statement = "DELETE FROM messages WHERE id = ?"
        with unsynced():
            deleting = self._file.write(lambda db: db.executemany(statement, done).rowcount)
        deleting.add_done_callback(keep_if_failed)

    async def _claim(self, name: str) -> tuple[int, Envelope]:
        line = self._lines[name]
        while True:
            try:
                self._read_ahead(name, line)
            except UnavailableError as error:
                log.warning("%s", error)
            if line.ahead:
                id, *fields = line.ahead.popleft()
                return id, Envelope(*fields)
            line.woken.clear()
            await line.woken.wait()

    def _read_ahead(self, name: str, line: _QueueReader) -> None:
        if line.again:
            line.ahead.extendleft(self._file.read(f"{_SELECT} WHERE id = ?", (line.again[0],)))
            line.again.popleft()
        elif not (line.ahead or line.is_exhausted):
            statement = f"{_SELECT} WHERE queue = ? AND id > ? ORDER BY id LIMIT {_READ_AHEAD}"
            line.ahead.extend(self._file.read(statement, (name, line.cursor)))
            line.is_exhausted = len(line.ahead) < _READ_AHEAD
            line.cursor = line.ahead[-1][0] if line.ahead else line.cursor

    async def _deliver(
        self, queue: Queue[M], handler: Callable[[M], Awaitable[None]], id: int, envelope: Envelope
    ) -> None:
        line, loop = self._lines[queue.name], asyncio.get_running_loop()
        try:
            fate = await handle(queue, handler, envelope, self._retry_delays)
            if fate is None:
                self._done.append((id,))
                if self._forgetting is None:
                    self._forgetting = loop.call_later(_FORGET_SECONDS, self.forget_done)
            elif isinstance(fate, Park):
                await self._file.write(partial(_park, id, fate.error))
            else:
                if not fate.is_put_back:
                    statement = "UPDATE messages SET failures = ? WHERE id = ?"
                    await self._file.write(lambda db: db.execute(statement, (fate.failures, id)))
                loop.call_later(fate.delay, line.give_back, id)
        except (UnavailableError, asyncio.CancelledError):
            loop.call_later(self._retry_delays[0], line.give_back, id)


def _park(id: int, error: str, db: sqlite3.Connection) -> None:
    db.execute(
        "INSERT INTO parked SELECT id, queue, topic, body, trace, ? FROM messages WHERE id = ?",
        (error.encode(errors="replace").decode(), id),
    )
    db.execute("DELETE FROM messages WHERE id = ?", (id,))


def _drop_outdated(
    queues: Sequence[Queue[Any]], former: FormerQueues, db: sqlite3.Connection
) -> None:
    """What an earlier version left in queues that are gone, or in a form that is not read now."""
    wanted = {queue.name: queue for queue in queues}
    for name in former:
        if queue := wanted.get(name):
            rows = db.execute("SELECT id, topic, body FROM messages WHERE queue = ?", (name,))
            outdated = [(id,) for id, topic, body in rows if not queue.can_read(topic, body)]
            db.executemany("DELETE FROM messages WHERE id = ?", outdated)
        else:
            db.execute("DELETE FROM messages WHERE queue = ?", (name,))
            db.execute("DELETE FROM parked WHERE queue = ?", (name,))


@asynccontextmanager
async def open_embedded(
    path: Path,
    queues: Sequence[Queue[Any]],
    *,
    former: FormerQueues | None = None,
    retry_delays: Sequence[float] = RETRY_DELAYS,
) -> AsyncIterator[Bus]:
    """Any process may publish or replay beside the one that consumes, which names `former`."""
    async with open_file(path, _SCHEMA) as file:
        if former:
            await file.write(partial(_drop_outdated, queues, former))
        bus = EmbeddedBus(file, queues, retry_delays)
        try:
            # What another process adds wakes nobody here.
            async with every(SWEEP_SECONDS, bus.wake_consumers):
                yield bus
        finally:
            bus.forget_done()
