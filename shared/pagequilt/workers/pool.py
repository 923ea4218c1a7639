"""Worker processes for whatever parses a page, each job under a deadline and a memory cap.

A size cap is not enough: 36 KB of unclosed tags can parse into gigabytes, and a thread cannot be
stopped.
"""

import asyncio
import os
import pickle
import signal
import socket
import sys
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import ParamSpec, Self, TypeVar, cast

from pagequilt.background import every
from pagequilt.errors import UnavailableError
from pagequilt.fairness import Party, Slots, current_claim
from pagequilt.workers.forking import End, Forker
from pagequilt.workers.process import (
    DEFAULT_MEMORY_MB,
    DEFAULT_SECONDS,
    HEADER,
    JobFailedError,
    TooCostlyError,
    cause_of_death,
    frame,
)

__all__ = ["JobFailedError", "TooCostlyError", "Workers"]

# The deadline counts CPU time, which a stopped or deadlocked worker never uses up.
STUCK_AFTER_DEADLINES = 30
# A worker takes some 30 MB, so a second one helps only where the first does not keep up.
BACKLOG_SECONDS = 2.0  # jobs wait for the first until it has had no break for this long
LONG_JOB_SECONDS = 0.25  # one that a person is waiting for waits no longer than this
HELPER_IDLE_SECONDS = 5.0  # then a second worker ends
LAST_IDLE_SECONDS = 60.0  # and so does the last, if a forker can start another at once
LIFE_SECONDS = 600.0  # or else steady checks would keep all that rare jobs imported and cached

P = ParamSpec("P")
T = TypeVar("T")


@dataclass
class _Worker:
    answers: asyncio.StreamReader
    jobs: asyncio.StreamWriter
    kill: End
    started: float = field(default_factory=time.monotonic)
    idle_since: float = 0.0

    async def exchange(self, request: bytes) -> tuple[bool, object]:
        self.jobs.write(request)
        (size,) = HEADER.unpack(await self.answers.readexactly(HEADER.size))
        return cast(tuple[bool, object], pickle.loads(await self.answers.readexactly(size)))

    async def end(self) -> int:
        self.jobs.transport.abort()
        return await self.kill()


class Workers:
    """Starts processes as they are needed, shares them out, and replaces those that die."""

    def __init__(
        self,
        *,
        count: int = 2,
        seconds: float = DEFAULT_SECONDS,
        memory_mb: int = DEFAULT_MEMORY_MB,
        forker: Forker | None = None,
    ) -> None:
        """Without a `forker`, each worker is a new Python that imports what its jobs need."""
        self._seconds = seconds
        self._memory_mb = memory_mb
        self._forker = forker
        self._slots = Slots(count)
        self._most_idle = count
        self._idle: list[_Worker] = []  # the last to have worked comes last
        self._first = asyncio.Lock()
        self._served: Party | None = None  # by the first worker
        self._jobs = 0  # that run or wait
        self._busy_since = 0.0
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        await self._stack.enter_async_context(every(HELPER_IDLE_SECONDS, self._end_long_idle))
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()
        while self._idle:
            await self._idle.pop().end()

    async def run(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Call a module-level function in a worker. Past a limit, it raises TooCostlyError."""
        async with self._turn():
            request = frame((job, args, kwargs))
            worker = await self._take()
            try:
                async with asyncio.timeout(STUCK_AFTER_DEADLINES * self._seconds):
                    succeeded, value = await worker.exchange(request)
            except TimeoutError:
                await worker.end()
                raise UnavailableError("A worker process stopped answering.") from None
            except (asyncio.IncompleteReadError, ConnectionError):
                raise cause_of_death(await worker.end(), self._seconds) from None
            except BaseException:
                await worker.end()
                raise
            # After a costly page it would keep the memory that it took.
            is_spent = isinstance(value, TooCostlyError) or self._is_old(worker)
            if is_spent or len(self._idle) >= self._most_idle:
                await worker.end()
            else:
                worker.idle_since = time.monotonic()
                self._idle.append(worker)
        if not succeeded:
            raise cast(Exception, value)
        return cast(T, value)

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        """A slot, and then a short wait for the first worker, which may spare starting another."""
        if not self._jobs:
            self._busy_since = time.monotonic()
        self._jobs += 1
        is_first = False
        try:
            async with self._slots.hold():
                party = current_claim.get().party
                if (seconds := self._patience_of(party)) > 0:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(seconds):
                            is_first = await self._first.acquire()
                            self._served = party
                yield
        finally:
            self._jobs -= 1
            if is_first:
                self._first.release()

    def _patience_of(self, party: Party) -> float:
        left = self._busy_since + BACKLOG_SECONDS - time.monotonic()
        # A refresh of many sources is awaited as a whole, so its jobs can wait for each other.
        is_hurried = party.purpose == "call" or (party.is_awaited and party != self._served)
        return min(left, LONG_JOB_SECONDS) if is_hurried else left

    def _is_old(self, worker: _Worker) -> bool:
        return self._forker is not None and time.monotonic() - worker.started > LIFE_SECONDS

    async def _take(self) -> _Worker:
        while self._idle:
            worker = self._idle.pop()
            if not (worker.answers.at_eof() or worker.jobs.is_closing()):
                return worker
            await worker.end()
        try:
            ours, theirs = socket.socketpair()
            with theirs:
                answers, jobs = await asyncio.open_unix_connection(sock=ours, limit=1 << 22)
                try:
                    return _Worker(answers, jobs, await self._start(theirs))
                except BaseException:
                    jobs.close()
                    raise
        except OSError as error:
            raise UnavailableError(f"Cannot start a worker process: {error.strerror}.") from error

    async def _start(self, jobs: socket.socket) -> End:
        if self._forker:
            with suppress(OSError):
                return self._forker.start(jobs)
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "pagequilt.workers.process"),
            *(str(self._seconds), str(self._memory_mb)),
            stdin=jobs.fileno(),
            stdout=jobs.fileno(),
        )
        return partial(_end, process)

    async def _end_long_idle(self) -> None:
        while self._idle:
            is_last = len(self._idle) == 1 and not self._jobs
            seconds = HELPER_IDLE_SECONDS
            if is_last:
                seconds = LAST_IDLE_SECONDS if self._forker else inf
            if time.monotonic() - self._idle[0].idle_since < seconds:
                return
            await self._idle.pop(0).end()


async def _end(process: asyncio.subprocess.Process) -> int:
    # Not `process.kill`, which may collect the status of one that has just died, and lose it.
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.kill(process.pid, signal.SIGKILL)
    return await process.wait()
