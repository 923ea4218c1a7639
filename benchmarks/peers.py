"""Throwaway environments for the programs that pagequilt is compared with."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pagequilt.ids import digest


@contextmanager
def peer_python(*requirements: str, may_be_kept: bool = True) -> Iterator[Path]:
    """The interpreter of a new environment that holds these packages.

    It is removed afterwards, unless BENCH_PEERS names a folder in which to keep it for next time.
    """
    with tempfile.TemporaryDirectory(prefix="pagequilt-peer-") as scratch:
        parent = Path((may_be_kept and os.environ.get("BENCH_PEERS")) or scratch)
        folder = parent / digest(" ".join(requirements).encode())
        python, installed = folder / "bin" / "python", folder / "installed"
        if not installed.exists():
            print(f"Installing {', '.join(requirements)}", file=sys.stderr)
            uv = (sys.executable, "-m", "uv", "--quiet")
            subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, folder], check=True)
            # Compiled now, or the peer would pay for it in its first measured run.
            install = ("pip", "install", "--compile-bytecode", "--python", python)
            subprocess.run([*uv, *install, *requirements], check=True)
            installed.touch()
        yield python


def version_of(python: Path, package: str) -> str:
    script = "import importlib.metadata, sys; print(importlib.metadata.version(sys.argv[1]))"
    return subprocess.check_output([python, "-c", script, package], text=True).strip()
