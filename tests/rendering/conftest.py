import pytest_asyncio

from tests.rendering.browsing import open_renderer


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def render():
    """One browser for a whole module, whose tests must be marked with that loop scope."""
    async with open_renderer() as renderer:
        yield renderer.render
