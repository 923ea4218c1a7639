"""Finding a pattern, a selector or the images across a crawl's pages."""

from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from selectolax.lexbor import SelectolaxError

from pagequilt.blobs.snapshots import PackedPage
from pagequilt.crawls.archive import Archive, is_readable, unpack_details
from pagequilt.engine.html.page import Page
from pagequilt.errors import InputError
from pagequilt.records.crawls import CrawledPage
from pagequilt.service.runtime import Runtime
from pagequilt.web.urls import resolve
from pagequilt.workers.pool import TooCostlyError

Match = dict[str, Any]

PATTERN_SECONDS = 2.0  # on one page
MAX_MATCHES = 10_000  # on one page
MAX_VALUE = 100_000  # characters
_URL_ATTRIBUTES = ("href", "src", "action", "poster", "data-src")


@dataclass(frozen=True)
class Search:
    pattern: str | None = None
    selector: str | None = None
    attribute: str | None = None
    images: bool = False

    def __post_init__(self) -> None:
        if bool(self.pattern) + bool(self.selector) + self.images != 1:
            raise InputError("Extract exactly one of a pattern, a selector or the images.")
        if self.attribute and not self.selector:
            raise InputError("An attribute needs a selector.")


async def check_search(runtime: Runtime, search: Search) -> None:
    """Raises InputError for a pattern or a selector that cannot be used."""
    try:
        await runtime.workers.run(_try_out, search)
    except TooCostlyError:
        raise InputError("The pattern or selector is too large to use.") from None


async def matches_by_page(
    archive: Archive, search: Search, after: int = 0
) -> AsyncIterator[tuple[CrawledPage, list[Match]]]:
    async for part in archive.parts(after):
        pages = [page for page in part if is_readable(page)]
        items: Sequence[object] = (
            [await archive.packed_page(page) for page in pages]
            if search.selector
            else await archive.packed_details(pages)
        )
        for page, found in zip(pages, await archive.in_worker(_find, items, search), strict=True):
            if found is None:
                raise InputError(f"The search takes too long on {page.url}. Make it simpler.")
            yield page, [{"page": page.number, "url": page.url, **match} for match in found]


def _try_out(search: Search) -> None:
    import regex  # only in the worker, which spares the server 2 MB

    try:
        regex.compile(search.pattern or "")
        Page("").dom.css(search.selector or "*")
    except (regex.error, ValueError, OverflowError) as error:
        raise InputError(f"The pattern is not a valid regular expression: {error}.") from None
    except SelectolaxError:
        raise InputError(f"{search.selector!r} is not a valid CSS selector.") from None


def _find(items: Sequence[PackedPage | bytes | None], search: Search) -> list[list[Match]]:
    try:
        return [list(islice(_matches(item, search), MAX_MATCHES)) for item in items]
    except TimeoutError:
        raise InputError(
            f"The pattern takes more than {PATTERN_SECONDS:g} seconds on a page. Make it simpler."
        ) from None


def _matches(item: PackedPage | bytes | None, search: Search) -> Iterator[Match]:
    if isinstance(item, PackedPage):
        yield from ({"value": value[:MAX_VALUE]} for value in _selected(item.parse(), search))
        return
    content = unpack_details(item).content
    if search.images:
        yield from ({"value": image.url, "alt": image.alt} for image in content.images)
    elif search.pattern:
        import regex

        text = content.text
        for found in regex.finditer(search.pattern, text, regex.M, timeout=PATTERN_SECONDS):
            if found[0]:
                yield {"value": found[0][:MAX_VALUE], "groups": list(found.groups())}


def _selected(page: Page, search: Search) -> Iterator[str]:
    for node in {node.mem_id: node for node in page.dom.css(search.selector or "")}.values():
        if not search.attribute:
            yield " ".join(node.text().split())
        elif (name := search.attribute.lower()) in node.attrs:
            value = node.attrs.get(name) or ""
            yield (name in _URL_ATTRIBUTES and resolve(page.base_url, value)) or value
