"""Reading back what a crawl has stored, a part at a time."""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any, Protocol, TypeVar

from pagequilt.blobs.crawls import Details, body_key, details_key, from_blob
from pagequilt.blobs.packed_pages import PackedPage
from pagequilt.blobs.references import references_key
from pagequilt.records.crawls import CrawledPage, CrawlProgress
from pagequilt.service.runtime import Runtime
from pagequilt.workers.pool import TooCostlyError

T = TypeVar("T")

PART_PAGES = 100
PART_BYTES = 8 * 1024 * 1024  # of HTML, so that a part of large pages is no larger in memory


class Numbered(Protocol):
    @property
    def number(self) -> int: ...


class Archive:
    """A crawl's pages as of one moment of its progress."""

    def __init__(self, runtime: Runtime, crawl_id: str, progress: CrawlProgress | None) -> None:
        self.runtime = runtime
        self.crawl_id = crawl_id
        self.progress = progress
        self.last = progress.last_visit if progress else 0
        self._settled = progress.settled if progress else 0

    async def pages(self, after: int, limit: int, *, settled: bool) -> list[CrawledPage]:
        """Pages in order.

        With `settled`, stop before any still being fetched, so paging skips none.
        """
        return await self.runtime.store.find(
            CrawledPage,
            {"crawl_id": self.crawl_id},
            order="number",
            above=after,
            below=(self._settled if settled else self.last) + 1,
            limit=limit,
        )

    async def parts(
        self, after: int = 0, *, settled: bool = False
    ) -> AsyncIterator[list[CrawledPage]]:
        while pages := await self.pages(after, PART_PAGES, settled=settled):
            start = size = 0
            for end, page in enumerate(pages, 1):
                size += page.facts.size
                if size > PART_BYTES or end == len(pages):
                    yield pages[start:end]
                    start, size = end, 0
            after = pages[-1].number

    async def packed_details(self, pages: Sequence[Numbered]) -> list[bytes | None]:
        keys = [details_key(self.crawl_id, page.number) for page in pages]
        return list(map((await self.runtime.store.get_blobs(keys)).get, keys))

    async def packed_references(self, pages: Sequence[Numbered]) -> dict[int, bytes]:
        """By page, for those that have any."""
        numbers = {references_key(self.crawl_id, page.number): page.number for page in pages}
        found = await self.runtime.store.get_blobs(list(numbers))
        return {numbers[key]: packed for key, packed in found.items()}

    async def packed_body(self, name: str) -> bytes | None:
        return await self.runtime.store.get_blob(body_key(self.crawl_id, name)) if name else None

    async def packed_page(self, page: CrawledPage) -> PackedPage | None:
        """The page as a visitor has it, if its HTML was kept."""
        facts = page.facts
        content_type = "text/html; charset=utf-8" if page.rendered else facts.content_type
        packed = await self.packed_body(facts.body)
        return (
            PackedPage(packed, content_type, facts.final_url, is_crawled=True) if packed else None
        )

    async def in_worker(
        self, job: Callable[..., list[T]], items: Sequence[Any], *arguments: object
    ) -> list[T | None]:
        """The job's result for each item, or None for one that is past a worker's limits."""
        try:
            return [*await self.runtime.workers.run(job, items, *arguments)] if items else []
        except TooCostlyError:
            if len(items) == 1:
                return [None]
        return [(await self.in_worker(job, [item], *arguments))[0] for item in items]


def unpack_details(packed: bytes | None) -> Details:
    return from_blob(Details, packed) if packed else Details()


def is_readable(page: CrawledPage) -> bool:
    """Whether the page has content of its own to read."""
    return bool(page.facts.body) and (page.facts.status or 0) < 400
