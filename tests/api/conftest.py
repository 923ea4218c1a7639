import pytest

from tests.support.quilt import quilt_in_process


@pytest.fixture
def advance(quilt):
    """Moves the product's clock on by so many seconds."""

    def move(seconds):
        clock = quilt.runtime.clock
        object.__setattr__(quilt.runtime, "clock", lambda: clock() + seconds)

    return move


@pytest.fixture
async def composer(environment):
    """The composer alone, which is all that accounts need."""
    async with quilt_in_process(environment, ["composer"]) as quilt:
        yield quilt
