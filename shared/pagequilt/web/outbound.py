"""One HTTP request to the outside, through the address guard and within limits."""

import asyncio
import socket
import ssl
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import aiohttp
import httpx
from aiohttp.abc import AbstractResolver, ResolveResult
from httpx_aiohttp import AiohttpTransport

from pagequilt import __version__
from pagequilt.errors import FetchError
from pagequilt.settings.fetching import FetchSettings
from pagequilt.web.codings import unpack
from pagequilt.web.guard import AddressGuard
from pagequilt.web.urls import is_web_url

__all__ = ["FetchError", "Outbound", "Reply", "user_agent"]

MAX_HEADER_BYTES = 64 * 1024  # real content policies run past the usual 8 KB
# Below this, unpacking even a bomb up to the cap is quicker than handing it to a thread.
_INLINE_UNPACK_BYTES = 256 * 1024


def user_agent(settings: FetchSettings) -> str:
    contact = f"; +{settings.contact}" if settings.contact else ""
    return f"Mozilla/5.0 (compatible; pagequilt/{__version__}{contact})"


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: httpx.Headers
    body: bytes  # with its content coding undone


class Outbound:
    """Follows no redirect and keeps no cookie, so nothing passes from one request to another."""

    def __init__(self, settings: FetchSettings) -> None:
        self.guard = AddressGuard(settings)
        self._settings = settings
        self._headers = {
            "user-agent": user_agent(settings),
            "accept": "*/*",
            "accept-encoding": "gzip, deflate, br",
        }
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._has_authorities = False
        self._transport = AiohttpTransport(client=self._open_session, verify=self._tls)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._transport.aclose()

    async def request(
        self,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        content: bytes | None = None,
        max_bytes: int | None = None,
        truncate: bool = False,
        timeout: float | None = None,
        wants_body: Callable[[int, httpx.Headers], bool] | None = None,
    ) -> Reply:
        """Any status is a Reply; no answer is a FetchError.

        A body past `max_bytes` is an error too, or with `truncate` is cut there. `wants_body` sees
        the status and headers, and can spare the download.
        """
        if not is_web_url(url):
            raise FetchError("bad_url", "Only http and https URLs can be fetched.")
        if url.startswith("https:") and not self._has_authorities:
            self._tls.load_default_certs()  # 20 ms that plain HTTP need not pay
            self._has_authorities = True
        limit = max_bytes or self._settings.max_page_bytes
        seconds = timeout or self._settings.fetch_timeout
        sent = self._headers | {name.lower(): value for name, value in (headers or {}).items()}
        try:
            request = httpx.Request(method, url, headers=sent, content=content)
        except (httpx.InvalidURL, UnicodeError) as error:
            raise FetchError("bad_url", f"The URL cannot be requested: {error}") from None
        host = request.url.netloc.decode()
        try:
            async with asyncio.timeout(seconds):
                response = await self._transport.handle_async_request(request)
                try:
                    wanted = not wants_body or wants_body(response.status_code, response.headers)
                    body = await _read(response, limit) if wanted else b""
                finally:
                    await response.aclose()
        except (TimeoutError, httpx.TimeoutException):
            message = f"{host} did not finish answering within {seconds:g} seconds."
            raise FetchError("timeout", message) from None
        except (httpx.HTTPError, aiohttp.ClientError) as error:
            raise _explain(error, host) from None
        if len(body) > limit and not truncate:
            raise FetchError("too_large", f"The answer is larger than {limit / 2**20:.3g} MB.")
        return Reply(url, response.status_code, response.headers, body[:limit])

    def _open_session(self) -> aiohttp.ClientSession:
        connector = aiohttp.TCPConnector(
            limit=0,  # callers bound their own concurrency
            ssl=self._tls,
            resolver=_GuardedResolver(self.guard),
            socket_factory=self._open_socket,
        )
        return aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            max_line_size=MAX_HEADER_BYTES,
            max_field_size=MAX_HEADER_BYTES,
        )

    def _open_socket(self, address: tuple[Any, ...]) -> socket.socket:
        # This sees the very address about to be connected; literals skip the resolver.
        family, kind, protocol, _, (ip, *_) = address
        self.guard.check(ip)
        return socket.socket(family, kind, protocol)


class _GuardedResolver(AbstractResolver):
    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=ip,
                port=port,
                family=socket.AF_INET6 if ":" in ip else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for ip in await self._guard.resolve(host, port)
        ]

    async def close(self) -> None:
        pass


async def _read(response: httpx.Response, limit: int) -> bytes:
    """The body, or somewhat more than `limit` bytes of it."""
    chunks = []
    size = 0
    async for chunk in response.aiter_raw():
        chunks.append(chunk)
        size += len(chunk)
        if size > limit:
            break
    raw = b"".join(chunks)
    coding = response.headers.get("content-encoding")
    if not coding or not raw:
        return raw
    if size < _INLINE_UNPACK_BYTES:
        return unpack(raw, coding, limit)
    return await asyncio.to_thread(unpack, raw, coding, limit)


def _explain(error: Exception, host: str) -> FetchError:
    """Never quotes the library's own words about a request, which can hold its headers."""
    cause = error.__cause__ if isinstance(error, httpx.HTTPError) else error
    if isinstance(cause, aiohttp.ClientConnectorCertificateError):
        reason = getattr(cause.certificate_error, "verify_message", "not valid")
        return FetchError("tls", f"The TLS certificate of {host} was refused: {reason}.")
    if isinstance(cause, aiohttp.ClientSSLError):
        return FetchError("tls", f"{host} does not speak TLS. If it is plain HTTP, use http://.")
    if isinstance(cause, aiohttp.ClientConnectorError):
        refused = isinstance(cause.os_error, ConnectionRefusedError)
        reason = "it refused the connection" if refused else "the connection failed"
        return FetchError("unreachable", f"{host} is unreachable: {reason}.")
    if isinstance(cause, aiohttp.ClientResponseError):
        return FetchError("bad_answer", f"The answer from {host} is not valid HTTP.")
    return FetchError("unreachable", f"{host} closed the connection before its answer was whole.")
