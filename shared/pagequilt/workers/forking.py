"""A copy of a server from before it opened anything, which forks its workers.

Such workers start at once, and share the memory of the imported modules with the server. The
server cannot fork them itself: by then it has threads, connections and a lock on its folder.
"""

import asyncio
import gc
import os
import signal
import socket
import struct
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count

from pagequilt.workers.process import serve

_NUMBER = struct.Struct("!q")
_ANSWER_SECONDS = 10.0

End = Callable[[], Awaitable[int]]  # kills a worker that still runs, and gives its exit status


class Forker:
    """A request is a worker's number and a socket. The first starts it, the second ends it."""

    def __init__(self, requests: socket.socket) -> None:
        self._requests = requests
        self._numbers = count()

    def start(self, jobs: socket.socket) -> End:
        """Raises OSError if the forker is gone."""
        self._ask(number := next(self._numbers), jobs)
        return partial(self._end, number)

    async def _end(self, number: int) -> int:
        ours, theirs = socket.socketpair()
        with ours, suppress(OSError, struct.error):
            with theirs:
                self._ask(number, theirs)
            ours.setblocking(False)
            async with asyncio.timeout(_ANSWER_SECONDS):
                status = await asyncio.get_running_loop().sock_recv(ours, _NUMBER.size)
            return int(_NUMBER.unpack(status)[0])
        return -signal.SIGKILL

    def _ask(self, number: int, answers: socket.socket) -> None:
        socket.send_fds(self._requests, [_NUMBER.pack(number)], [answers.fileno()])


@contextmanager
def open_forker(seconds: float, memory_mb: int) -> Iterator[Forker | None]:
    """Enter it before any thread starts. None on macOS, whose libraries don't survive a fork."""
    if sys.platform != "linux":
        yield None
        return
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    gc.collect()
    gc.freeze()  # a collection writes to every object that it visits, which would unshare them
    if not (pid := os.fork()):
        try:
            ours.close()
            _fork_on_request(theirs, seconds, memory_mb)
        finally:
            os._exit(0)
    theirs.close()
    ours.setblocking(False)
    try:
        yield Forker(ours)
    finally:
        ours.close()
        os.waitpid(pid, 0)


def _fork_on_request(requests: socket.socket, seconds: float, memory_mb: int) -> None:
    # The server decides when work stops. This ends when the server does.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    workers: dict[int, int | None] = {}  # process ids by number
    while (request := socket.recv_fds(requests, _NUMBER.size, 1))[0]:
        (number,) = _NUMBER.unpack(request[0])
        with socket.socket(fileno=request[1][0]) as answers, suppress(OSError):
            if number in workers:
                answers.send(_NUMBER.pack(_ended(workers.pop(number))))
                continue
            workers[number] = None  # should the fork fail
            if pid := os.fork():
                workers[number] = pid
                continue
            try:
                requests.close()
                serve(answers.makefile("rb"), answers.makefile("wb"), seconds, memory_mb)
            finally:
                os._exit(1)
    for left in workers.values():
        _ended(left)


def _ended(pid: int | None) -> int:
    if pid is None:
        return -signal.SIGKILL
    os.kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
