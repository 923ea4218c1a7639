"""Once a crawl has its pages: queueing a check of each other address that they refer to."""

from collections.abc import Sequence

from pagequilt.blobs.crawls import from_blob, to_blob
from pagequilt.blobs.packed_pages import PackedPage
from pagequilt.blobs.references import References, references_key
from pagequilt.crawls.archive import Archive, is_readable
from pagequilt.crawls.policy import Policy, address_of, may_be_page, policy_of, why_unchecked
from pagequilt.records.crawls import CrawledPage, CrawlProgress, LinkCheck, Plan, Visit, check_id
from pagequilt_crawler.frontier import BEFORE_PAGES, Frontier
from pagequilt_crawler.markup import Markup
from pagequilt_crawler.references import references_of

MIN_CHECKS, CHECKS_A_PAGE = 10_000, 20  # a crawl makes at most the larger number


async def queue_checks(
    archive: Archive, frontier: Frontier, plan: Plan, progress: CrawlProgress
) -> CrawlProgress | None:
    """Go through the next part of the pages. None if there is no more. It is safe to repeat."""
    part = await anext(archive.parts(progress.surveyed), None)
    if part is None:
        return None
    policy, last = policy_of(plan, progress), part[-1].number
    urls = await _addresses_in(archive, part, policy, plan.max_depth)
    known = await frontier.look_up([*urls, *(f"check-{key}" for key in urls)])
    answered = await archive.runtime.store.get_many(
        LinkCheck, [check_id(archive.crawl_id, key) for key in urls]
    )

    def is_open(key: str, url: str) -> bool:
        if earlier := known.get(f"check-{key}"):
            return earlier.rank is not None  # queued by this same step, before a crash
        if check := answered.get(check_id(archive.crawl_id, key)):
            return check.error_code == "redirected-outside" and plan.check_outside
        return not (key in known and may_be_page(url, "link", policy))

    room = max(MIN_CHECKS, CHECKS_A_PAGE * progress.pages) - progress.checks
    visits = [
        Visit(url=url, key=f"check-{key}", kind="check")
        for key, url in urls.items()
        if is_open(key, url)
    ][: max(room, 0)]
    await frontier.add([frontier.entry(each.key, 0, BEFORE_PAGES, each) for each in visits])
    return progress.but(surveyed=last, checks=progress.checks + len(visits))


async def _addresses_in(
    archive: Archive, part: Sequence[CrawledPage], policy: Policy, max_depth: int | None
) -> dict[str, str]:
    """URLs by their keys."""
    pages = [page for page in part if is_readable(page) or page.withheld]
    stored = await archive.packed_references(pages)

    # These were crawled before a report was asked for.
    unread = [page for page in pages if page.number not in stored]
    bodies = [await archive.packed_page(page) for page in unread]
    read = zip(unread, await archive.in_worker(_read_again, bodies), strict=True)
    late = {page.number: packed for page, packed in read if packed}
    await archive.runtime.store.put_blobs(
        {references_key(archive.crawl_id, number): packed for number, packed in late.items()}
    )
    stored |= late

    # A page that the crawl chose not to go on from leads to no other page here either.
    items = [
        (stored[page.number], page.depth != max_depth and not page.duplicate_of)
        for page in pages
        if page.number in stored
    ]
    found: dict[str, str] = {}
    for each in await archive.in_worker(_worth_checking, items, policy):
        found |= each or {}
    return found


def _read_again(pages: Sequence[PackedPage | None]) -> list[bytes]:
    return [to_blob(references_of([Markup(page.parse())])) if page else b"" for page in pages]


def _worth_checking(items: Sequence[tuple[bytes, bool]], policy: Policy) -> list[dict[str, str]]:
    return [
        {
            address_of(each.url, policy).key: each.url
            for each in from_blob(References, packed).targets
            if not why_unchecked(each.url, each.use, policy)
            and (leads_on or not may_be_page(each.url, each.use, policy))
        }
        for packed, leads_on in items
    ]
