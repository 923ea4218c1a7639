"""Asking a proxy for a tunnel: HTTP's CONNECT, or SOCKS5 (RFC 1928 and RFC 1929).

A proxy is given an address that the guard has checked, never a name, which it might resolve to
another one.
"""

from base64 import b64encode
from ipaddress import ip_address

from pagequilt.errors import FetchError
from pagequilt.proxies import Proxy
from pagequilt.web.http1 import read_head
from pagequilt.web.streams import Stream

_SOCKS_VERSION = 5
_NO_PASSWORD, _PASSWORD = 0, 2
_NOT_ALLOWED = 2
_IPV4, _NAME, _IPV6 = 1, 3, 4


class NoTunnelError(Exception):
    """The proxy works, but did not connect to this address. The text says why."""


async def open_tunnel(stream: Stream, proxy: Proxy, ip: str, port: int) -> None:
    ask = _ask_socks if proxy.scheme == "socks5" else _ask_http
    try:
        await ask(stream, proxy, ip, port)
    except (EOFError, ValueError):
        raise FetchError(
            "proxy", f"{proxy.title} does not answer as a proxy of the kind {proxy.scheme} does."
        ) from None


def _wrong_password(proxy: Proxy) -> FetchError:
    what = "refused the" if proxy.username else "asks for a"
    return FetchError("proxy", f"{proxy.title} {what} user name and password.")


async def _ask_http(stream: Stream, proxy: Proxy, ip: str, port: int) -> None:
    target = f"[{ip}]:{port}" if ":" in ip else f"{ip}:{port}"
    lines = [f"CONNECT {target} HTTP/1.1", f"Host: {target}"]
    if proxy.username:
        credentials = b64encode(f"{proxy.username}:{proxy.password}".encode()).decode()
        lines.append(f"Proxy-Authorization: Basic {credentials}")
    stream.transport.write("\r\n".join([*lines, "", ""]).encode())
    status = (await read_head(stream, "CONNECT")).status
    if status in (401, 407):
        raise _wrong_password(proxy)
    if status in (403, 405, 501):
        raise NoTunnelError(f"HTTP {status}. It must allow CONNECT to IP addresses on port {port}")
    if not 200 <= status < 300:
        raise NoTunnelError(f"HTTP {status}")


async def _ask_socks(stream: Stream, proxy: Proxy, ip: str, port: int) -> None:
    methods = [_NO_PASSWORD, _PASSWORD] if proxy.username else [_NO_PASSWORD]
    stream.transport.write(bytes([_SOCKS_VERSION, len(methods), *methods]))
    version, method = await stream.read_exactly(2)
    if version != _SOCKS_VERSION:
        raise ValueError
    if method not in methods:
        raise _wrong_password(proxy)
    if method == _PASSWORD:
        name, password = proxy.username.encode(), proxy.password.encode()
        stream.transport.write(bytes([1, len(name), *name, len(password), *password]))
        if (await stream.read_exactly(2))[1]:
            raise _wrong_password(proxy)
    address = ip_address(ip)
    kind = _IPV4 if address.version == 4 else _IPV6
    stream.transport.write(bytes([_SOCKS_VERSION, 1, 0, kind, *address.packed, *port.to_bytes(2)]))
    _, reply, _, kind = await stream.read_exactly(4)
    if reply:
        raise NoTunnelError("its rules forbid it" if reply == _NOT_ALLOWED else "it got no answer")
    size = (await stream.read_exactly(1))[0] if kind == _NAME else 4 if kind == _IPV4 else 16
    await stream.read_exactly(size + 2)  # the proxy's own end of the connection
