"""A crawl as a WARC 1.1 file, each record gzipped by itself."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from http.client import responses
from io import BytesIO
from typing import Any, NamedTuple

from pagequilt import __version__
from pagequilt.blobs.compression import unpack
from pagequilt.crawls.archive import Archive, unpack_details
from pagequilt.crawls.lines import timestamp
from pagequilt.records.crawl_facts import Facts
from pagequilt.records.crawls import CrawledPage
from pagequilt.web.headers import OF_THE_TRANSFER


class _Capture(NamedTuple):
    page: CrawledPage
    details: bytes | None
    sent: bytes | None
    rendered: bytes | None


async def warc_records(archive: Archive) -> AsyncIterator[bytes]:
    output = BytesIO()
    writer = _writer_to(output)
    about = {"software": f"pagequilt/{__version__}", "format": "WARC File Format 1.1"}
    writer.write_record(writer.create_warcinfo_record("crawl.warc.gz", about))
    yield output.getvalue()

    async def body_of(facts: Facts | None) -> bytes | None:
        return await archive.packed_body(facts.body) if facts else None

    async for pages in archive.parts():
        captures = [
            _Capture(page, details, await body_of(page.static), await body_of(page.rendered))
            for page, details in zip(pages, await archive.packed_details(pages), strict=True)
        ]
        yield await asyncio.to_thread(_encode, captures)


def _writer_to(output: BytesIO) -> Any:
    from warcio.warcwriter import WARCWriter  # imported late, as few crawls are exported so

    return WARCWriter(output, warc_version="1.1")


def _encode(captures: Sequence[_Capture]) -> bytes:
    output = BytesIO()
    writer = _writer_to(output)
    for capture in captures:
        _write_page(writer, capture)
    return output.getvalue()


def _write_page(writer: Any, capture: _Capture) -> None:
    """What the site sent is a response; what the browser made of it is a resource."""
    from warcio.statusandheaders import StatusAndHeaders

    page, details = capture.page, unpack_details(capture.details)

    def write(url: str, kind: str, body: bytes, **parts: object) -> None:
        dated = {"WARC-Date": timestamp(page.fetched_at)}
        record = writer.create_warc_record(
            url, kind, BytesIO(body), len(body), warc_headers_dict=dated, **parts
        )
        writer.write_record(record)

    if page.static and details.static and capture.sent:
        body, status = unpack(capture.sent), page.static.status or 200
        headers = [pair for pair in details.static.headers if pair[0] not in OF_THE_TRANSFER]
        head = StatusAndHeaders(
            f"{status} {responses.get(status, 'Unknown')}",
            [*headers, ("content-length", str(len(body)))],
            protocol="HTTP/1.1",
        )
        write(page.static.final_url, "response", body, http_headers=head)
    if capture.rendered:
        html = unpack(capture.rendered)
        write(page.facts.final_url, "resource", html, warc_content_type="text/html; charset=utf-8")

    fields = [
        *([("via", page.parent)] if page.parent else []),
        *(("redirect", f"{hop.by} {hop.status} {hop.url}") for hop in page.facts.redirects),
        ("final-url", page.facts.final_url),
        *(("outlink", link.url) for link in details.content.links),
    ]
    notes = "".join(f"{name}: {value}\r\n" for name, value in fields).encode()
    write(page.url, "metadata", notes, warc_content_type="application/warc-fields")
