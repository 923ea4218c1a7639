"""Whether a process can do its work, and the socket on which it says so."""

import asyncio
import os
import socket

from pagequilt.errors import InputError
from pagequilt.service.runtime import Runtime

_API_SETTINGS = "--host and --port, or PAGEQUILT_HOST and PAGEQUILT_PORT"


async def readiness(runtime: Runtime) -> dict[str, bool]:
    """Whether the store and the bus answer. Takes a few seconds at most."""
    store, bus = await asyncio.gather(runtime.store.is_ready(), runtime.bus.is_ready())
    return {"store": store, "bus": bus}


def is_ready(parts: dict[str, bool], *, has_api: bool) -> bool:
    """Reads need only the store, so the API stays in service while the broker is out."""
    return parts["store"] and (has_api or parts["bus"])


def listening_socket(host: str, port: int, setting: str = _API_SETTINGS) -> socket.socket:
    """A bound socket, or an error that names the cause and the `setting` to change."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server(
            (host, port), family=family, backlog=2048, dualstack_ipv6=host == "::"
        )
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such address"
        raise InputError(
            f"Cannot listen on {host} port {port}: {cause}. Choose another with {setting}."
        ) from None
