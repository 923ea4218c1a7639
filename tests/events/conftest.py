import pytest

from tests.events.blocks import listing
from tests.events.subscribers import Receiver, follow
from tests.support.mail import running_mailbox


@pytest.fixture
async def news(quilt, site):
    return await follow(quilt, site, listing("A", "B"))


@pytest.fixture
def receiver(other_site):
    return Receiver(other_site)


@pytest.fixture
async def mailbox(quilt):
    """It is the installation's mail server."""
    with running_mailbox() as mailbox:
        await quilt.call("PUT", "/v1/mail-server", mailbox.server)
        yield mailbox
