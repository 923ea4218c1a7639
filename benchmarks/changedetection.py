"""changedetection.io on loopback, driven through its API in the way that costs it least."""

import asyncio
import os
import subprocess
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import httpx
import psutil

from benchmarks.peers import version_of
from benchmarks.rows import require
from tests.support.quilt import free_port
from tests.support.site import Site
from tests.support.waiting import eventually

PACKAGE = "changedetection.io"
PATIENCE_SECONDS = 600

# Left to itself, it listens everywhere, asks for new versions and watches two real sites.
_OFFLINE = {
    "DISABLE_VERSION_CHECK": "true",
    "LLM_FEATURES_DISABLED": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "ALLOW_IANA_RESTRICTED_ADDRESSES": "true",
    "NO_PROXY": "*",
}
_CREATE_STORE = """
import sys
from changedetectionio.store import ChangeDetectionStore
folder, version = sys.argv[1:]
store = ChangeDetectionStore(
    datastore_path=folder, include_default_watches=False, version_tag=version
)
assert not store.data["watching"]
print(store.data["settings"]["application"]["api_access_token"])
"""
_SETTLING_SECONDS = 0.3  # it passes over a watch whose worker is still tidying up
_BETWEEN_ROUNDS_SECONDS = 0.8  # two changes within a second make a worker sleep, and miss a round


class ChangeDetection:
    def __init__(self, pid: int, api: httpx.AsyncClient, site: Site) -> None:
        self.pids = [pid]
        self._api = api
        self._site = site
        self._watches: list[str] = []

    async def follow(self, url: str, selectors: Sequence[str]) -> None:
        for selector in selectors:
            draft = {"url": url, "include_filters": [selector] if selector else []}
            watch = (await self._api.post("/watch", json=draft)).raise_for_status().json()["uuid"]
            self._watches.append(watch)

    async def settle(self) -> None:
        async def all_checked() -> bool:
            watches = (await self._get("/watch")).json().values()
            return all(each["last_checked"] for each in watches) and await self._is_idle()

        await eventually(all_checked, "the first checks", PATIENCE_SECONDS)
        await asyncio.sleep(_BETWEEN_ROUNDS_SECONDS)

    async def check_all(self) -> None:
        wanted = len(self._site.requests) + len(self._watches)
        await self._get("/watch?recheck_all=1")
        await eventually(lambda: len(self._site.requests) >= wanted, "fetches", PATIENCE_SECONDS)
        await eventually(self._is_idle, "the checks", PATIENCE_SECONDS)
        await asyncio.sleep(_BETWEEN_ROUNDS_SECONDS)

    async def outcomes(self) -> list[tuple[int, str]]:
        found = []
        for id in self._watches:
            watch = (await self._get(f"/watch/{id}")).json()
            require(not watch["last_error"], f"{watch['url']}: {watch['last_error']}")
            text = (await self._get(f"/watch/{id}/history/latest")).text
            found.append((watch["history_n"] - 1, text))
        return found

    async def _is_idle(self) -> bool:
        await asyncio.sleep(_SETTLING_SECONDS)
        return not (await self._get("/systeminfo")).json()["queue_size"] and await self._is_calm()

    async def _is_calm(self) -> bool:
        """Its API does not tell running checks from finished ones, but its threads do."""
        threads = psutil.Process(self.pids[0]).threads
        for _ in range(5):
            for thread in threads():
                with suppress(psutil.Error):
                    if psutil.Process(thread.id).status() != psutil.STATUS_SLEEPING:
                        return False
            await asyncio.sleep(0.01)
        return True

    async def _get(self, path: str) -> httpx.Response:
        return (await self._api.get(path)).raise_for_status()


def _start(python: Path, folder: Path, port: int) -> tuple[subprocess.Popen[bytes], str]:
    """The process, and the key to its API."""
    environment = os.environ | _OFFLINE
    (data := folder / "changedetection").mkdir()
    with (folder / "changedetection.log").open("wb") as log:
        creation = [python, "-c", _CREATE_STORE, data, version_of(python, PACKAGE)]
        key = subprocess.check_output(creation, env=environment, stderr=log, text=True).split()[-1]
        command = [python.with_name(PACKAGE), "-h", "127.0.0.1", "-p", str(port), "-d", data]
        return subprocess.Popen(command, env=environment, stdout=log, stderr=log), key


@asynccontextmanager
async def changedetection(python: Path, folder: Path, site: Site) -> AsyncIterator[ChangeDetection]:
    process, key = _start(python, folder, port := free_port())
    api = httpx.AsyncClient(
        base_url=f"http://127.0.0.1:{port}/api/v1",
        headers={"x-api-key": key},
        timeout=PATIENCE_SECONDS,
        trust_env=False,
    )

    async def answers() -> bool:
        require(process.poll() is None, f"{PACKAGE} ended with status {process.returncode}")
        with suppress(httpx.TransportError):
            return (await api.get("/systeminfo")).is_success
        return False

    try:
        async with api:
            await eventually(answers, f"{PACKAGE} to start", PATIENCE_SECONDS)
            yield ChangeDetection(process.pid, api, site)
    finally:
        process.kill()
        process.wait()
