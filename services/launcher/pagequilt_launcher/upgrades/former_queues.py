"""The queues of earlier versions, so that an upgrade can clear away what is no longer wanted."""

from pagequilt.bus import FormerQueues

FORMER_QUEUES: FormerQueues = {
    "fetcher.refresh.http": ("check.http",),
    "fetcher.refresh.render": ("check.render",),
    "fetcher.crawl.http": ("crawl.fetch.http",),
    "fetcher.crawl.render": ("crawl.fetch.render",),
    "fetcher.assets": ("clip.stored",),
    "fetcher.previews": ("snapshot.opened",),
    "fetcher.feedback": ("component.updated", "component.missing"),
    "segmenter.readings": ("reading.requested",),
    "trainer.samples": ("samples.stored",),
    "crawler.crawls": ("crawl.woken",),
    "composer.deliveries": ("component.updated", "component.missing", "component.recovered"),
}
