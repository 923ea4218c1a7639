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
from pagequilt_fetcher.answers import Loaded
from pagequilt_fetcher.browser import Renderer
from pagequilt_fetcher.loading import Loader, LoadOptions
from pagequilt_fetcher.pacing import Urgency
from pagequilt_fetcher.polite import PoliteClient
from pagequilt_fetcher.sheets.bundling import Bundler
from pagequilt_fetcher.sheets.downloading import DownloadedSheets

Outcome = tuple[bytes, str, str, bytes | None, bool] | PagequiltError


def fetch_pages(urls: Sequence[str], render: RenderMode) -> list[Outcome]:
    """Each page's body, type, final URL, sheets and whether it was rendered; or why not."""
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
        sheets = DownloadedSheets(loader.client, Bundler(workers))
        return [await _load(loader, sheets, url, render) for url in urls]


async def _load(
    loader: Loader, sheets: DownloadedSheets, typed: str, render: RenderMode
) -> Outcome:
    async def sheets_of(page: Loaded) -> bytes | None:
        return (
            None
            if page.rendered or not page.is_html
            else await sheets.bundle_for(page.body, page.content_type, page.url)
        )

    try:
        page = await loader.load(
            LoadOptions(
                read_typed_url(typed), render, urgency=Urgency.UNDER_WAY, sheets_of=sheets_of
            )
        )
    except PagequiltError as error:
        return error
    assert page
    return page.body, page.content_type, page.url, await sheets_of(page), page.rendered
