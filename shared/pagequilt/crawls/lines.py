"""A crawled page as one JSON object, and a crawl as JSON Lines or CSV."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec

from pagequilt.blobs.crawls import Content, Details
from pagequilt.crawls.archive import Archive, unpack_details
from pagequilt.records.crawl_facts import Facts
from pagequilt.records.crawls import CrawledPage
from pagequilt.spreadsheets import as_csv, csv_start

Line = dict[str, Any]

CSV_COLUMNS = (
    *("number", "url", "final_url", "status", "error", "authority", "base", "depth", "parent"),
    *("link_text", "via", "fetched_at", "rendered", "content_type", "size", "title", "h1"),
    *("description", "keywords", "robots", "canonical", "language", "word_count"),
    *("hidden_word_count", "tag_count", "link_count", "hidden_link_count", "image_count"),
    *("images_without_alt", "has_scripts", "has_plugins", "duplicate_of", "withheld", "score"),
    *("shared_links", "only_rendered_links", "only_static_links", "similarity"),
    *("text", "hidden_text"),
)


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def summary_of(page: CrawledPage) -> Line:
    """Everything but the page's text and its lists."""
    return {
        "url": page.url,
        **_public(page.facts),
        "number": page.number,
        "authority": page.facts.final_url.split("/", 3)[2],
        "depth": page.depth,
        "parent": page.parent,
        "link_text": page.link_text,
        "via": page.via,
        "fetched_at": timestamp(page.fetched_at),
        "rendered": page.rendered is not None,
        "error": page.error,
        "duplicate_of": page.duplicate_of,
        "withheld": page.withheld,
        "score": page.score,
        "comparison": page.comparison,
    }


def line_of(page: CrawledPage, details: Details) -> Line:
    line: Line = summary_of(page) | _listed(details.content) | msgspec.json.decode(details.taken)
    if page.static and page.rendered and details.static:
        line["static"] = _public(page.static) | _listed(details.static)
    return line


def _public(facts: Facts) -> Line:
    return {name: value for name, value in vars(facts).items() if name != "body"}


def _listed(content: Content) -> Line:
    return {
        "text": content.text,
        "hidden_text": content.hidden_text,
        "links": content.links,
        "images": content.images,
        "tags": content.tags,
    }


def encode_lines(pages: Sequence[CrawledPage], packed: Sequence[bytes | None]) -> bytes:
    lines = map(line_of, pages, map(unpack_details, packed))
    return b"".join([as_json_lines([line]) for line in lines])


def as_json_lines(values: Iterable[object]) -> bytes:
    encoded = msgspec.json.Encoder().encode_lines(values)
    # Some readers end a line at these too.
    for separator in "\x85\u2028\u2029":
        if separator.encode()[-1] in encoded:  # a search for one byte is many times quicker
            encoded = encoded.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return encoded


async def json_lines(archive: Archive) -> AsyncIterator[bytes]:
    async for pages in archive.parts():
        yield await asyncio.to_thread(encode_lines, pages, await archive.packed_details(pages))


async def csv_rows(archive: Archive) -> AsyncIterator[bytes]:
    yield csv_start([CSV_COLUMNS])
    async for pages in archive.parts():
        yield await asyncio.to_thread(_encode_rows, pages, await archive.packed_details(pages))


def _encode_rows(pages: Sequence[CrawledPage], packed: Sequence[bytes | None]) -> bytes:
    rows = []
    for page, details in zip(pages, map(unpack_details, packed), strict=True):
        line = summary_of(page) | _listed(details.content) | {"h1": " | ".join(page.facts.h1)}
        line |= vars(page.comparison) if page.comparison else {}
        rows.append([line.get(column) for column in CSV_COLUMNS])
    return as_csv(rows)
