import pytest

from pagequilt.web.outbound import Outbound
from pagequilt_fetcher.polite import PoliteClient


@pytest.fixture
async def outbound(runtime):
    async with Outbound(runtime.settings) as outbound:
        yield outbound


@pytest.fixture
def new_client(runtime, outbound):
    """Each is another replica: they share the store and nothing else."""
    return lambda: PoliteClient(runtime.settings, runtime.store, runtime.clock, outbound)


@pytest.fixture
def client(new_client):
    return new_client()
