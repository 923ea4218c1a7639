"""A connection to read from piece by piece."""

import asyncio
import re
import ssl
from typing import cast

_AHEAD_BYTES = 1024 * 1024  # reading pauses while this much is unread


class Stream(asyncio.Protocol):
    """Unlike asyncio's own reader, it hands out what came before a reset, and shows if it is idle.

    A read that cannot be met raises EOFError, and one that passes its limit raises ValueError.
    """

    transport: asyncio.Transport

    def __init__(self) -> None:
        self.received = 0  # bytes, in all
        self._buffer = bytearray()
        self._changed = asyncio.Event()
        self._is_paused = self._has_ended = self._was_reset = False

    @property
    def is_idle(self) -> bool:
        is_over = self._has_ended or self.transport.is_closing()
        return not (self._buffer or self._is_paused or is_over)

    async def start_tls(self, context: ssl.SSLContext, host: str) -> None:
        transport = await asyncio.get_running_loop().start_tls(
            self.transport, self, context, server_hostname=host.rstrip(".")
        )
        if transport is None:
            raise ConnectionResetError
        self.transport = transport

    async def read(self, most: int = _AHEAD_BYTES) -> bytes:
        """Empty once the other side has closed in good order."""
        while not self._buffer:
            if self._has_ended and not self._was_reset:
                return b""
            await self._more()
        return self._take(most)

    async def peek(self, size: int) -> bytes:
        while len(self._buffer) < size:
            await self._more()
        return bytes(self._buffer[:size])

    async def read_exactly(self, size: int) -> bytes:
        await self.peek(size)
        return self._take(size)

    async def read_until(self, end: re.Pattern[bytes], limit: int) -> bytes:
        """Up to and with `end`, which matches four bytes at most."""
        start = 0
        while not (found := end.search(self._buffer, start, limit)):
            if len(self._buffer) >= limit:
                raise ValueError("a part of it is too long")
            start = max(0, len(self._buffer) - 4)
            await self._more()
        return self._take(found.end())

    def _take(self, size: int) -> bytes:
        taken = bytes(memoryview(self._buffer)[:size])
        del self._buffer[:size]
        return taken

    async def _more(self) -> None:
        if self._has_ended:
            raise EOFError
        self._changed.clear()
        if self._is_paused:
            self._is_paused = False
            self.transport.resume_reading()
        await self._changed.wait()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self.received += len(data)
        if len(self._buffer) > _AHEAD_BYTES and not self._is_paused:
            self._is_paused = True
            self.transport.pause_reading()
        self._buffer += data
        self._changed.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._has_ended, self._was_reset = True, exc is not None
        self._changed.set()
