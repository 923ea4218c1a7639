"""Which pages of a crawl are siblings. They are judged by the crawl's copies, with no fetch."""

from collections.abc import AsyncIterator
from urllib.parse import unquote

from pagequilt.crawls.archive import Archive
from pagequilt.crawls.table.repeats import Showing, repeats_among, subject_of
from pagequilt.errors import InputError
from pagequilt.records.crawls import Crawl, CrawledPage, CrawlProgress, page_id
from pagequilt.records.groups import Column, Group
from pagequilt.service.runtime import Runtime
from pagequilt_composer.groups.adding import MAX_ROWS
from pagequilt_composer.groups.drafts import Pages
from pagequilt_composer.groups.searching import texts_of_fields
from pagequilt_composer.groups.views import CrawlSearch
from pagequilt_composer.sources.address_lists import Address

MOST_CRAWLED = 10_000  # pages; they are searched while the request waits
_AT_ONCE = 10  # pages in one job, so that other work gets the worker in between


async def crawled_addresses(runtime: Runtime, group: Group, wanted: Pages) -> list[Address]:
    """They are on no line of a list, so their `line` is 0."""
    archive = await open_crawl(runtime, group.owner_id, wanted.crawl_id or "")
    if archive is None:
        raise InputError("There is no such crawl.")
    numbers = wanted.crawl_pages
    if numbers is None:
        check_size(archive)
        *_, last = [each async for each in search_crawl(archive, group.columns, wanted.containing)]
        numbers = last.pages
    ids = [page_id(archive.crawl_id, number) for number in numbers or ()]
    pages = await runtime.store.get_many(CrawledPage, ids)
    if not pages:
        raise InputError(
            "No page that this crawl has recorded has these fields. If they need a browser or a "
            "sign-in to appear, paste the addresses instead."
        )
    urls = [pages[id].facts.final_url for id in ids if id in pages]
    return [Address(0, url, url) for url in urls]


async def open_crawl(runtime: Runtime, owner_id: str, crawl_id: str) -> Archive | None:
    crawl = await runtime.store.get(Crawl, crawl_id)
    if crawl is None or crawl.owner_id != owner_id:
        return None
    return Archive(runtime, crawl_id, await runtime.store.get(CrawlProgress, crawl_id))


def check_size(archive: Archive) -> None:
    if archive.progress and archive.progress.pages > MOST_CRAWLED:
        raise InputError(f"At most {MOST_CRAWLED:,} pages are searched. Crawl a part of the site.")


async def search_crawl(
    archive: Archive, columns: list[Column], containing: str
) -> AsyncIterator[CrawlSearch]:
    """The last has the pages with any of the fields: one more than a group holds, at most."""
    signatures, found = [column.signature for column in columns], dict[int, Showing]()
    search = CrawlSearch(total=archive.progress.pages if archive.progress else 0)
    numbers: list[int] = []
    yield search
    async for part in archive.parts():
        for start in range(0, len(part), _AT_ONCE):
            pages = part[start : start + _AT_ONCE]
            wanted = [page for page in pages if _is_wanted(page, containing)]
            if new := await _showings(archive, wanted, signatures):
                found |= new
                repeats = repeats_among(list(found.values()))
                numbers = [number for number, each in found.items() if each.url not in repeats]
            counts = {"searched": search.searched + len(pages), "found": len(numbers)}
            yield (search := search.model_copy(update=counts))
        if len(numbers) > MAX_ROWS:
            break
    yield search.model_copy(update={"pages": numbers[: MAX_ROWS + 1]})


def _is_wanted(page: CrawledPage, containing: str) -> bool:
    is_named = unquote(containing).lower() in unquote(page.url).lower()
    return is_named and not (page.has_failed or page.duplicate_of)


async def _showings(
    archive: Archive, pages: list[CrawledPage], signatures: list[str]
) -> dict[int, Showing]:
    """Of the pages that have any of the fields, by number."""
    kept = [(page, packed) for page in pages if (packed := await archive.packed_page(page))]
    answers = await archive.in_worker(texts_of_fields, [each for _, each in kept], signatures)
    return {
        page.number: Showing(
            page.facts.final_url, page.facts.canonical, (subject_of(page.facts) or page.url, texts)
        )
        for (page, _), texts in zip(kept, answers, strict=True)
        if texts and any(text is not None for text in texts)
    }
