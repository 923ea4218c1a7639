"""A crawl's report: as data, and as one self-contained HTML file."""

import asyncio

import msgspec

from pagequilt.crawls.archive import Archive
from pagequilt.crawls.report.building import build_report
from pagequilt.crawls.report.document import CONTENT_POLICY, document_of
from pagequilt.crawls.views import CrawlView

__all__ = ["CONTENT_POLICY", "report_as_html", "report_as_json"]


async def report_as_json(archive: Archive, view: CrawlView) -> bytes:
    return await asyncio.to_thread(msgspec.json.encode, await build_report(archive, view))


async def report_as_html(archive: Archive, view: CrawlView) -> bytes:
    return await asyncio.to_thread(document_of, view.url, await report_as_json(archive, view))
