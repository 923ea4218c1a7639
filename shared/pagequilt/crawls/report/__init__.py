"""A crawl's report: as data, and as one self-contained HTML file."""

import asyncio
from typing import Any

import msgspec

from pagequilt.crawls.report.building import build_report
from pagequilt.crawls.report.document import CONTENT_POLICY, document_of

__all__ = ["CONTENT_POLICY", "build_report", "report_as_html", "report_as_json"]


async def report_as_json(report: dict[str, Any]) -> bytes:
    return await asyncio.to_thread(msgspec.json.encode, report)


async def report_as_html(report: dict[str, Any]) -> bytes:
    return await asyncio.to_thread(
        document_of, report["crawl"]["url"], await report_as_json(report)
    )
