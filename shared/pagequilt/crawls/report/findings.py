"""What is amiss on a site's pages."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from pagequilt.crawls.archive import is_readable
from pagequilt.records.crawls import CrawledPage

MAX_CASES = 1000  # listed for one finding
MAX_ADDRESSES = 10_000  # broken ones, listed for one finding
MAX_REFERRERS = 20  # pages listed for one address
SEVERITIES = ("error", "warning", "note")

# In the report's order: code, severity and title.
KINDS = (
    ("not-crawled", "error", "The site could not be crawled"),
    ("broken-link", "error", "Broken links"),
    ("broken-anchor", "error", "Links to anchors that are not there"),
    ("broken-image", "error", "Broken images"),
    ("broken-script", "error", "Broken scripts"),
    ("broken-stylesheet", "error", "Broken stylesheets"),
    ("broken-canonical", "error", "Broken canonical addresses"),
    ("broken-file", "error", "Broken frames, media and other files"),
    ("failed", "error", "Pages that failed"),
    ("different-final_url", "warning", "A visitor ends up elsewhere than a crawler"),
    ("different-status", "warning", "A visitor gets another status than a crawler"),
    ("different-title", "warning", "A visitor gets another title than a crawler"),
    ("different-description", "warning", "Scripts change the description"),
    ("different-canonical", "warning", "Scripts change the canonical URL"),
    ("different-robots", "warning", "Scripts change the robots directives"),
    ("redirect-chain", "warning", "Chains of redirects"),
    ("missing-title", "warning", "No title"),
    ("repeated-title", "warning", "The same title as another page"),
    ("missing-description", "warning", "No description"),
    ("repeated-description", "warning", "The same description as another page"),
    ("missing-heading", "warning", "No main heading"),
    ("repeated-heading", "note", "The same main heading as another page"),
    ("several-headings", "note", "More than one main heading"),
    ("image-without-alt", "warning", "Images without alt text"),
    ("duplicate", "note", "The same content as another page"),
    ("unlinked", "note", "In a sitemap, but not reached by links"),
    ("withheld", "note", "Closed to indexing or archiving"),
)


class Case(Struct, frozen=True):
    page: int
    url: str
    detail: str


class Referrer(Struct):
    page: int
    url: str


class BrokenAddress(Struct):
    url: str
    problem: str
    count: int = 0  # of the pages that refer to it
    pages: list[Referrer] = []


class Finding(Struct):
    code: str
    severity: str
    title: str
    count: int
    cases: list[Case]
    address_count: int
    addresses: list[BrokenAddress]  # the same cases, by what is broken


class Findings:
    def __init__(self) -> None:
        self.codes_of: dict[int, list[str]] = defaultdict(list)
        self._counts: dict[str, int] = defaultdict(int)
        self._cases: dict[str, list[Case]] = defaultdict(list)
        self._broken: dict[str, dict[str, BrokenAddress]] = defaultdict(dict)
        self._firsts: dict[tuple[str, str], Case | None] = {}
        self._examined: set[str] = set()

    def add(self, code: str, page: int, url: str, detail: str = "") -> None:
        if code not in self.codes_of[page]:
            self.codes_of[page].append(code)
        self._counts[code] += 1
        if len(self._cases[code]) < MAX_CASES:
            self._cases[code].append(Case(page, url, detail))

    def add_broken(self, code: str, page: Referrer, url: str, problem: str) -> None:
        self.add(code, page.page, page.url, f"{url} ({problem})")
        broken = self._broken[code].setdefault(url, BrokenAddress(url, problem))
        broken.count += 1
        if len(broken.pages) < MAX_REFERRERS:
            broken.pages.append(page)

    def examine(self, page: CrawledPage) -> None:
        for code, detail in _of_the_visit(page):
            self.add(code, page.number, page.url, detail)
        facts = page.facts
        # A page that several URLs lead to is still one page.
        if not is_readable(page) or page.duplicate_of or facts.final_url in self._examined:
            return
        self._examined.add(facts.final_url)
        heading = facts.h1[0] if facts.h1 else ""
        labels = {"title": facts.title, "description": facts.description, "heading": heading}
        for what, text in labels.items():
            if text:
                self._note_repeats(f"repeated-{what}", Case(page.number, page.url, text))
            else:
                self.add(f"missing-{what}", page.number, page.url)
        if len(facts.h1) > 1:
            self.add("several-headings", page.number, page.url, " | ".join(facts.h1))
        if lacking := facts.images_without_alt:
            self.add(
                "image-without-alt", page.number, page.url, f"{lacking} of {facts.image_count}"
            )

    def _note_repeats(self, code: str, case: Case) -> None:
        key = (code, case.detail)
        if key not in self._firsts:
            self._firsts[key] = case
            return
        for each in filter(None, (self._firsts[key], case)):
            self.add(code, each.page, each.url, each.detail)
        self._firsts[key] = None

    def listed(self) -> list[Finding]:
        return [
            Finding(
                code,
                severity,
                title,
                count,
                self._cases[code],
                len(self._broken[code]),
                list(self._broken[code].values())[:MAX_ADDRESSES],
            )
            for code, severity, title in KINDS
            if (count := self._counts.get(code))
        ]


def failure_of(page: CrawledPage) -> str:
    return page.error or f"HTTP {page.facts.status}"


def _of_the_visit(page: CrawledPage) -> Iterator[tuple[str, str]]:
    facts = page.facts
    # The last run's pages are asked for with no link to them. One that was deleted is no fault.
    if page.has_failed and not (page.via == "earlier" and facts.status in (404, 410)):
        yield "failed", failure_of(page)
    for name in page.comparison.differs if page.comparison else ():
        written, seen = getattr(page.static, name) or "none", getattr(facts, name) or "none"
        yield f"different-{name}", f"→ {seen}" if written == page.url else f"{written} → {seen}"
    if len(facts.redirects) > 1:
        yield "redirect-chain", " → ".join([*(hop.url for hop in facts.redirects), facts.final_url])
    if page.duplicate_of:
        yield "duplicate", page.duplicate_of
    if page.via == "sitemap":
        yield "unlinked", ""
    if page.withheld:
        yield "withheld", page.withheld
