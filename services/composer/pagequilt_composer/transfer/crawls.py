"""Crawls that repeat, on their way out and in. Their results stay behind."""

from functools import partial

from pagequilt.crawls import control, series
from pagequilt.ids import new_id
from pagequilt.records.accounts import User
from pagequilt.records.crawls import CrawlSchedule
from pagequilt.store import Store
from pagequilt_composer.http.quotas import check_schedule_quota
from pagequilt_composer.transfer.arrival import Arrival, by_lasting_id, lasting_id
from pagequilt_composer.transfer.crawl_format import SavedCrawl


async def save(store: Store, user: User) -> list[SavedCrawl]:
    owned = [await series.with_picks(store, each) for each in await _owned(store, user)]
    return [
        SavedCrawl(id=lasting_id(each), plan=each.plan, picks=each.picks, seconds=each.seconds)
        for each in owned
    ]


async def plan(arrival: Arrival, saved_crawls: list[SavedCrawl]) -> None:
    runtime, user = arrival.runtime, arrival.user
    known = by_lasting_id(await _owned(runtime.store, user))
    lacking = {each.id: each for each in saved_crawls if each.id not in known}
    new = [_schedule(arrival, each) for each in lacking.values()]
    await check_schedule_quota(runtime, user, len(new))
    arrival.added["crawls"] = len(new)
    if new:
        arrival.writes.append(partial(runtime.store.put_many, new))
        arrival.notes.append("Crawls that repeat make their first run now.")


async def _owned(store: Store, user: User) -> list[CrawlSchedule]:
    return [each async for each in store.scan(CrawlSchedule, {"owner_id": user.id})]


def _schedule(arrival: Arrival, saved: SavedCrawl) -> CrawlSchedule:
    plan, most = control.as_meant(saved.plan), arrival.runtime.settings.crawl_max_pages
    if not arrival.user.is_admin:
        plan = plan.model_copy(update={"max_pages": min(plan.max_pages, most)})
    return CrawlSchedule(
        id=new_id(),
        owner_id=arrival.user.id,
        plan=plan,
        picks=saved.picks,
        seconds=saved.seconds,
        due_at=arrival.runtime.clock(),
        imported_as=saved.id,
    )
