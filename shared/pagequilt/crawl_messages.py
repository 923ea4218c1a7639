"""What the crawler, the fetcher and the composer tell each other about crawls."""

from pagequilt.bus import Message
from pagequilt.messages import Lane


class CrawlWoken(Message):
    crawl_id: str

    @property
    def topic(self) -> str:
        return "crawl.woken"


class CrawlFetchRequested(Message):
    crawl_id: str
    lane: Lane

    @property
    def topic(self) -> str:
        return f"crawl.fetch.{self.lane}"
