"""Two passes over a crawl's pages: one for their facts, and one for their links and text."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from msgspec import Struct

from pagequilt.crawls.archive import Archive, unpack_details
from pagequilt.crawls.report.curves import Curves
from pagequilt.crawls.report.differences import Exclusive, differences
from pagequilt.crawls.report.findings import Findings, failure_of
from pagequilt.crawls.views import CrawlView
from pagequilt.records.crawls import CrawledPage
from pagequilt.web.canonical import canonical

MAX_ROWS = 20_000  # pages listed and drawn; the figures and findings count them all
MAX_EDGES = 100  # links drawn from one page
MAX_EXAMPLES = 12  # of what one side alone sees of a page
MAX_EXAMPLE = 200  # characters


class Row(Struct, omit_defaults=True):
    """One page. Other pages are named by their numbers."""

    number: int
    url: str
    status: int | None
    title: str
    depth: int
    words: int
    link_count: int
    via: str
    parent: int | None = None
    link_text: str = ""
    final_url: str = ""  # if it is not `url`
    description: str = ""
    error: str | None = None
    similarity: float | None = None
    differs: dict[str, tuple[Any, Any]] = {}  # the crawler's value, then the visitor's
    linked_from: int = 0
    links_to: list[int] = []
    only_visitor: Exclusive | None = None
    only_crawler: Exclusive | None = None
    findings: list[str] = []


@lru_cache(maxsize=8192)
def _key_of(url: str, session_parameters: tuple[str, ...]) -> str:
    return canonical(url, session_parameters).key


class _Report:
    def __init__(self, view: CrawlView, session_parameters: tuple[str, ...]) -> None:
        self._view = view
        self._session_parameters = session_parameters
        self._curves = Curves(view.pages)
        self._findings = Findings()
        self._rows: dict[int, Row] = {}
        self._numbers: dict[str, int] = {}
        self._broken: dict[int, str] = {}
        self._linked_from: Counter[int] = Counter()
        self._statuses: Counter[str] = Counter()
        self._depths: Counter[int] = Counter()

    def add_page(self, page: CrawledPage) -> None:
        facts, key = page.facts, _key_of(page.url, self._session_parameters)
        self._curves.add(page)
        self._findings.examine(page)
        self._statuses[str(facts.status or "none")] += 1
        self._depths[page.depth] += 1
        self._numbers[key] = page.number
        self._numbers.setdefault(_key_of(facts.final_url, self._session_parameters), page.number)
        if (facts.status or 400) >= 400:
            self._broken[page.number] = f"{page.url} ({failure_of(page)})"
        if len(self._rows) < MAX_ROWS:
            parent = page.parent and _key_of(page.parent, self._session_parameters)
            self._rows[page.number] = _row_of(page, self._numbers.get(parent or ""))

    def add_links(self, page: CrawledPage, keys: list[str], sides: Sequence[Exclusive]) -> None:
        reached = dict.fromkeys(map(self._numbers.get, keys))
        targets = [number for number in reached if number and number != page.number]
        self._linked_from.update(targets)
        if broken := [self._broken[number] for number in targets if number in self._broken]:
            self._findings.add(
                "broken-link", page.number, page.url, f"links to {', '.join(broken)}"
            )
        if row := self._rows.get(page.number):
            row.links_to = targets[:MAX_EDGES]
            row.only_visitor, row.only_crawler = (
                side if side.link_count or side.line_count else None for side in sides
            )

    def finished(self) -> dict[str, Any]:
        for number, row in self._rows.items():
            row.linked_from = self._linked_from[number]
            row.findings = self._findings.codes_of.get(number, [])
        return {
            "crawl": self._view.model_dump(),
            "totals": self._curves.totals,
            "statuses": dict(sorted(self._statuses.items())),
            "depths": dict(sorted(self._depths.items())),
            "curves": self._curves.series(),
            "findings": self._findings.listed(),
            "pages": list(self._rows.values()),
        }


async def build_report(archive: Archive, view: CrawlView) -> dict[str, Any]:
    report = _Report(view, archive.session_parameters)
    async for pages in archive.parts():
        for page in pages:
            report.add_page(page)
    async for pages in archive.parts():
        packed = await archive.packed_details(pages)
        results = await archive.in_worker(_links_and_sides, packed, archive.session_parameters)
        for page, result in zip(pages, results, strict=True):
            if result:
                report.add_links(page, *result)
    return report.finished()


def _row_of(page: CrawledPage, parent: int | None) -> Row:
    facts, comparison = page.facts, page.comparison
    return Row(
        number=page.number,
        url=page.url,
        status=facts.status,
        title=facts.title[:MAX_EXAMPLE],
        depth=page.depth,
        words=facts.word_count,
        link_count=facts.link_count,
        via=page.via,
        parent=parent,
        link_text=page.link_text,
        final_url=facts.final_url if facts.final_url != page.url else "",
        description=facts.description[:MAX_EXAMPLE],
        error=page.error,
        similarity=comparison.similarity if comparison else None,
        differs={
            name: (getattr(page.static, name), getattr(facts, name))
            for name in (comparison.differs if comparison else ())
        },
    )


def _links_and_sides(
    packed: Sequence[bytes | None], session_parameters: tuple[str, ...]
) -> list[tuple[list[str], list[Exclusive]]]:
    results = []
    for details in map(unpack_details, packed):
        links = details.content.links
        sides = [side.cut(MAX_EXAMPLES, MAX_EXAMPLE) for side in differences(details)]
        results.append(([_key_of(link.url, session_parameters) for link in links], sides))
    return results
