"""Every durable queue, and the topics that feed it."""

from typing import Any

from pagequilt.bus import Queue
from pagequilt.messages.crawls import CrawlFetchRequested, CrawlWoken
from pagequilt.messages.events import EVENT_TYPES, Event
from pagequilt.messages.sources import (
    CheckRequested,
    ClipStored,
    ReadingRequested,
    SamplesStored,
    SnapshotOpened,
)

REFRESH_HTTP = Queue("fetcher.refresh.http", CheckRequested, ("check.http",))
REFRESH_RENDER = Queue("fetcher.refresh.render", CheckRequested, ("check.render",))
CRAWL_HTTP = Queue("fetcher.crawl.http", CrawlFetchRequested, ("crawl.fetch.http",))
CRAWL_RENDER = Queue("fetcher.crawl.render", CrawlFetchRequested, ("crawl.fetch.render",))
ASSETS = Queue("fetcher.assets", ClipStored, ("clip.stored",))
PREVIEWS = Queue("fetcher.previews", SnapshotOpened, ("snapshot.opened",))
FEEDBACK = Queue("fetcher.feedback", Event, ("component.updated", "component.missing"))
READINGS = Queue("segmenter.readings", ReadingRequested, ("reading.requested",))
SAMPLES = Queue("trainer.samples", SamplesStored, ("samples.stored",))
CRAWLS = Queue("crawler.crawls", CrawlWoken, ("crawl.woken",))
DELIVERIES = Queue("composer.deliveries", Event, EVENT_TYPES)

QUEUES: tuple[Queue[Any], ...] = (
    REFRESH_HTTP,
    REFRESH_RENDER,
    CRAWL_HTTP,
    CRAWL_RENDER,
    ASSETS,
    PREVIEWS,
    FEEDBACK,
    READINGS,
    SAMPLES,
    CRAWLS,
    DELIVERIES,
)
