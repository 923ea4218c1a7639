import pytest

from tests.crawling.crawls import CommandLine, Crawls, crawl_services


@pytest.fixture
async def crawls(runtime):
    """The crawler and the crawl lanes of the fetcher, with no API."""
    async with crawl_services(runtime):
        yield Crawls(runtime)


@pytest.fixture
def command_line(environment, tmp_path):
    with CommandLine(environment, tmp_path) as command_line:
        yield command_line
