"""The inside of a worker process: take a job, answer it, and free what it left."""

import ctypes
import gc
import os
import pickle
import resource
import select
import signal
import struct
import sys
import threading
import time
import traceback
from typing import IO, Any

from selectolax.lexbor import SelectolaxError

from pagequilt.errors import InputError, PagequiltError, UnavailableError

DEFAULT_PAGE_BYTES = 20 * 2**20
DEFAULT_SECONDS = 10.0
DEFAULT_MEMORY_MB = 1024
HEADER = struct.Struct("!Q")

_PAST_THE_CAP = 75  # an exit status
_WATCH_SECONDS = 0.02
_REST_SECONDS = 0.02  # with no job for so long, a burst is over
_TRIM_AFTER_SECONDS = 0.1  # of CPU; beside this, taking the memory again costs little
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024  # bytes


class TooCostlyError(InputError):
    """A page is past the deadline or the memory cap."""


class JobFailedError(RuntimeError):
    """The job itself raised, and would again. Holds its traceback."""


def cause_of_death(status: int, seconds: float) -> Exception:
    if status == -signal.SIGPROF:
        return TooCostlyError(
            f"The page takes more than {seconds:g} seconds to read (PAGEQUILT_PARSE_SECONDS)."
        )
    if status in (_PAST_THE_CAP, -signal.SIGSEGV, -signal.SIGABRT, -signal.SIGBUS):
        return TooCostlyError("The page is too large or too deeply nested to read.")
    return UnavailableError(f"A worker process was ended from outside (status {status}).")


def frame(value: object) -> bytes:
    body = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return HEADER.pack(len(body)) + body


def _answer(request: bytes, seconds: float, memory_mb: int) -> tuple[bool, Any]:
    try:
        job, args, kwargs = pickle.loads(request)
        # Counting CPU time keeps a busy machine from failing good pages. The signal has no
        # handler, so it ends the process even inside the parser's C code.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        return True, job(*args, **kwargs)
    except (MemoryError, SelectolaxError):
        return False, TooCostlyError(
            f"The page needs more than {memory_mb} MB to read (PAGEQUILT_PARSE_MEMORY_MB)."
        )
    except RecursionError:
        return False, TooCostlyError("The page is too deeply nested to read.")
    except PagequiltError as error:
        return False, error
    except BaseException:  # a panic in a library written in Rust is no Exception
        return False, JobFailedError(traceback.format_exc())
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def multiply_deadline(factor: int) -> None:
    """For a job whose size its user's quota decides, and not the page alone."""
    signal.setitimer(signal.ITIMER_PROF, factor * signal.getitimer(signal.ITIMER_PROF)[0])


def collect_seldom() -> None:
    """Run the garbage collector less often: jobs make many small objects and little garbage."""
    gc.set_threshold(50_000)


def _free_garbage() -> None:
    """A cycle can hold a whole parsed page, which would count against the next page's cap."""
    while gc.collect():
        pass
    gc.freeze()  # what is left is modules and caches, which later collections need not visit


def give_back_free_memory() -> None:
    """glibc would keep all that the largest page took. Other C libraries need no telling."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def _cap_memory(most: int, working: threading.Event) -> None:
    def watch() -> None:
        # The parser releases the GIL, so this runs even while that builds a huge tree.
        while resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _RSS_UNIT <= most:
            time.sleep(_WATCH_SECONDS)
            working.wait()
        os._exit(_PAST_THE_CAP)

    try:
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
    except (ValueError, OSError):  # macOS refuses this limit
        threading.Thread(target=watch, daemon=True).start()


def serve(requests: IO[bytes], answers: IO[bytes], seconds: float, memory_mb: int) -> None:
    working = threading.Event()
    _cap_memory(memory_mb << 20, working)
    # The parent decides when work stops; a worker ends when its input does.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    collect_seldom()
    sys.stdout = sys.stderr
    trimmed_at = time.process_time()
    while len(header := requests.read(HEADER.size)) == HEADER.size:
        request = requests.read(HEADER.unpack(header)[0])
        working.set()
        answers.write(frame(_answer(request, seconds, memory_mb)))
        working.clear()
        answers.flush()
        _free_garbage()
        is_due = time.process_time() - trimmed_at > _TRIM_AFTER_SECONDS
        if is_due and not select.select([requests], [], [], _REST_SECONDS)[0]:
            give_back_free_memory()
            trimmed_at = time.process_time()


if __name__ == "__main__":
    # Under its own name, so that the parent can unpickle this module's error.
    from pagequilt.workers import process

    process.serve(sys.stdin.buffer, sys.stdout.buffer, float(sys.argv[1]), int(sys.argv[2]))
