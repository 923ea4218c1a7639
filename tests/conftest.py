import pytest
from hypothesis import HealthCheck, settings

from pagequilt.settings import read_settings
from pagequilt_launcher.wiring import open_runtime
from tests.support.quilt import environment_for, quilt_in_process
from tests.support.site import running_site

pytest_plugins = ["tests.support.servers.fixtures", "tests.support.users"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture
def environment(request, tmp_path):
    """PAGEQUILT_* variables. Change them with `@pytest.mark.settings(host_delay=1)`."""
    changes = {}
    for mark in reversed(list(request.node.iter_markers("settings"))):
        changes |= mark.kwargs
    return environment_for(tmp_path / "data", **changes)


@pytest.fixture
async def runtime(environment):
    """The embedded store and bus, with no service running."""
    async with open_runtime(read_settings(environment)) as runtime:
        yield runtime


@pytest.fixture
async def quilt(environment):
    """All five services, in this process."""
    async with quilt_in_process(environment) as quilt:
        yield quilt


@pytest.fixture
def site():
    with running_site() as site:
        yield site


@pytest.fixture
def other_site():
    with running_site("127.0.0.2") as site:
        yield site
