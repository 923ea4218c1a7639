"""Worker processes for whatever parses a page, each job under a deadline and a memory cap.

A size cap is not enough: 36 KB of unclosed tags can parse into gigabytes, and a thread cannot be
stopped.
"""

import asyncio
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, Self, TypeVar, cast

from pagequilt.errors import UnavailableError
from pagequilt.fairness import Slots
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

P = ParamSpec("P")
T = TypeVar("T")
Process = asyncio.subprocess.Process


class Workers:
    """Starts processes as they are needed, shares them out, and replaces those that die."""

    def __init__(
        self,
        *,
        count: int = 2,
        seconds: float = DEFAULT_SECONDS,
        memory_mb: int = DEFAULT_MEMORY_MB,
    ) -> None:
        self._seconds = seconds
        self._memory_mb = memory_mb
        self._slots = Slots(count)
        self._most_idle = count
        self._idle: list[Process] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        while self._idle:
            await _end(self._idle.pop())

    async def run(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Call a module-level function in a worker. Past a limit, it raises TooCostlyError."""
        async with self._slots.hold():
            request = frame((job, args, kwargs))
            process = await self._take()
            try:
                async with asyncio.timeout(STUCK_AFTER_DEADLINES * self._seconds):
                    succeeded, value = await _exchange(process, request)
            except TimeoutError:
                await _end(process)
                raise UnavailableError("A worker process stopped answering.") from None
            except (asyncio.IncompleteReadError, ConnectionError):
                raise cause_of_death(await process.wait(), self._seconds) from None
            except BaseException:
                await _end(process)
                raise
            # After a costly page it would keep the memory that it took.
            if isinstance(value, TooCostlyError) or len(self._idle) >= self._most_idle:
                await _end(process)
            else:
                self._idle.append(process)
        if not succeeded:
            raise cast(Exception, value)
        return cast(T, value)

    async def _take(self) -> Process:
        while self._idle:
            process = self._idle.pop()
            # Its pipe may be seen to close before it is seen to end.
            if process.returncode is None and process.stdin and not process.stdin.is_closing():
                return process
        try:
            return await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "pagequilt.workers.process"),
                *(str(self._seconds), str(self._memory_mb)),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                limit=1 << 22,
            )
        except OSError as error:
            raise UnavailableError(f"Cannot start a worker process: {error.strerror}.") from error


async def _exchange(process: Process, request: bytes) -> tuple[bool, object]:
    assert process.stdin and process.stdout
    process.stdin.write(request)
    (size,) = HEADER.unpack(await process.stdout.readexactly(HEADER.size))
    return cast(tuple[bool, object], pickle.loads(await process.stdout.readexactly(size)))


async def _end(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    await process.wait()
