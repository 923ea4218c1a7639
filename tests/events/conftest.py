import pytest

from tests.events.blocks import listing
from tests.events.subscribers import Receiver, follow


@pytest.fixture
async def news(quilt, site):
    return await follow(quilt, site, listing("A", "B"))


@pytest.fixture
def receiver(other_site):
    return Receiver(other_site)
