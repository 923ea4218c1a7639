"""Which pages of a crawl are siblings. They are judged by the crawl's copies, with no fetch."""

from collections.abc import AsyncIterator
from urllib.parse import unquote

from pagequilt.crawls.archive import Archive
from pagequilt.errors import InputError
from pagequilt.records.crawls import Crawl, CrawledPage, CrawlProgress
from pagequilt.records.groups import Group
from pagequilt.service.runtime import Runtime
from pagequilt_composer.groups.adding import MAX_ROWS
from pagequilt_composer.groups.searching import have_fields
from pagequilt_composer.sources.address_lists import Address

MOST_CRAWLED = 10_000  # pages; they are searched while the request waits
_AT_ONCE = 10  # pages in one job, so that other work gets the worker in between


async def crawled_addresses(
    runtime: Runtime, group: Group, crawl_id: str, containing: str
) -> list[Address]:
    """The pages that have any of the fields; one more than a group holds, if there are more."""
    crawl = await runtime.store.get(Crawl, crawl_id)
    if crawl is None or crawl.owner_id != group.owner_id:
        raise InputError("There is no such crawl.")
    progress = await runtime.store.get(CrawlProgress, crawl_id)
    if progress and progress.pages > MOST_CRAWLED:
        raise InputError(f"At most {MOST_CRAWLED:,} pages are searched. Crawl a part of the site.")
    archive = Archive(runtime, crawl_id, progress)
    found = []
    async for page in _siblings(archive, [each.signature for each in group.columns], containing):
        found.append(Address(page.number, page.facts.final_url, page.facts.final_url))
        if len(found) > MAX_ROWS:
            break
    if not found:
        raise InputError(
            "No page that this crawl has recorded has these fields. If they need a browser or a "
            "sign-in to appear, paste the addresses instead."
        )
    return found


async def _siblings(
    archive: Archive, signatures: list[str], containing: str
) -> AsyncIterator[CrawledPage]:
    async for part in archive.parts():
        pages = [page for page in part if not (page.has_failed or page.duplicate_of)]
        pages = [page for page in pages if unquote(containing).lower() in unquote(page.url).lower()]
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
