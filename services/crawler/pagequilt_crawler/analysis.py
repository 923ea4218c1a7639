"""From what was fetched to what is recorded and where to go next. This runs in a worker."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote

from msgspec import Raw, Struct
from msgspec.structs import replace as replace_in

from pagequilt.blobs.bundles import unpack_bundle
from pagequilt.blobs.compression import unpack
from pagequilt.blobs.crawls import (
    Answer,
    Content,
    Details,
    Outcome,
    image_name,
    lines_not_in,
    nothing_taken,
    to_blob,
)
from pagequilt.crawls.policy import Address, Policy, address_of, in_scope, judge
from pagequilt.crawls.table.model import Row
from pagequilt.crawls.traps import without_numbers
from pagequilt.engine.html.page import Page, for_parser
from pagequilt.ids import digest
from pagequilt.records.crawl_facts import Comparison, Facts, VisitKind
from pagequilt.web.canonical import without_anchor
from pagequilt.web.rendered import Link
from pagequilt.web.urls import is_web_url, resolve
from pagequilt_crawler.markup import MAX_META, Markup, distinct_links, label
from pagequilt_crawler.references import anchors_of, references_of
from pagequilt_crawler.sitemaps import read_sitemap

COMPARED = ("final_url", "status", "title", "description", "canonical", "robots")
MAX_HEADINGS = 10
LINK_WEIGHT = 0.7  # share of a link's rank that its own words give; its page's score gives the rest

_AGENT_PREFIX = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:(.*)")


class Lead(Struct, frozen=True):
    """A URL in scope that a page or a sitemap points to."""

    address: Address
    text: str = ""
    via: str = "link"
    promise: float = 0.0
    kind: VisitKind = "page"


class Job(NamedTuple):
    kind: str
    outcome: Outcome
    bodies: Mapping[str, bytes]


@dataclass
class Analysis:
    static: Facts | None = None
    rendered: Facts | None = None
    comparison: Comparison | None = None
    details: bytes = b""
    references: bytes = b""
    rows: list[Row] = field(default_factory=list)
    later_pages: Sequence[str] = ()
    anchors: bytes | None = None  # of a page that is only checked
    withheld: str | None = None
    score: float | None = None
    content_digest: str = ""
    skeleton_digest: str = ""  # of the content without its numbers
    leads: list[Lead] = field(default_factory=list)
    error: str = ""


class _Reading(NamedTuple):
    facts: Facts
    content: Content
    onward: list[tuple[str, str]]


def analyse_all(jobs: Sequence[Job], policy: Policy, picks: str) -> list[Analysis]:
    readers: dict[str, Callable[[Job, Policy], Analysis]] = {
        "page": partial(_page, picks=picks),
        "robots": _listing,
        "sitemap": _listing,
        "check": _checked,
    }
    return [readers[job.kind](job, policy) if job.kind in readers else Analysis() for job in jobs]


def _listing(job: Job, policy: Policy) -> Analysis:
    """The sitemaps that robots.txt names, or what one of them lists."""
    answer, base = job.outcome.static, policy.roots[-1]
    written, are_sitemaps = job.outcome.sitemaps, True
    if answer and answer.status == 200 and answer.body:
        written, are_sitemaps = read_sitemap(unpack(job.bodies[answer.body]))
        base = answer.url
    urls = [url for each in written if (url := resolve(base, each)) and is_web_url(url)]
    if are_sitemaps:
        return Analysis(leads=[Lead(address_of(url, policy), kind="sitemap") for url in urls])
    addresses = filter(None, (judge(url, policy) for url in urls))
    return Analysis(
        leads=[Lead(each, "", "sitemap", _score(unquote(each.url), policy)) for each in addresses]
    )


def _checked(job: Job, _: Policy) -> Analysis:
    page = _parse(job.outcome.static, job.bodies)
    return Analysis(anchors=anchors_of([Markup(page)]) if page else None)


def _parse(answer: Answer | None, bodies: Mapping[str, bytes]) -> Page | None:
    if not (answer and answer.body):
        return None
    body, view = unpack(bodies[answer.body]), answer.view
    html = body if view else for_parser(body, answer.header("content-type"), answer.url)
    sheets = bodies.get(answer.sheets)
    bundle = unpack_bundle(sheets) if sheets else None
    return Page(html, answer.url, bundle, rendered=view is not None)


def _page(job: Job, policy: Policy, picks: str) -> Analysis:
    sent, shown = job.outcome.static, job.outcome.rendered
    pages = [_parse(answer, job.bodies) for answer in (sent, shown)]
    written, drawn = (Markup(page) if page else None for page in pages)
    markups = [each for each in (written, drawn) if each]
    # Reading the text takes a page apart, so these come first.
    references = to_blob(references_of(markups)) if policy.check_links and markups else b""
    answer, page = (shown, pages[1]) if shown else (sent, pages[0])
    taken = None
    if policy.columns and page and answer and answer.status < 300:
        from pagequilt_crawler.rows import take_rows  # most crawls need no matcher

        taken = take_rows(page, picks, policy)
    static = _read(sent, written) if sent else None
    rendered = _read(shown, drawn, static.content if static else None) if shown else None
    readings = [reading for reading in (rendered, static) if reading]
    if not readings:
        return Analysis()
    facts, content, _ = readings[0]
    analysis = Analysis(comparison=_compare(static, rendered) if static and rendered else None)
    if policy.keywords:
        analysis.score = round(_score(f"{facts.title}\n{content.text}", policy), 4)

    said = " ".join(reading.facts.robots for reading in readings if policy.meta_robots)
    directives = set(re.split(r"[\s,;]+", re.sub(r":\s*", ":", said))) if said else set()
    if (facts.status or 0) < 400 and facts.body:
        analysis.references = references
        substance = "\n".join([facts.title, content.text, *(image.url for image in content.images)])
        analysis.content_digest = digest(encoded := substance.encode())
        analysis.skeleton_digest = digest(without_numbers(encoded))
        if not directives & {"nofollow", "none"} and in_scope(facts.final_url, policy):
            analysis.leads = list(_leads(readings[0], policy, analysis.score or 0.0))
    analysis.withheld = min(directives & {"noindex", "noarchive", "none"}, default=None)
    if analysis.withheld:
        static, rendered = (_withheld(each) if each else None for each in (static, rendered))

    elif policy.images:
        addresses = (Address(image.url, image_name(image.url)) for image in content.images)
        analysis.leads += [Lead(address, kind="image") for address in addresses]

    analysis.static = static.facts if static else None
    analysis.rendered = rendered.facts if rendered else None
    details = Details(static.content if static else None, rendered.content if rendered else None)
    if taken and analysis.withheld not in ("noarchive", "none"):
        details.taken, analysis.rows = Raw(taken.line), taken.rows
        analysis.later_pages = taken.later_pages
    else:
        details.taken = nothing_taken(policy.columns)
    analysis.details = to_blob(details)
    return analysis


def _withheld(reading: _Reading) -> _Reading:
    content = replace_in(reading.content, text="", hidden_text="")
    return _Reading(replace(reading.facts, body=""), content, [])


def _read(answer: Answer, markup: Markup | None, source: Content | None = None) -> _Reading:
    """Read one answer.

    For a rendered page, `source` is the page as served. Whatever that had and the render lacks
    counts as hidden.
    """
    content_type = answer.header("content-type")
    headers = [(name, value) for name, value in answer.headers if name != "set-cookie"]
    sent = without_anchor(answer.url), answer.status, answer.redirects, content_type
    if markup is None:
        return _Reading(Facts(*sent), Content(headers=headers), [])

    view = answer.view
    robots = [*markup.meta("robots", "pagequilt"), *_robots_headers(answer)]
    headings, images = markup.h1(), markup.images()
    title = label(view.title, MAX_META) if view else markup.title()
    if view:
        source = source or Content()
        written = (replace_in(link, visible=False) for link in source.links)
        links, onward = distinct_links([*_between_pages(view.links, answer.url), *written]), []
        gone = lines_not_in(source.all_text, f"{view.text}\n{view.hidden_text}")
        text, hidden_text = view.text, "\n".join(filter(None, (view.hidden_text, *gone)))
    else:
        links, onward = markup.links(), markup.onward()
        text, hidden_text = markup.texts()
    facts = Facts(
        *sent,
        size=answer.size,
        body=answer.body,
        base=markup.base,
        title=title,
        description=next(iter(markup.meta("description")), ""),
        keywords=next(iter(markup.meta("keywords")), ""),
        robots=label(", ".join(filter(None, robots)).lower(), MAX_META),
        canonical=markup.canonical(),
        language=markup.language(),
        h1=tuple(headings[:MAX_HEADINGS]),
        has_scripts=markup.has_scripts(),
        has_plugins=markup.has_plugins(),
        word_count=_count_words(text),
        hidden_word_count=_count_words(hidden_text),
        tag_count=sum(markup.tags.values()),
        link_count=len(links),
        hidden_link_count=sum(not link.visible for link in links),
        image_count=len(images),
        images_without_alt=sum(image.alt is None for image in images),
    )
    return _Reading(facts, Content(text, hidden_text, links, images, markup.tags, headers), onward)


def _count_words(text: str) -> int:
    return text.count(" ") + text.count("\n") + 1 if text else 0


def _between_pages(links: Sequence[Link], page_url: str) -> Iterator[Link]:
    here = without_anchor(page_url)
    for link in links:
        url = without_anchor(link.url)
        if url == link.url or url != here:
            yield replace_in(link, url=url, text=label(link.text))


def _robots_headers(answer: Answer) -> Iterator[str]:
    """X-Robots-Tag, less what is addressed to other crawlers."""
    for name, value in answer.headers:
        if name == "x-robots-tag":
            for line in value.lower().splitlines():
                addressed = _AGENT_PREFIX.match(line)
                if not addressed or addressed[1] == "pagequilt":
                    yield addressed[2] if addressed else line


def _compare(static: _Reading, rendered: _Reading) -> Comparison:
    """Compare all the links in the HTML with those that a visitor is shown."""
    written = {link.url for link in static.content.links}
    seen = {link.url for link in rendered.content.links if link.visible}
    shared, either = len(written & seen), len(written | seen)
    return Comparison(
        shared_links=shared,
        only_rendered_links=len(seen) - shared,
        only_static_links=len(written) - shared,
        similarity=round(shared / either, 4) if either else 1.0,
        differs=tuple(
            name
            for name in COMPARED
            if getattr(static.facts, name) != getattr(rendered.facts, name)
        ),
    )


def _leads(reading: _Reading, policy: Policy, page_score: float) -> Iterator[Lead]:
    targets = [
        (link.url, link.text, "script" if link.scripted else "link")
        for link in reading.content.links
        if (link.visible or policy.hidden_links)
        and not (policy.meta_robots and "nofollow" in link.rel)
    ]
    for url, text, via in [*targets, *((url, "", via) for url, via in reading.onward)]:
        if address := judge(url, policy):
            promise = 0.0
            if policy.keywords:
                own = _score(f"{text} {unquote(url.split('/', 3)[3])}", policy)
                promise = LINK_WEIGHT * own + (1 - LINK_WEIGHT) * page_score
            yield Lead(address, text, via, promise)


def _score(text: str, policy: Policy) -> float:
    if not policy.keywords:
        return 0.0
    from pagequilt_crawler.relevance import topic_of  # most crawls need no word lists

    return topic_of(policy.keywords, policy.language).score(text)
