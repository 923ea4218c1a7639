"""Under steady work, with retention on, memory and disk use stop growing."""

import asyncio
import subprocess
import sys

import psutil
import pytest

from benchmarks.measuring import tree_memory_mb
from tests.scale.newsstand import open_newsstand
from tests.scale.seeding import follow
from tests.support.quilt import Quilt, client_for
from tests.support.waiting import eventually

SOURCES = 40
INTERVAL = 2  # seconds between checks, each of which finds a change
STAGES = 10
CHECKS_A_STAGE = 600

# Months pass in minutes: every period is shortened, the one that is no setting too.
_SERVE = """
import pagequilt.retention
pagequilt.retention.GRACE_SECONDS = 10
from pagequilt_launcher.cli import main
main()
"""


@pytest.fixture
def server(environment, tmp_path):
    with (tmp_path / "serve.log").open("wb") as log:
        command = [sys.executable, "-c", _SERVE, "serve"]
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
    yield process
    process.kill()
    process.wait()


@pytest.mark.long
@pytest.mark.timeout(3600)
@pytest.mark.settings(
    retention_seconds=0.5, keep_events=10, delivery_log_days=20 / 86_400, host_delay=0.01
)
async def test_memory_and_disk_level_off(server, environment, tmp_path):
    often = {"min_interval": INTERVAL, "max_interval": INTERVAL}
    async with open_newsstand(SOURCES) as stand, client_for(environment) as api:
        quilt = Quilt(api)
        await quilt.until_ready()
        await quilt.post("/v1/subscriptions", {"url": stand.webhook_url})
        followed = [await follow(quilt, stand.url(n), **often) for n in range(SOURCES)]
        stand.is_restless = True
        memory, disk, files = [], [], []
        print(f"\n{'webhooks':>10} {'memory, MB':>12} {'disk, MB':>10} {'open files':>12}")
        for stage in range(1, STAGES + 1):
            # Users come and go: a source is dropped for a new one, and a page is made and read.
            await quilt.call("DELETE", f"/v1/sources/{followed.pop(0)[0]}")
            followed.append(await follow(quilt, stand.url(SOURCES + stage), **often))
            page = await quilt.post("/v1/pages", {"components": followed[0][1]})

            async def has_passed(page=page, stage=stage):
                assert (await api.get(f"/p/{page['id']}")).is_success
                await asyncio.sleep(0.25)
                return stand.webhooks >= stage * CHECKS_A_STAGE

            await eventually(has_passed, f"stage {stage}", seconds=900)
            await quilt.call("DELETE", f"/v1/pages/{page['id']}")
            memory.append(tree_memory_mb(server.pid))
            disk.append(sum(f.stat().st_size for f in tmp_path.glob("data/*.sqlite")) / 2**20)
            files.append(psutil.Process(server.pid).num_fds())
            print(f"{stand.webhooks:10} {memory[-1]:12.1f} {disk[-1]:10.1f} {files[-1]:12}")

    # What grows with the work done would double in the second half.
    half = STAGES // 2
    assert max(memory[half:]) <= 1.05 * max(memory[:half])
    assert max(disk[half:]) <= 1.25 * max(disk[:half])
    assert max(files[half:]) <= 1.25 * max(files[:half])
