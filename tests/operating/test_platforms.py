"""Other systems, as far as their documented differences can be played on Linux."""

import resource
import subprocess
import sys

import pytest

from pagequilt.errors import InputError
from pagequilt.workers.pool import Workers
from tests.support.quilt import quilt_as_processes
from tests.support.site import document

# Python imports this at its start, in the server and in each worker.
LIMITS_OF_MACOS = """
import resource

def setrlimit(kind, limits, real=resource.setrlimit):
    if kind == resource.RLIMIT_AS or limits[0] > 10_240:
        raise ValueError("current limit exceeds maximum limit")
    real(kind, limits)

resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
resource.setrlimit = setrlimit
"""


@pytest.fixture
def macos(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(LIMITS_OF_MACOS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


async def test_serve_works_under_the_limits_of_macos(macos, environment, site, tmp_path):
    async with quilt_as_processes(environment, tmp_path) as quilt:
        site.publish(document("<div id=weather><h2>Weather</h2><p>Snow all day</p></div>"))
        weather = await quilt.pin(await quilt.add_source(site.url), "#weather")

        assert "Snow" in await quilt.text_of(weather)
        files, most = resource.prlimit(quilt.processes[0].popen.pid, resource.RLIMIT_NOFILE)
        assert files == min(10_240, most)


async def test_there_a_workers_memory_is_still_capped(macos):
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10  # which a child inherits
    greedy = f"import time; held = b'x' * ({peak_mb + 200} << 20); time.sleep(60)"
    async with Workers(memory_mb=peak_mb + 100) as workers:
        assert await workers.run(len, "small") == 5
        with pytest.raises(InputError, match="too large"):
            await workers.run(exec, greedy)


def test_on_windows_the_command_says_what_to_do():
    program = """
import sys
sys.modules.update(fcntl=None, resource=None, uvloop=None)
from pagequilt_launcher.cli import main
sys.platform, sys.argv = "win32", ["pagequilt", "serve"]
main()
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)

    assert (result.returncode, "WSL" in result.stderr) == (1, True)
