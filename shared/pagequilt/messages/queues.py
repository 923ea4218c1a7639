"""Every durable queue, and the topics that feed it."""

from typing import Any

from pagequilt.bus import Queue
from pagequilt.messages.crawls import CrawlFetchRequested, CrawlWoken
from pagequilt.messages.sources import (
    CheckRequested,
    ClipStored,
    ComponentsDropped,
    EventsLogged,
    IndexRequested,
    PinsChanged,
    SamplesStored,
    SnapshotOpened,
    SnapshotStored,
    SourceDeleted,
)

REFRESH_HTTP = Queue("fetcher.refresh.http", CheckRequested, ("check.http",))
REFRESH_RENDER = Queue("fetcher.refresh.render", CheckRequested, ("check.render",))
CRAWL_HTTP = Queue("fetcher.crawl.http", CrawlFetchRequested, ("crawl.fetch.http",))
CRAWL_RENDER = Queue("fetcher.crawl.render", CrawlFetchRequested, ("crawl.fetch.render",))
ASSETS = Queue("fetcher.assets", ClipStored, ("clip.stored",))
PREVIEWS = Queue("fetcher.previews", SnapshotOpened, ("snapshot.opened",))
FEEDBACK = Queue("fetcher.schedule", EventsLogged, ("events.logged",))
READINGS = Queue("segmenter.readings", SnapshotStored, ("snapshot.stored",))
PINS = Queue("segmenter.pins", PinsChanged, ("pins.changed",))
INDEXES = Queue("segmenter.indexes", IndexRequested, ("index.requested",))
DELETIONS = Queue("segmenter.deletions", SourceDeleted, ("source.deleted",))
SAMPLES = Queue("trainer.samples", SamplesStored, ("samples.stored",))
DROPS = Queue("trainer.drops", ComponentsDropped, ("components.dropped",))
CRAWLS = Queue("crawler.crawls", CrawlWoken, ("crawl.woken",))
DELIVERIES = Queue("composer.deliveries", EventsLogged, ("events.logged",))

QUEUES: tuple[Queue[Any], ...] = (
    REFRESH_HTTP,
    REFRESH_RENDER,
    CRAWL_HTTP,
    CRAWL_RENDER,
    ASSETS,
    PREVIEWS,
    FEEDBACK,
    READINGS,
    PINS,
    INDEXES,
    DELETIONS,
    SAMPLES,
    DROPS,
    CRAWLS,
    DELIVERIES,
)
