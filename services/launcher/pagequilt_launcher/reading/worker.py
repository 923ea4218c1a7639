"""The services' worker process, for a command: forked, since it then starts at no cost."""

import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO, ParamSpec, TypeVar, cast

from pagequilt.workers.process import HEADER, TooCostlyError, cause_of_death, frame, serve

P = ParamSpec("P")
T = TypeVar("T")


class ForkedWorker:
    """Runs one job at a time, and starts anew after a page that was too costly."""

    _requests: BinaryIO
    _answers: BinaryIO

    def __init__(self, seconds: float, memory_mb: int) -> None:
        self._seconds = seconds
        self._memory_mb = memory_mb
        self._pid: int | None = None

    def run(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        if self._pid is None:
            self._start()
        with suppress(BrokenPipeError):
            self._requests.write(frame((job, args, kwargs)))
            self._requests.flush()
        header = self._answers.read(HEADER.size)
        if not header:
            raise cause_of_death(self._wait(), self._seconds)
        succeeded, value = pickle.loads(self._answers.read(HEADER.unpack(header)[0]))
        if isinstance(value, TooCostlyError):
            self.close()  # it would keep the memory that it took
        if not succeeded:
            raise cast(Exception, value)
        return cast(T, value)

    def close(self) -> None:
        if self._pid is not None:
            os.kill(self._pid, signal.SIGKILL)
            self._wait()

    def _start(self) -> None:
        job_reader, job_writer = os.pipe()
        answer_reader, answer_writer = os.pipe()
        sys.stdout.flush()
        gc.freeze()  # or the child's first collection would copy all of our memory
        self._pid = os.fork()
        if self._pid == 0:
            try:
                os.close(job_writer)
                os.close(answer_reader)
                jobs, answers = os.fdopen(job_reader, "rb"), os.fdopen(answer_writer, "wb")
                serve(jobs, answers, self._seconds, self._memory_mb)
            finally:
                os._exit(1)
        os.close(job_reader)
        os.close(answer_writer)
        self._requests, self._answers = os.fdopen(job_writer, "wb"), os.fdopen(answer_reader, "rb")

    def _wait(self) -> int:
        assert self._pid is not None
        _, status = os.waitpid(self._pid, 0)
        self._pid = None
        self._answers.close()
        with suppress(BrokenPipeError):
            self._requests.close()
        return os.waitstatus_to_exitcode(status)
