"""What the crawler, the fetcher and the composer tell each other about crawls."""

from pagequilt.bus import Message
from pagequilt.settings.fetching import Lane


class CrawlWoken(Message):
    """The user has given a command, or a batch has been fetched."""

    crawl_id: str

    @property
    def topic(self) -> str:
        return "crawl.woken"


class CrawlFetchRequested(Message):
    """Asks for one of the batches that the crawl's progress lists."""

    crawl_id: str
    batch: int
    lane: Lane

    @property
    def topic(self) -> str:
        return f"crawl.fetch.{self.lane}"
