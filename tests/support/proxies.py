"""Real proxy servers on loopback. Each reaches sites from an address of its own."""

import socket
import subprocess
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from tests.support.quilt import free_port
from tests.support.servers.installing import debian_program
from tests.support.waiting import eventually

USER, PASSWORD = "clerk", "Plugh-4711"


@dataclass
class ProxyServer:
    scheme: str
    port: int
    exit: str  # the address that sites see
    process: subprocess.Popen

    @property
    def address(self):
        return f"{self.scheme}://127.0.0.1:{self.port}"

    @property
    def url(self):
        return self.address.replace("://", f"://{USER}:{PASSWORD}@")

    def stop(self):
        self.process.kill()
        self.process.wait()


def _command(scheme, port, exit, folder, rules):
    if scheme == "socks5":
        options = ["-i", "127.0.0.1", "-p", str(port), "-b", exit, "-u", USER, "-P", PASSWORD]
        return [debian_program("microsocks", "microsocks"), *options]
    settings = folder / f"tinyproxy-{port}.conf"
    settings.write_text(
        f"Listen 127.0.0.1\nPort {port}\nBind {exit}\nBasicAuth {USER} {PASSWORD}\n{rules}\n"
    )
    return [debian_program("tinyproxy", "tinyproxy-bin"), "-d", "-c", settings]


@asynccontextmanager
async def running_proxy(folder, scheme="http", exit="127.0.0.7", rules=""):
    port = free_port()
    command = _command(scheme, port, exit, folder, rules)
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)  # noqa: ASYNC220
    proxy = ProxyServer(scheme, port, exit, process)

    async def listens():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    try:
        await eventually(listens, "the proxy to listen")
        yield proxy
    finally:
        proxy.stop()
