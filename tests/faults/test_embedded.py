"""One process on SQLite: killed, out of disk, and met by a second process."""

import asyncio
import errno
import os
import random
import resource
import subprocess
from contextlib import contextmanager

import pytest

from tests.faults.fleet import Replica, running_fleet
from tests.faults.promises import assert_promises_kept
from tests.faults.world import living_world
from tests.support.waiting import eventually

pytestmark = pytest.mark.settings(host_delay=0.05, lease_seconds=2, parse_workers=1)
long = pytest.mark.long


@pytest.mark.timeout(1800)
@pytest.mark.parametrize(("seed", "kills"), [(0, 2), pytest.param(1, 30, marks=long)])
async def test_kills_at_random_moments_lose_nothing(environment, tmp_path, seed, kills):
    dice = random.Random(seed)
    async with running_fleet(environment, tmp_path) as fleet, living_world(fleet) as world:
        (server,) = fleet.replicas
        for number in range(1, kills + 1):
            await asyncio.sleep(dice.uniform(0, 3))
            server.stop()
            server.start()
            # Of each three, one strikes during the start, one during the recovery, one after it.
            if number % 3 == 0 or number == kills:
                await world.survives(f"kill {number}")
                continue
            world.faults.append(f"kill {number}")
            if number % 3 == 1:
                await fleet.until_started()
        await assert_promises_kept(world)


@pytest.mark.timeout(900)
async def test_a_second_process_is_turned_away_and_harms_nothing(environment, tmp_path):
    async with running_fleet(environment, tmp_path) as fleet:
        second = Replica("second", ["serve"], environment, tmp_path)
        page = await fleet.quilt.post("/v1/pages", {"title": "Before", "components": []})
        second.start()
        try:
            await eventually(lambda: second.popen.poll() is not None, "the second to give up")
        finally:
            assert second.stop() == 1
        said, (first,) = second.log.read_text(), fleet.replicas
        assert f"(process {first.popen.pid}) is already using the data folder" in said

        await fleet.quilt.call("PATCH", f"/v1/pages/{page['id']}", {"title": "After"})
        first.stop()
        first.start()
        assert (await fleet.quilt.get(f"/v1/pages/{page['id']}"))["title"] == "After"


class SmallDisk:
    def __init__(self, folder):
        self._ballast = folder / "ballast"

    @contextmanager
    def full(self, _):
        with self._ballast.open("wb", buffering=0) as ballast:
            with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
                while True:
                    ballast.write(bytes(1 << 20))
            yield
        self._ballast.unlink()


class LimitedFiles:
    """Stands in where nothing may be mounted."""

    @contextmanager
    def full(self, server):
        pid, kind = server.popen.pid, resource.RLIMIT_FSIZE
        usual = resource.prlimit(pid, kind)
        # Room for the log, but below where the store's journal is written.
        resource.prlimit(pid, kind, (server.log.stat().st_size + 50_000, usual[1]))
        yield
        resource.prlimit(pid, kind, usual)


@pytest.fixture
def disk(environment, tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    mounting = ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", folder]
    if os.geteuid() or subprocess.run(mounting, capture_output=True).returncode:
        yield LimitedFiles()
        return
    yield SmallDisk(folder)
    subprocess.run(["umount", "--lazy", folder], check=True)


async def first_refusal(quilt, titles):
    """Write until the room that the files already have is used up."""

    async def write():
        page = {"title": f"Page {len(titles)}", "components": []}
        response = await quilt.api.post("/v1/pages", json=page)
        if not response.is_success:
            return response
        titles.append(page["title"])
        return None

    for _ in range(2000):
        if refusal := await write():
            return refusal
    raise AssertionError("the disk never filled")


@pytest.mark.timeout(1800)
@pytest.mark.parametrize("seconds", [[2], pytest.param([1, 10, 170], marks=long)], ids=str)
async def test_a_full_disk_is_named_and_work_goes_on_when_there_is_room(
    environment, disk, tmp_path, seconds
):
    """170 seconds is longer than a failing message is retried before it is parked."""
    titles = []
    async with running_fleet(environment, tmp_path) as fleet, living_world(fleet) as world:
        (server,) = fleet.replicas
        for duration in seconds:
            with disk.full(server):
                refusal = await first_refusal(fleet.quilt, titles)
                assert refusal.status_code == 503
                assert "free space" in refusal.json()["detail"]
                await asyncio.sleep(duration)
                shown = await fleet.quilt.api.get(f"/v1/components/{world.asked[0].news}")
                assert "edition" in shown.json()["text"]
            await world.survives(f"{duration} seconds of a full disk")
        assert "free space" in server.log.read_text()

        server.stop()
        server.start()
        await world.survives("a kill")
        pages = (await fleet.quilt.get("/v1/pages", limit=1000))["items"]
        assert {page["title"] for page in pages} == set(titles)
        await assert_promises_kept(world)
