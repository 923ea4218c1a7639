"""Which pages of a crawl are siblings. They are judged by the crawl's copies, with no fetch."""

from collections.abc import AsyncIterator

from pagequilt.crawls.archive import Archive
from pagequilt.errors import InputError
from pagequilt.records.crawls import Crawl, CrawledPage, CrawlProgress
from pagequilt.records.groups import Column
from pagequilt.service.runtime import Runtime
from pagequilt_composer.groups.searching import have_fields
from pagequilt_composer.sources.address_lists import Address

_AT_ONCE = 10  # pages in one job, so that other work gets the worker in between


async def crawled_addresses(
    runtime: Runtime, owner_id: str, crawl_id: str, columns: list[Column], most: int
) -> list[Address]:
    """The pages that have any of the fields; one more than `most`, if there are more."""
    crawl = await runtime.store.get(Crawl, crawl_id)
    if crawl is None or crawl.owner_id != owner_id:
        raise InputError("There is no such crawl.")
    archive = Archive(runtime, crawl_id, await runtime.store.get(CrawlProgress, crawl_id))
    found = []
    async for page in _siblings(archive, [column.signature for column in columns]):
        found.append(Address(page.number, page.facts.final_url, page.facts.final_url))
        if len(found) > most:
            break
    if not found:
        raise InputError(
            "No page that this crawl has recorded has these fields. If they need a browser or a "
            "sign-in to appear, paste the addresses instead."
        )
    return found


async def _siblings(archive: Archive, signatures: list[str]) -> AsyncIterator[CrawledPage]:
    async for part in archive.parts():
        pages = [page for page in part if not (page.has_failed or page.duplicate_of)]
        for start in range(0, len(pages), _AT_ONCE):
            kept = [
                (page, packed)
                for page in pages[start : start + _AT_ONCE]
                if (packed := await archive.packed_page(page))
            ]
            answers = await archive.in_worker(have_fields, [each for _, each in kept], signatures)
            for (page, _), has_fields in zip(kept, answers, strict=True):
                if has_fields:
                    yield page
