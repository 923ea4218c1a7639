"""Where a command-line crawl keeps its state until it ends."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from pagequilt.errors import PagequiltError


def _parent() -> Path:
    """In the user's cache; without one that can be written, among the temporary files."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser())
    spare = Path(tempfile.gettempdir(), f"pagequilt-crawls-{os.getuid()}")
    for parent in (cache / "pagequilt" / "crawls", spare):
        with suppress(OSError):
            parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if parent.lstat().st_uid == os.getuid() and os.access(parent, os.W_OK):
                return parent
    raise PagequiltError(f"Cannot keep the crawl's state in {cache}. Name a folder with --keep.")


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Raises OSError if another crawl has the folder, or has just removed it."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if not os.path.samestat(os.fstat(descriptor), folder.stat()):
            raise FileNotFoundError(folder)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def state_folder(name: str, keep_seconds: float) -> Iterator[Path]:
    """The folder of this name that no other process is using. Abandoned ones are removed."""
    parent = _parent()
    for folder in parent.iterdir():
        with suppress(OSError), _locked(folder):
            if folder.stat().st_mtime < time.time() - keep_seconds:
                shutil.rmtree(folder)
    with ExitStack() as stack:
        for copy in count(1):
            folder = parent / f"{name}-{copy}"
            folder.mkdir(mode=0o700, exist_ok=True)
            with suppress(BlockingIOError, FileNotFoundError):
                stack.enter_context(_locked(folder))
                break
        yield folder
