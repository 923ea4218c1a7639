"""Two passes over a crawl's pages: one for their facts, and one for their links and text."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from pagequilt.blobs.crawls import from_blob
from pagequilt.blobs.references import References
from pagequilt.crawls.archive import Archive, is_readable, unpack_details
from pagequilt.crawls.policy import Policy, canonical_in, policy_of
from pagequilt.crawls.report.curves import Curves
from pagequilt.crawls.report.differences import Exclusive, differences
from pagequilt.crawls.report.findings import Findings, Referrer
from pagequilt.crawls.report.references import Target, Verdicts, target_of
from pagequilt.crawls.views import CrawlView
from pagequilt.records.crawls import CrawledPage, LinkCheck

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


class _Anchors(Struct):
    """The part of a page's `References` that is quick to read."""

    anchors: bytes | None


class _Page(Struct):
    """What the second pass needs of a page, which then need not be loaded again."""

    number: int
    url: str
    has_references: bool  # to examine: it has content, and is the first with its final URL


class _Reading(Struct):
    keys: list[str]  # of its links
    sides: list[Exclusive]
    targets: list[Target]


class _Report:
    def __init__(self, view: CrawlView, policy: Policy) -> None:
        self._view = view
        self._policy = policy
        self._curves = Curves(view.pages)
        self._findings = Findings()
        self.verdicts = Verdicts(self._findings, policy, is_finished=view.state == "finished")
        self._rows: dict[int, Row] = {}
        self._numbers: dict[str, int] = {}
        self._examined: set[str] = set()
        self._linked_from: Counter[int] = Counter()
        self._statuses: Counter[str] = Counter()
        self._depths: Counter[int] = Counter()
        if view.state == "failed":
            self._findings.add("not-crawled", 0, view.url, view.notice)

    def add_page(self, page: CrawledPage, references: bytes | None) -> _Page:
        facts = page.facts
        self._curves.add(page)
        self._findings.examine(page)
        self.verdicts.add_page(page, references and from_blob(_Anchors, references).anchors)
        self._statuses[str(facts.status or "none")] += 1
        self._depths[page.depth] += 1
        self._numbers[self._key_of(page.url)] = page.number
        if facts.final_url != page.url:
            self._numbers.setdefault(self._key_of(facts.final_url), page.number)
        if len(self._rows) < MAX_ROWS:
            parent = page.parent and self._key_of(page.parent)
            self._rows[page.number] = _row_of(page, self._numbers.get(parent or ""))
        has_content = is_readable(page) or (page.withheld and (facts.status or 0) < 400)
        # A page that several URLs lead to is still one page.
        is_first = bool(has_content) and facts.final_url not in self._examined
        if is_first:
            self._examined.add(facts.final_url)
        return _Page(page.number, page.url, is_first)

    def add_links(self, page: _Page, reading: _Reading, *, is_whole: bool) -> None:
        reached = dict.fromkeys(map(self._numbers.get, reading.keys))
        targets = [number for number in reached if number and number != page.number]
        self._linked_from.update(targets)
        if page.has_references:
            self.verdicts.examine(Referrer(page.number, page.url), reading.targets)
            if not is_whole:
                self.verdicts.leave("unread" if self._policy.check_links else "off", page.url)
        if row := self._rows.get(page.number):
            row.links_to = targets[:MAX_EDGES]
            row.only_visitor, row.only_crawler = (
                side if side.link_count or side.line_count else None for side in reading.sides
            )

    def _key_of(self, url: str) -> str:
        return canonical_in(url, self._policy).key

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
            "coverage": self.verdicts.coverage(),
            "pages": list(self._rows.values()),
        }


async def build_report(archive: Archive, view: CrawlView) -> dict[str, Any]:
    policy = policy_of(view.plan, archive.progress) if archive.progress else Policy((view.url,))
    report = _Report(view, policy)
    parts = []
    async for whole in archive.parts():
        references = await archive.packed_references(whole)
        parts.append([report.add_page(page, references.get(page.number)) for page in whole])
    async for check in archive.runtime.store.scan(LinkCheck, {"crawl_id": archive.crawl_id}):
        report.verdicts.add_check(check)
    for pages in parts:
        details, references = (
            await archive.packed_details(pages),
            await archive.packed_references(pages),
        )
        items = [
            (each, references.get(page.number)) for page, each in zip(pages, details, strict=True)
        ]
        for page, reading in zip(pages, await archive.in_worker(_read, items, policy), strict=True):
            if reading:
                report.add_links(page, reading, is_whole=page.number in references)
            else:
                report.verdicts.leave("unread", page.url)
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


def _read(items: Sequence[tuple[bytes | None, bytes | None]], policy: Policy) -> list[_Reading]:
    readings = []
    for packed_details, packed_references in items:
        details = unpack_details(packed_details)
        references = from_blob(References, packed_references).targets if packed_references else ()
        targets = [
            target_of(each.use, each.url, tuple(each.anchors), policy) for each in references
        ]
        keys = {url: key for use, url, _, key, _ in targets if use == "link"}
        # Its links are the references that every crawl keeps. Only they have the scripted ones.
        links = [link.url for link in details.content.links]
        others = [target_of("link", url, (), policy) for url in links if url not in keys]
        keys |= {url: key for _, url, _, key, _ in others}
        sides = [side.cut(MAX_EXAMPLES, MAX_EXAMPLE) for side in differences(details)]
        readings.append(_Reading([keys[url] for url in links], sides, targets + others))
    return readings
