"""The size of an installation without a browser, beside changedetection.io's."""

import subprocess
from contextlib import AbstractContextManager
from pathlib import Path

from benchmarks.changedetection import PACKAGE
from benchmarks.peers import peer_python, version_of
from benchmarks.rows import Row, Side

PROJECT = Path(__file__).parent.parent


def installed_pagequilt() -> AbstractContextManager[Path]:
    """The interpreter of an environment that holds this checkout, and no test tool."""
    return peer_python("--reinstall-package=pagequilt", str(PROJECT), may_be_kept=False)


def _megabytes(python: Path) -> float:
    """Of the files' own bytes, so the file system makes no difference."""
    files = (path for path in (python.parent.parent / "lib").rglob("*") if path.is_file())
    return sum(path.stat().st_size for path in files) / 1e6


def compare_sizes() -> list[Row]:
    with installed_pagequilt() as ours, peer_python(PACKAGE) as theirs:
        subprocess.run([ours.with_name("pagequilt"), "--version"], check=True, capture_output=True)
        peer = f"{PACKAGE} {version_of(theirs, PACKAGE)}"
        sides = Side(_megabytes(ours)), Side(_megabytes(theirs))
    return [Row("installed size, without a browser", peer, *sides, unit="MB")]
