"""Feeds on their way out and in."""

from functools import partial

from pagequilt.errors import InputError
from pagequilt.records.accounts import User
from pagequilt.records.subscriptions import Feed
from pagequilt.store import Store
from pagequilt_composer.http.credentials import digest_of, new_secret
from pagequilt_composer.http.quotas import check_quota
from pagequilt_composer.transfer import scopes
from pagequilt_composer.transfer.arrival import Arrival
from pagequilt_composer.transfer.format import SavedFeed


async def save(store: Store, user: User) -> list[SavedFeed]:
    feeds = await scopes.owned(store, Feed, user)
    return [SavedFeed(**await scopes.saved_fields(store, feed)) for feed in feeds]


async def plan(arrival: Arrival, saved_feeds: list[SavedFeed]) -> None:
    runtime, user = arrival.runtime, arrival.user
    wanted = [_feed(arrival, saved, number) for number, saved in enumerate(saved_feeds, 1)]
    new = scopes.lacking(wanted, await scopes.owned(runtime.store, Feed, user))
    await check_quota(runtime, user, Feed, "feeds", runtime.settings.max_feeds, adding=len(new))
    arrival.added["feeds"] = len(new)
    if new:
        arrival.writes.append(partial(runtime.store.put_many, new))
        arrival.notes.append("Feeds need new addresses. Get them under Alerts, for your reader.")


def _feed(arrival: Arrival, saved: SavedFeed, number: int) -> Feed:
    if not (saved.component_id or saved.page_id or saved.group_id):
        raise InputError(f"Feed {number} must be about a block, a page or a group.")
    fields = scopes.record_fields(arrival, saved, f"Feed {number}")
    return Feed(**fields, token_digest=digest_of(new_secret()))
