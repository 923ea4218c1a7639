"""Worker processes for whatever parses a page, each job under a deadline and a memory cap.

A size cap is not enough: 36 KB of unclosed tags can parse into gigabytes, and a thread cannot be
stopped.
"""

import asyncio
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, Self, TypeVar, cast

from pagequilt.errors import UnavailableError
from pagequilt.worker_main import HEADER, TooCostlyError, frame

__all__ = ["TooCostlyError", "Workers"]

P = ParamSpec("P")
T = TypeVar("T")
Process = asyncio.subprocess.Process


class Workers:
    """Starts processes as they are needed, and replaces those that die."""

    def __init__(self, *, count: int = 2, seconds: float = 10.0, memory_mb: int = 1024) -> None:
        self._seconds = seconds
        self._memory_mb = memory_mb
        self._slots = asyncio.Semaphore(count)
        self._idle: list[Process] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        while self._idle:
            await _end(self._idle.pop())

    async def run(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Call a module-level function in a worker. Past a limit, it raises TooCostlyError."""
        request = frame((job, args, kwargs))
        async with self._slots:
            process = await self._take()
            try:
                succeeded, value = await _exchange(process, request)
            except (asyncio.IncompleteReadError, ConnectionError):
                raise self._cause_of_death(await process.wait()) from None
            except BaseException:
                await _end(process)
                raise
            if isinstance(value, TooCostlyError):
                await _end(process)  # it would keep the memory that it took
            else:
                self._idle.append(process)
        if not succeeded:
            raise cast(Exception, value)
        return cast(T, value)

    async def _take(self) -> Process:
        while self._idle:
            if (process := self._idle.pop()).returncode is None:
                return process
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "pagequilt.worker_main"),
            *(str(self._seconds), str(self._memory_mb)),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            limit=1 << 22,
        )

    def _cause_of_death(self, status: int) -> Exception:
        if status == -signal.SIGPROF:
            return TooCostlyError(
                f"The page takes more than {self._seconds:g} seconds to read "
                "(PAGEQUILT_PARSE_SECONDS)."
            )
        if status in (-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGBUS):
            return TooCostlyError("The page is too large or too deeply nested to read.")
        return UnavailableError(f"A worker process was ended from outside (status {status}).")


async def _exchange(process: Process, request: bytes) -> tuple[bool, object]:
    assert process.stdin and process.stdout
    process.stdin.write(request)
    (size,) = HEADER.unpack(await process.stdout.readexactly(HEADER.size))
    return cast(tuple[bool, object], pickle.loads(await process.stdout.readexactly(size)))


async def _end(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    await process.wait()
