"""A server process on loopback that a test can stop, kill, freeze and start again."""

import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

START_SECONDS = 240


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


class Server:
    """Its ports and its data outlast a restart. The methods block: use `asyncio.to_thread`."""

    def __init__(self, command, folder, port, environment=None):
        self.port = port
        self.log = folder / f"{port}.log"
        self._command = [str(word) for word in command]
        self._environment = {name: str(value) for name, value in (environment or {}).items()}
        self._folder = folder
        self._process = None

    @property
    def pid(self):
        return self._process.pid

    def __enter__(self):
        self.launch()
        return self

    def __exit__(self, *_):
        self.kill()

    def launch(self):
        """Start it unless it is running, and do not wait."""
        if self._process is None or self._process.poll() is not None:
            with self.log.open("ab") as log:
                self._process = subprocess.Popen(
                    self._command,
                    cwd=self._folder,
                    env=os.environ | self._environment,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    process_group=0,
                )

    def start(self):
        """Start it unless it is running, and wait until it answers."""
        self.launch()
        deadline = time.monotonic() + START_SECONDS
        while not self.answers():
            is_starting = self._process.poll() is None and time.monotonic() < deadline
            assert is_starting, f"{self._command} did not start:\n{self.log.read_text()[-3000:]}"
            time.sleep(0.1)

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 5):
            return True
        return False

    def stop(self):
        self.end(signal.SIGTERM)

    def kill(self):
        self.end(signal.SIGKILL)

    @contextmanager
    def frozen(self):
        os.killpg(self._process.pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.killpg(self._process.pid, signal.SIGCONT)

    def end(self, how, *, group=True):
        """Signal it, with the processes that it started unless told not to. Returns its status."""
        if self._process is None:
            return None
        if self._process.poll() is None:
            (os.killpg if group else os.kill)(self._process.pid, how)
        return self._process.wait(START_SECONDS)
