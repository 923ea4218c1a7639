"""Under steady work, with retention on, memory and disk use stop growing."""

import asyncio
import os
import subprocess
import sys

import psutil
import pytest

from benchmarks.measuring import tree_memory_mb
from tests.scale.newsstand import open_newsstand
from tests.scale.seeding import DAY, follow
from tests.support.quilt import Quilt, client_for
from tests.support.waiting import eventually

SOURCES = 40
STAGES = 10
ROUNDS_A_STAGE = 10  # in each, every page changes

# Months pass in minutes: every period is shortened, the one that is no setting too.
_SERVE = """
import pagequilt.retention
pagequilt.retention.GRACE_SECONDS = 5
from pagequilt_launcher.cli import main
main()
"""


@pytest.fixture
def server(environment, tmp_path):
    with (tmp_path / "serve.log").open("wb") as log:
        command = [sys.executable, "-c", _SERVE, "serve"]
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("PAGEQUILT_")}
        process = subprocess.Popen(command, env=inherited | environment, stdout=log, stderr=log)
    yield process
    process.kill()
    process.wait()


async def change_all(quilt, stand, followed):
    """A round waits for its webhooks, so a busy machine builds up no backlog."""
    stand.edition += 1
    webhooks = stand.webhooks + len(followed)
    await asyncio.gather(*(quilt.post(f"/v1/sources/{id}/refresh") for id, _ in followed))
    await eventually(lambda: stand.webhooks >= webhooks, f"edition {stand.edition}", seconds=300)


@pytest.mark.long
@pytest.mark.timeout(3600)
@pytest.mark.settings(
    retention_seconds=0.25, keep_events=10, delivery_log_days=20 / DAY, host_delay=0.01
)
async def test_memory_and_disk_level_off(server, environment, tmp_path):
    async with open_newsstand(SOURCES) as stand, client_for(environment) as api:
        quilt = Quilt(api)
        await quilt.until_ready()
        await quilt.post("/v1/subscriptions", {"url": stand.webhook_url})
        followed = [await follow(quilt, stand.url(n), min_interval=DAY) for n in range(SOURCES)]
        memory, disk, files = [], [], []
        print(f"\n{'webhooks':>10} {'memory, MB':>12} {'disk, MB':>10} {'open files':>12}")
        for stage in range(1, STAGES + 1):
            # Users come and go: a source is dropped for a new one, and a page is made and read.
            await quilt.call("DELETE", f"/v1/sources/{followed.pop(0)[0]}")
            followed.append(await follow(quilt, stand.url(SOURCES + stage), min_interval=DAY))
            page = await quilt.post("/v1/pages", {"components": followed[0][1]})

            for _ in range(ROUNDS_A_STAGE):
                await asyncio.gather(change_all(quilt, stand, followed), asyncio.sleep(2))
                assert (await api.get(f"/p/{page['id']}")).is_success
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
