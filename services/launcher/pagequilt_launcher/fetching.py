"""Fetching a few URLs with no server, by the same rules as the fetcher service."""

import asyncio
import os
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from pagequilt.errors import PagequiltError
from pagequilt.records.sources import RenderMode
from pagequilt.settings import read_settings
from pagequilt.store.sqlite import open_sqlite
from pagequilt.web.outbound import Outbound
from pagequilt.web.urls import read_typed_url
from pagequilt.workers.pool import Workers
from pagequilt_fetcher.browser import Renderer
from pagequilt_fetcher.loading import Loader, LoadOptions
from pagequilt_fetcher.pacing import Urgency
from pagequilt_fetcher.polite import PoliteClient

Outcome = tuple[bytes, str, str] | PagequiltError


def fetch_pages(urls: Sequence[str], render: RenderMode) -> list[Outcome]:
    """Each page's body, content type and final URL; or why there is none."""
    with TemporaryDirectory(prefix="pagequilt-") as folder:
        return asyncio.run(_fetch(urls, render, Path(folder)))


async def _fetch(urls: Sequence[str], render: RenderMode, folder: Path) -> list[Outcome]:
    settings = read_settings(os.environ)
    async with (
        open_sqlite(folder / "store.sqlite") as store,
        Workers(seconds=settings.parse_seconds, memory_mb=settings.parse_memory_mb) as workers,
        Outbound(settings) as outbound,
        Renderer(settings, outbound.guard) as renderer,
    ):
        loader = Loader(PoliteClient(settings, store, time.time, outbound), renderer, workers)
        return [await _load(loader, url, render) for url in urls]


async def _load(loader: Loader, typed: str, render: RenderMode) -> Outcome:
    try:
        page = await loader.load(
            LoadOptions(read_typed_url(typed), render, urgency=Urgency.UNDER_WAY)
        )
    except PagequiltError as error:
        return error
    assert page
    return page.body, page.content_type, page.url
