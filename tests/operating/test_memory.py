"""What keeps `serve` small: libraries that load on use, and few workers."""

import asyncio
import importlib
import os
import re
import subprocess
import sys
import time
from operator import attrgetter
from pathlib import Path

import psutil
import pytest

from pagequilt.fairness import Claim, current_claim
from pagequilt.workers import pool
from pagequilt.workers.pool import Workers
from tests.support.quilt import inherited_environment
from tests.support.waiting import eventually

# Each library here is in every server's memory. Import any other in the function that needs it.
ALWAYS_LOADED = """
    ada_url aiohappyeyeballs annotated_doc annotated_types anyio argon2 brotli certifi click fastapi
    frostwork httpx idna jinja2 markupsafe msgspec opentelemetry prometheus_client propcache protego
    pydantic pydantic_core pyotp selectolax sniffio starlette tinycss2 typing_extensions
    typing_inspection uvicorn uvloop w3lib webencodings zstandard
"""
LISTING = """
import importlib, sys
sys.modules["httpx._main"] = None  # as the command does
before = set(sys.modules)
import pagequilt_launcher.hosting, pagequilt_launcher.options
for name in pagequilt_launcher.options.SERVICES:
    importlib.import_module(f"pagequilt_{name}.service")
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
FORKING = """
import asyncio, os, psutil, pytest
from pagequilt.errors import UnavailableError
from pagequilt.workers import pool
from pagequilt.workers.forking import open_forker
from tests.support.waiting import eventually

async def story(forker):
    pool.HELPER_IDLE_SECONDS = pool.LAST_IDLE_SECONDS = 0.05
    async with pool.Workers(seconds=0.3, forker=forker) as workers:
        (parent,) = psutil.Process().children()
        assert await workers.run(os.getppid) == parent.pid
        with pytest.raises(pool.TooCostlyError, match="seconds"):
            await workers.run(exec, "while True: pass")
        with pytest.raises(pool.TooCostlyError, match="MB"):
            await workers.run(bytes, 1 << 30)
        with pytest.raises(UnavailableError, match="from outside"):
            await workers.run(exec, "import os; os.kill(os.getpid(), 9)")
        assert await workers.run(os.getppid) == parent.pid
        await eventually(lambda: not parent.children(), "the idle worker to end")

        pool.LIFE_SECONDS = 0
        assert await workers.run(os.getpid) != await workers.run(os.getpid)

        parent.kill()
        await eventually(lambda: parent.status() == psutil.STATUS_ZOMBIE)
        assert await workers.run(os.getppid) == os.getpid()

with open_forker(0.3, 512) as forker:
    asyncio.run(story(forker))
"""


def output_of(program):
    command = [sys.executable, "-c", program]
    return subprocess.check_output(command, env=inherited_environment(), text=True, timeout=200)


def test_serve_imports_no_library_that_it_may_never_use():
    loaded = {name for name in output_of(LISTING).split() if "cython" not in name}
    theirs = {name for name in loaded if not name.startswith(("_", "pagequilt"))}

    assert "fastapi" in theirs
    assert theirs - set(ALWAYS_LOADED.split()) == set()


def test_the_jobs_of_a_check_bring_no_client_or_server_into_a_worker():
    jobs = "pagequilt_segmenter.reading, pagequilt_trainer.generations, "
    jobs += "pagequilt_fetcher.sheets.bundling, pagequilt_fetcher.assets.jobs, "
    jobs += "pagequilt_fetcher.browser_need"
    loaded = set(output_of(f"import sys, {jobs}; print(*sys.modules)").split())

    assert "selectolax" in loaded
    assert not loaded & {"httpx", "fastapi", "pagequilt_fetcher.browser"}


def modules_of_jobs(package):
    """Of every function that the package hands to a worker."""
    folder = Path(importlib.import_module(package).__file__).parent
    for file in folder.rglob("*.py"):
        for job in re.findall(r"workers\.run\(\s*([\w.]+)", file.read_text()):
            module = ".".join(file.relative_to(folder.parent).with_suffix("").parts)
            yield attrgetter(job)(importlib.import_module(module)).__module__


def test_no_job_of_the_api_brings_the_web_framework_into_a_worker():
    jobs = set(modules_of_jobs("pagequilt_composer"))
    loaded = set(output_of(f"import sys, {', '.join(jobs)}; print(*sys.modules)").split())

    assert "pagequilt_composer.clips.jobs" in jobs
    assert not loaded & {"fastapi", "starlette", "httpx", "jinja2"}


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")
def test_forked_workers_are_capped_and_end_when_idle_and_a_lost_forker_does_no_harm():
    output_of(FORKING)


async def test_a_second_worker_starts_only_for_a_person_who_waits_and_ends_again(
    monkeypatch,
):
    monkeypatch.setattr(pool, "HELPER_IDLE_SECONDS", 0.1)
    monkeypatch.setattr(pool, "BACKLOG_SECONDS", 100)
    async with Workers() as workers:
        first = await workers.run(os.getpid)

        async def run(purpose, *job):
            current_claim.set(Claim("ada", purpose))
            return await workers.run(*job)

        async def worker_behind_a_refresh(purpose):
            jobs = run("refresh", time.sleep, 0.6), run(purpose, os.getpid)
            return (await asyncio.gather(*jobs))[1]

        assert await worker_behind_a_refresh("schedule") == first
        assert await worker_behind_a_refresh("refresh") == first
        second = await worker_behind_a_refresh("call")

        assert second != first
        await eventually(lambda: sum(map(psutil.pid_exists, (first, second))) == 1)
