"""What a crawl with fields does before its first page, and after its last if it is a repeat."""

from collections import Counter

from pagequilt.blobs.crawls import Outcome, body_key, to_blob
from pagequilt.blobs.packed_pages import PackedPage
from pagequilt.crawls.policy import judge, policy_of
from pagequilt.crawls.table.comparing import compare
from pagequilt.crawls.table.model import comparison_key, picks_key
from pagequilt.crawls.table.stored import PackedRun, load_run
from pagequilt.crawls.traps import TRAPS_AHEAD
from pagequilt.errors import InputError
from pagequilt.records.crawls import ChangeCounts, Crawl, CrawlProgress, Plan, Visit
from pagequilt.service.runtime import Runtime
from pagequilt_crawler.frontier import MAX_SITEMAPS, Frontier


async def learn_from_example(runtime: Runtime, crawl: Crawl, outcome: Outcome) -> bool:
    """Store the crawl's picks, and say whether they are of a list. Raises InputError."""
    from pagequilt.crawls.table.picks import learn_picks  # most crawls need no matcher

    answer, store = outcome.rendered or outcome.static, runtime.store
    if outcome.error or answer is None:
        raise InputError(outcome.error)
    if answer.status >= 400:
        raise InputError(f"It answers HTTP {answer.status}.")
    body = await store.get_blob(body_key(crawl.id, answer.body)) if answer.body else None
    if body is None:
        raise InputError("It is not an HTML page.")
    content_type = "text/html; charset=utf-8" if answer.view else answer.header("content-type")
    sheets = await store.get_blob(body_key(crawl.id, answer.sheets)) if answer.sheets else None
    page = PackedPage(body, content_type, answer.url, sheets, bool(answer.view), is_crawled=True)
    picks, each = await runtime.workers.run(
        learn_picks, [(page, crawl.plan.fields)], crawl.plan.each
    )
    await store.put_blobs({picks_key(crawl.id): picks.encode()})
    return each


async def queue_earlier_pages(
    runtime: Runtime, frontier: Frontier, crawl: Crawl, progress: CrawlProgress
) -> CrawlProgress:
    """Ask for the last run's pages that no link led to. Only so can one be known to be gone."""
    policy, last = policy_of(crawl.plan, progress), await load_run(runtime.store, crawl.previous_id)
    visits = {
        address.key: Visit(url=address.url, key=address.key, depth=depth, via="earlier")
        for url, depth in (await runtime.workers.run(_pages_with_rows, last)).items()
        if (address := judge(url, policy)) and not address.refusal
    }
    known = await frontier.look_up(list(visits))
    # One that is still queued was added by this same step, before a crash.
    new = [each for key, each in visits.items() if key not in known or known[key].rank is not None]
    await frontier.add([frontier.entry(each.key, 0, each.depth, each) for each in new])
    return progress.but(has_revisited=True, queued=len(new))


async def compare_with_last_run(
    runtime: Runtime, crawl: Crawl, progress: CrawlProgress
) -> ChangeCounts | None:
    """For a run that has finished. None if the last one has been deleted."""
    store = runtime.store
    last, this = await load_run(store, crawl.previous_id), await load_run(store, crawl.id)
    earlier = await store.get(CrawlProgress, crawl.previous_id)
    if not (earlier and await store.get(Crawl, crawl.previous_id)):
        return None
    cuts = _is_cut(crawl.plan, earlier), _is_cut(crawl.plan, progress)
    packed, counts = await runtime.workers.run(
        _compare, last, this, cuts, progress.each, earlier.mode == progress.mode
    )
    await store.put_blobs({comparison_key(crawl.id): packed})
    return ChangeCounts(**counts)


def _is_cut(plan: Plan, finished: CrawlProgress) -> bool:
    return (
        bool(finished.notice)  # it names the limit
        or finished.pages >= plan.max_pages
        or finished.sitemaps >= MAX_SITEMAPS
        or any(trap in finished.traps for trap in TRAPS_AHEAD)
    )


def _pages_with_rows(run: PackedRun) -> dict[str, int]:
    rows = run.unpack().known_rows().values()
    return {url: row.depth for row in rows if not row.is_repeat for url in row.urls}


def _compare(
    earlier: PackedRun, later: PackedRun, cuts: tuple[bool, bool], each: bool, is_same_mode: bool
) -> tuple[bytes, Counter[str]]:
    last, this = earlier.unpack()._replace(is_cut=cuts[0]), later.unpack()._replace(is_cut=cuts[1])
    if not is_same_mode:  # a browser finds what the HTML alone did not show
        last = last._replace(is_cut=True, baseline=None)
    comparison = compare(last, this, each=each)
    return to_blob(comparison), Counter(change.kind for change in comparison.changes)
