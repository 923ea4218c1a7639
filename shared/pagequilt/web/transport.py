"""The transport under httpx's requests: it keeps connections open, and reads as a browser does."""

import asyncio
from collections.abc import AsyncIterator, Callable
from functools import partial

import httpx

from pagequilt.proxies import Proxy, chosen_proxy
from pagequilt.web.dialing import Dialer
from pagequilt.web.http1 import Head, read_body, read_head, request_bytes
from pagequilt.web.streams import Stream
from pagequilt.web.tls import Tls

IDLE_SECONDS = 15.0

_Route = tuple[str, str, int, Proxy | None]  # scheme, host, port and the source's proxy


class Transport(httpx.AsyncBaseTransport):
    """Raises FetchError if there is no connection, and what `http1` raises about an answer."""

    def __init__(self, dialer: Dialer, tls: Tls) -> None:
        self._dialer = dialer
        self._tls = tls
        self._idle: dict[_Route, dict[Stream, asyncio.TimerHandle]] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url, message = request.url, request_bytes(request)
        port = url.port or (443 if url.scheme == "https" else 80)
        route = url.scheme, url.raw_host.decode(), port, chosen_proxy.get()
        # A server may close an idle connection just as it is used. Only a GET can then be repeated.
        if stream := self._reuse(route):
            received = stream.received
            try:
                return await self._exchange(route, stream, request.method, message)
            except EOFError:
                if stream.received > received or request.method not in ("GET", "HEAD"):
                    raise
        return await self._exchange(route, await self._connect(route), request.method, message)

    async def aclose(self) -> None:
        for route, streams in list(self._idle.items()):
            for stream in list(streams):
                self._close_idle(route, stream)

    async def _connect(self, route: _Route) -> Stream:
        scheme, host, port, proxy = route
        dial = partial(self._dialer.connect, host, port, proxy)
        return await (self._tls.connect(host, port, dial) if scheme == "https" else dial())

    async def _exchange(
        self, route: _Route, stream: Stream, method: str, message: bytes
    ) -> httpx.Response:
        try:
            if stream.transport.is_closing():
                raise EOFError
            stream.transport.write(message)
            head = await read_head(stream, method)
        except BaseException:
            stream.transport.abort()
            raise
        body = _Body(stream, head, partial(self._keep, route, stream))
        return httpx.Response(head.status, headers=head.headers, stream=body)

    def _reuse(self, route: _Route) -> Stream | None:
        while route in self._idle:
            stream = next(reversed(self._idle[route]))
            self._take(route, stream)
            if stream.is_idle:
                return stream
            stream.transport.abort()
        return None

    def _keep(self, route: _Route, stream: Stream) -> None:
        timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._close_idle, route, stream)
        self._idle.setdefault(route, {})[stream] = timer

    def _take(self, route: _Route, stream: Stream) -> None:
        self._idle[route].pop(stream).cancel()
        if not self._idle[route]:
            del self._idle[route]

    def _close_idle(self, route: _Route, stream: Stream) -> None:
        self._take(route, stream)
        stream.transport.abort()


class _Body(httpx.AsyncByteStream):
    def __init__(self, stream: Stream, head: Head, keep: Callable[[], None]) -> None:
        self._stream = stream
        self._head = head
        self._keep = keep
        self._is_read = head.length == 0

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for piece in read_body(self._stream, self._head):
            yield piece
        self._is_read = True

    async def aclose(self) -> None:
        if self._is_read and self._head.keeps_alive and self._stream.is_idle:
            self._keep()
        else:
            self._stream.transport.abort()
