"""Fetching the batches of crawls, on queues of their own so that refreshes never wait for them."""

from pagequilt_fetcher.crawling.batches import running

__all__ = ["running"]
