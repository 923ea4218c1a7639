"""Trouble with a worker process is never blamed on the page, which would then go unread."""

import asyncio
import os
import signal

import psutil
import pytest
import uvloop

from pagequilt.errors import UnavailableError
from pagequilt.workers import pool as workers_module
from pagequilt.workers.pool import JobFailedError, Workers


async def test_a_stopped_worker_is_replaced(monkeypatch):
    async with Workers(count=1) as workers:
        stopped = await workers.run(os.getpid)
        os.kill(stopped, signal.SIGSTOP)
        with monkeypatch.context() as patch, pytest.raises(UnavailableError, match="stopped"):
            patch.setattr(workers_module, "STUCK_AFTER_DEADLINES", 0.01)
            await workers.run(os.getpid)
        assert not psutil.pid_exists(stopped)
        assert await workers.run(os.getpid) != stopped


async def test_a_worker_that_cannot_start_is_an_outage(monkeypatch, tmp_path):
    monkeypatch.setattr("sys.executable", str(tmp_path / "being upgraded"))
    async with Workers() as workers:
        with pytest.raises(UnavailableError, match="Cannot start"):
            await workers.run(os.getpid)


async def test_a_failing_job_is_told_apart_and_its_worker_kept():
    async with Workers() as workers:
        worker = await workers.run(os.getpid)
        with pytest.raises(JobFailedError, match="ValueError"):
            await workers.run(int, "no number")
        assert await workers.run(os.getpid) == worker


def test_a_worker_that_dies_while_idle_is_replaced():
    """On the servers' event loop, where writing to a closed pipe is a RuntimeError."""

    async def story():
        async with Workers() as workers:
            worker = await workers.run(os.getpid)
            # The pipe is seen to close first, as happens now and then after a kill.
            workers._idle[0].jobs.close()
            await asyncio.sleep(0)
            assert await workers.run(os.getpid) != worker

    uvloop.run(story())


async def test_what_one_job_leaves_behind_does_not_count_against_the_next():
    leave_a_cycle = "cycle = [bytes(150 << 20)]; cycle.append(cycle)"
    async with Workers(count=1, memory_mb=256) as workers:
        worker = await workers.run(os.getpid)
        for _ in range(3):
            await workers.run(exec, leave_a_cycle, {})
        assert await workers.run(os.getpid) == worker


async def test_a_librarys_panic_is_a_failing_job():
    async with Workers() as workers:
        with pytest.raises(JobFailedError, match="PanicException"):
            await workers.run(
                exec, "class PanicException(BaseException): ...\nraise PanicException", {}
            )


async def test_a_job_for_many_components_gets_more_time():
    job = """if True:
        import signal, pagequilt.workers.process as process
        process.multiply_deadline(3)
        assert 20 < signal.getitimer(signal.ITIMER_PROF)[0] < 31"""
    async with Workers(seconds=10) as workers:
        await workers.run(exec, job, {})
