"""The browser's only way out: a SOCKS5 proxy (RFC 1928) that applies the address guard.

Intercepting requests inside the browser would miss WebSockets and WebRTC, and would check a name
where this checks the address that is connected.
"""

import asyncio
import socket
from collections.abc import Iterable
from contextlib import suppress
from typing import cast

from ada_url import URL

from pagequilt.errors import FetchError
from pagequilt.proxies import Proxy
from pagequilt.web.dialing import Dialer
from pagequilt.web.urls import is_under

CONNECT_SECONDS = 20.0
PROXIES_PER_BROWSER = 16  # chosen by sources; one more calls for a new browser
_REMEMBERED_FAILURES = 256
_CONNECT_TO_NAME = b"\x05\x01\x00\x03"  # Chromium sends even an IP address as a name
_NO_AUTHENTICATION = b"\x05\x00"
_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
_REFUSED = b"\x05\x02\x00\x01" + bytes(6)


def port_of(url: str) -> int:
    return int(URL(url).port or (443 if url.startswith("https:") else 80))


class GuardedProxies:
    """One browser's ways out: the usual one, and one for each proxy that a source chooses.

    Chromium cannot tell a SOCKS proxy whose request it makes, so each way has a port. They are all
    opened beforehand, since the sandbox names the ports that the browser may reach.
    """

    def __init__(self, dialer: Dialer, blocklist: Iterable[str]) -> None:
        self.all = [GuardedProxy(dialer, blocklist) for _ in range(1 + PROXIES_PER_BROWSER)]
        self._given: dict[Proxy | None, GuardedProxy] = {None: self.all[0]}

    def has_way_through(self, upstream: Proxy | None) -> bool:
        return upstream in self._given or len(self._given) < len(self.all)

    def way_through(self, upstream: Proxy | None) -> "GuardedProxy":
        if upstream not in self._given:
            way = self.all[len(self._given)]
            way.upstream, self._given[upstream] = upstream, way
        return self._given[upstream]

    async def close(self) -> None:
        await asyncio.gather(*(each.close() for each in self.all))


class GuardedProxy:
    def __init__(self, dialer: Dialer, blocklist: Iterable[str]) -> None:
        self.upstream: Proxy | None = None
        self._dialer = dialer
        self._blocklist = blocklist
        self._failures: dict[tuple[str, int], FetchError] = {}
        self._greetings: set[asyncio.Task[None]] = set()
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self._listener.setblocking(False)
        self.port: int = self._listener.getsockname()[1]
        self.url = f"socks5://127.0.0.1:{self.port}"
        self._accepting = asyncio.create_task(self._accept())

    async def close(self) -> None:
        """Tunnels end by themselves, when the browser's side does."""
        tasks = [self._accepting, *self._greetings]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        self._listener.close()

    def failure_of(self, url: str) -> FetchError | None:
        """Why the last connection there failed. The browser learns only that it did."""
        failure = self._failures.get((URL(url).hostname.strip("[]"), port_of(url)))
        return failure and FetchError(failure.code, str(failure))

    async def _accept(self) -> None:
        while True:
            try:
                browser, _ = await asyncio.get_running_loop().sock_accept(self._listener)
            except OSError:
                await asyncio.sleep(0.1)  # out of descriptors, for now
                continue
            task = asyncio.create_task(self._serve(browser))
            self._greetings.add(task)
            task.add_done_callback(self._greetings.discard)

    async def _serve(self, browser: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        with browser, suppress(OSError, ValueError):
            async with asyncio.timeout(CONNECT_SECONDS):
                host, port = await _read_destination(browser)
            try:
                site = await self._connect(host, port)
            except FetchError as failure:
                self._failures[host, port] = failure
                if len(self._failures) > _REMEMBERED_FAILURES:
                    del self._failures[next(iter(self._failures))]
                await loop.sock_sendall(browser, _REFUSED)
                return
            try:
                await loop.sock_sendall(browser, _GRANTED)
                _, near = await loop.create_connection(_End, sock=browser.dup())
            except BaseException:
                site.transport.abort()
                raise
            near.join(site)
            site.join(near)

    async def _connect(self, host: str, port: int) -> "_End":
        if is_under(host, self._blocklist):
            raise FetchError("blocklisted", f"{host} is on the operator's blocklist.")
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                stream = await self._dialer.connect(host, port, self.upstream)
        except TimeoutError:
            raise FetchError("unreachable", f"{host} is unreachable: no answer came.") from None
        end = _End()
        end.connection_made(stream.transport)
        stream.transport.set_protocol(end)
        return end


async def _read_destination(browser: socket.socket) -> tuple[str, int]:
    loop = asyncio.get_running_loop()

    async def read(size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (more := await loop.sock_recv(browser, size - len(data))):
                raise ValueError("the request was cut short")
            data += more
        return data

    await read((await read(2))[1])
    await loop.sock_sendall(browser, _NO_AUTHENTICATION)
    request = await read(5)
    if not request.startswith(_CONNECT_TO_NAME):
        raise ValueError("not a request to connect")
    destination = await read(request[4] + 2)
    return destination[:-2].decode("ascii"), int.from_bytes(destination[-2:])


class _End(asyncio.Protocol):
    """One end of a tunnel. It reads no faster than the other end can write."""

    def __init__(self) -> None:
        self._other: asyncio.Transport | None = None
        self._early = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def join(self, other: "_End") -> None:
        self._other = other.transport
        if self._early:
            self._other.write(self._early)
            self.transport.resume_reading()
        if self.transport.is_closing():
            self._other.close()

    def data_received(self, data: bytes) -> None:
        if not self._other:
            self._early += data
            self.transport.pause_reading()
        elif not self._other.is_closing():
            self._other.write(data)

    def connection_lost(self, exc: Exception | None) -> None:
        if self._other:
            self._other.close()

    def pause_writing(self) -> None:
        if self._other:
            self._other.pause_reading()

    def resume_writing(self) -> None:
        if self._other:
            self._other.resume_reading()
