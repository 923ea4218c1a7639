"""CPU time and memory of a process and all its descendants."""

import asyncio
import ctypes
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

SAMPLE_SECONDS = 0.25
_RESTING_SECONDS = 0.015  # of CPU in one sample
_PR_SET_CHILD_SUBREAPER = 36
_LIBC = ctypes.CDLL(None)


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    memory_mb: tuple[float, ...]  # sampled every SAMPLE_SECONDS

    @property
    def peak_mb(self) -> float:
        return max(self.memory_mb, default=0.0)


def _tree(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        return [root, *root.children(recursive=True)]
    return []


def tree_cpu_seconds(pid: int) -> float:
    """CPU used so far by a running process and its descendants, living or waited for."""
    total = 0.0
    for process in _tree(pid):
        with suppress(psutil.Error, OSError):
            times = process.cpu_times()
            total += own_cpu_seconds(process.pid) + times.children_user + times.children_system
    return total


def own_cpu_seconds(pid: int) -> float:
    """To the nanosecond; psutil counts hundredths of a second, which is ten unchanged checks."""
    clock = ctypes.c_int()
    if error := _LIBC.clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise OSError(error, os.strerror(error))
    return time.clock_gettime(clock.value)


async def at_rest(pid: int, most_seconds: float = 60) -> None:
    """Wait for a server to finish what it does after it has answered."""
    deadline, before = time.monotonic() + most_seconds, tree_cpu_seconds(pid)
    while time.monotonic() < deadline:
        await asyncio.sleep(SAMPLE_SECONDS)
        if (now := tree_cpu_seconds(pid)) - before < _RESTING_SECONDS:
            return
        before = now


def tree_memory_mb(pid: int) -> float:
    """Proportional set size, so that pages which processes share are counted once."""
    total = 0
    for process in _tree(pid):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20


def measure_run(
    command: Sequence[str | Path],
    *,
    output: Path,
    environment: Mapping[str, str] | None = None,
    deadline_seconds: float = 1800,
) -> Cost:
    """Run a command to its end, with its standard output in a file. It must succeed."""
    # A browser's helpers outlive their parents. As our children, their CPU time is not lost.
    _LIBC.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    ours = {child.pid for child in psutil.Process().children()}
    before, started, memory = os.times(), time.monotonic(), []
    last_seen: dict[int, float] = {}
    with output.open("wb") as sink:
        process = subprocess.Popen(
            command, stdout=sink, env={**os.environ, **(environment or {})}, cwd=output.parent
        )
    while process.poll() is None:
        if time.monotonic() - started > deadline_seconds:
            print(f"{command[0]} passed its deadline", file=sys.stderr)
            for member in _tree(process.pid):
                with suppress(psutil.Error):
                    member.kill()
        memory.append(tree_memory_mb(process.pid))
        for member in _tree(process.pid):
            with suppress(psutil.Error):
                last_seen[member.pid] = sum(member.cpu_times()[:2])
        with suppress(subprocess.TimeoutExpired):
            process.wait(SAMPLE_SECONDS)
    wall_seconds = time.monotonic() - started
    orphans = [child for child in psutil.Process().children() if child.pid not in ours]
    psutil.wait_procs(orphans, timeout=10)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    after = os.times()
    cpu_seconds = (after.children_user - before.children_user) + (
        after.children_system - before.children_system
    )
    # Each is a lower bound: samples miss a process's last moments, and waiting misses those
    # that the kernel reaped for a parent who ignores its children.
    return Cost(max(cpu_seconds, sum(last_seen.values())), wall_seconds, tuple(memory))
