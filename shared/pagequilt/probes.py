"""Whether a process can do its work, and the socket on which it says so."""

import asyncio
import errno
import socket

from pagequilt.errors import PagequiltError
from pagequilt.runtime import Runtime


async def readiness(runtime: Runtime) -> dict[str, bool]:
    """Whether the store and the bus answer. Takes a few seconds at most."""
    store, bus = await asyncio.gather(runtime.store.is_ready(), runtime.bus.is_ready())
    return {"store": store, "bus": bus}


def listening_socket(host: str, port: int, setting: str = "PAGEQUILT_PORT") -> socket.socket:
    """A bound socket, or an error that names the cause and the `setting` to change."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server(
            (host, port), family=family, backlog=2048, dualstack_ipv6=host == "::"
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise PagequiltError(
                f"Port {port} is already in use on {host}. Choose another with {setting}."
            ) from None
        raise PagequiltError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
