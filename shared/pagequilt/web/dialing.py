"""Connecting to a site, for plain HTTP and for the browser: past the guard, direct or by proxy."""

import asyncio
import socket
import ssl
from collections.abc import Sequence
from functools import cached_property

from aiohappyeyeballs import AddrInfoType, start_connection

from pagequilt.errors import FetchError
from pagequilt.proxies import Proxy
from pagequilt.settings.fetching import FetchSettings
from pagequilt.web.guard import AddressGuard
from pagequilt.web.streams import Stream
from pagequilt.web.tunnels import NoTunnelError, open_tunnel
from pagequilt.web.urls import is_under

PROXY_SECONDS = 10.0  # to reach a proxy, and again for it to reach one address
_NEXT_ADDRESS_SECONDS = 0.25  # RFC 8305: then the next one is tried alongside
_MOST_TUNNEL_TRIES = 3


class Dialer:
    def __init__(self, settings: FetchSettings, guard: AddressGuard) -> None:
        self._guard = guard
        self._settings = settings
        self._proxy = Proxy.parse(settings.proxy.get_secret_value()) if settings.proxy else None

    async def connect(self, host: str, port: int, chosen: Proxy | None) -> Stream:
        """Raises FetchError. Where a proxy applies, there is no other way."""
        addresses = await self._guard.resolve(host, port)
        if proxy := chosen or self._usual_proxy(host):
            return await self._through(proxy, host, addresses, port)
        try:
            return await _connect(_as_found(addresses, port))
        except OSError as error:
            name = f"[{host}]" if ":" in host else host
            where = name if port in (80, 443) else f"{name}:{port}"
            raise FetchError("unreachable", f"{where} is unreachable: {_why(error)}.") from None

    def _usual_proxy(self, host: str) -> Proxy | None:
        return None if self._proxy and is_under(host, self._settings.no_proxy) else self._proxy

    async def _through(self, proxy: Proxy, host: str, addresses: list[str], port: int) -> Stream:
        reason = ""
        # Few proxies have IPv6.
        for ip in sorted(addresses, key=lambda ip: ":" in ip)[:_MOST_TUNNEL_TRIES]:
            stream = await self._reach(proxy)
            try:
                async with asyncio.timeout(PROXY_SECONDS):
                    await open_tunnel(stream, proxy, ip, port)
                return stream
            except BaseException as error:
                stream.transport.abort()
                if not isinstance(error, NoTunnelError | TimeoutError):
                    raise
                reason = reason or str(error) or "it did not answer in time"
        raise FetchError("proxy", f"{proxy.title} did not connect to {host}: {reason}.")

    async def _reach(self, proxy: Proxy) -> Stream:
        """An administrator named it, so the guard is not asked: most are on a private network."""
        host, loop = proxy.host.strip("[]"), asyncio.get_running_loop()
        try:
            async with asyncio.timeout(PROXY_SECONDS):
                found = await loop.getaddrinfo(host, proxy.port, type=socket.SOCK_STREAM)
                stream = await _connect(found)
                if proxy.scheme == "https":
                    await stream.start_tls(self._proxy_tls, host)
                return stream
        except (OSError, UnicodeError) as error:
            raise FetchError(
                "proxy", f"{proxy.title} is unreachable: {_why(error)}. The site was not asked."
            ) from None

    @cached_property
    def _proxy_tls(self) -> ssl.SSLContext:
        return ssl.create_default_context()


def _as_found(addresses: list[str], port: int) -> list[AddrInfoType]:
    return [
        (socket.AF_INET6 if ":" in ip else socket.AF_INET, socket.SOCK_STREAM, 0, "", (ip, port))
        for ip in addresses
    ]


async def _connect(addresses: Sequence[AddrInfoType]) -> Stream:
    opened = await start_connection(addresses, happy_eyeballs_delay=_NEXT_ADDRESS_SECONDS)
    opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return (await asyncio.get_running_loop().create_connection(Stream, sock=opened))[1]


def _why(error: Exception) -> str:
    reasons: dict[type[Exception], str] = {
        ConnectionRefusedError: "it refused the connection",
        TimeoutError: "it did not answer in time",
        socket.gaierror: "its name was not found in DNS",
        ssl.SSLCertVerificationError: "its TLS certificate was refused",
        ssl.SSLError: "no TLS connection could be made",
    }
    return reasons.get(type(error), "the connection failed")
