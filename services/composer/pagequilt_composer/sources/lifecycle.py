"""Creating, editing and deleting sources, and telling the other services."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from fastapi import HTTPException

from pagequilt.blobs.snapshots import readable_checks
from pagequilt.bus import Message
from pagequilt.encryption import Keyring
from pagequilt.engine.content.targets import link_target
from pagequilt.errors import UnavailableError
from pagequilt.ids import new_id
from pagequilt.messages.sources import (
    AboutSource,
    CheckRequested,
    SourceDeleted,
    SourceTouched,
)
from pagequilt.records.accounts import User
from pagequilt.records.sources import Pin, Source
from pagequilt.records.targets import Target
from pagequilt.records.tracks import Track
from pagequilt.service.announcing import Announcer
from pagequilt.service.runtime import Runtime
from pagequilt.settings.fetching import Lane
from pagequilt.store import ConflictError, Store
from pagequilt.web.urls import may_get_secrets, origin_of, read_typed_url
from pagequilt_composer.edits.alerts import delete_alerts_about, delete_deliveries_from
from pagequilt_composer.edits.groups import take_out_of_groups
from pagequilt_composer.edits.pages import take_off_pages
from pagequilt_composer.http.faults import FieldError
from pagequilt_composer.http.live import tell_listeners
from pagequilt_composer.http.problems import not_found
from pagequilt_composer.http.quotas import check_quota
from pagequilt_composer.sources.drafts import SourceSetup
from pagequilt_composer.sources.redacting import addresses_of
from pagequilt_composer.sources.shared_accounts import hand_over_account
from pagequilt_composer.sources.status import Status, load_status
from pagequilt_composer.sources.step_drafts import steps_from

MAX_FORMER_URLS = 20
CHECK_WAIT_SECONDS = 8.0  # enough for a site's usual pace and a render
_POLL_SECONDS = 0.05
_ANY_TIME = 1e12  # JSON has no infinity


async def check_request(store: Store, source: Source) -> CheckRequested:
    target = await store.get(Target, source.target_id)
    first_lane: Lane = "render" if source.render_mode == "always" else "http"
    return CheckRequested(
        target_id=source.target_id,
        lane=target.lane if target else first_lane,
        after=target.started if target else 0,
        owner_id=source.owner_id,
        purpose="refresh" if target else "first",
        site=origin_of(source.url),
    )


def unpaused(source: Source) -> Source:
    if source.paused:
        raise HTTPException(409, "The source is paused. Resume it first.")
    return source


async def request_check(runtime: Runtime, source: Source) -> None:
    """The request is stored too, so that the fetcher finds it if a queue loses the message."""
    request = await check_request(runtime.store, source)

    def wanting(latest: Source) -> Source | None:
        is_news = latest.target_id == request.target_id and latest.wanted_after < request.after
        return latest.but(wanted_after=request.after) if is_news else None

    await runtime.store.update(Source, source.id, wanting, known=source)
    await runtime.bus.publish(request)


def source_announcer(runtime: Runtime) -> Announcer[Source]:
    async def messages_for(source: Source) -> list[Message]:
        return [] if source.paused else [await check_request(runtime.store, source)]

    return Announcer(runtime, Source, messages_for)


def drafted_source(runtime: Runtime, user: User, draft: SourceSetup) -> Source:
    """Not yet stored. Raises InputError if the draft cannot be used."""
    url = read_typed_url(draft.url)
    blank = Source(id=new_id(), owner_id=user.id, created_at=runtime.clock(), url=url)
    return _edited(blank, dict(draft), runtime.keys)


async def create_source(runtime: Runtime, user: User, draft: SourceSetup) -> Source:
    source = drafted_source(runtime, user, draft)
    await check_source_quota(runtime, user, 1)
    return await save_new_source(runtime, source)


async def check_source_quota(runtime: Runtime, user: User, adding: int) -> None:
    await check_quota(runtime, user, Source, "sources", runtime.settings.max_sources, adding=adding)


async def save_new_source(runtime: Runtime, source: Source) -> Source:
    return await source_announcer(runtime).save(source.with_new_target())


async def edit_source(runtime: Runtime, source_id: str, changes: Mapping[str, Any]) -> Source:
    """Another URL, render mode, step or secret may show other content, and that is no news.

    So the source is checked just before such an edit and just after it, and what differs between
    those two raises no event. If either check cannot be made in time, a difference does raise one,
    unless the URL is plainly another page's.
    """
    while source := await runtime.store.get(Source, source_id):
        edited, is_checked = _edited(source, changes, runtime.keys), False
        if not edited.is_fetched_like(source):
            status = await load_status(runtime.store, source)
            stays_paused = source.paused and edited.paused
            is_checked = not stays_paused and await _check_now(runtime, status)
            edited = _with_quiet_start(edited, status, is_checked, runtime.clock())
        with suppress(ConflictError):
            edited = await save_edit(runtime, source, edited)
            await tell_listeners(runtime.bus, SourceTouched(source_ids=[source_id]))
            if is_checked:
                if edited.paused:  # by this same edit
                    await runtime.bus.offer(await check_request(runtime.store, edited))
                await is_checked_after(runtime, edited, 0)
            return edited
    raise not_found("source")


def _with_quiet_start(edited: Source, status: Status, is_checked: bool, now: float) -> Source:
    """Say until when the first snapshot after the edit is no news."""
    source = status.source
    read_url = source.url if status.snapshot else source.read_url
    is_other_page = bool(read_url) and link_target(read_url) != link_target(edited.url)
    # A new URL for a failing source likely means that the page has moved, so a difference is news.
    if is_other_page and (is_checked or status.problem is None):
        return edited.but(read_url=read_url, quiet_until=_ANY_TIME)
    return edited.but(read_url=read_url, quiet_until=now + CHECK_WAIT_SECONDS if is_checked else 0)


async def _check_now(runtime: Runtime, status: Status) -> bool:
    """Whether its components are now known to be up to date."""
    if not (status.is_read and status.track and status.track.components):
        return False
    request = await check_request(runtime.store, status.source)
    return await runtime.bus.offer(request) and await is_checked_after(
        runtime, status.source, request.after
    )


async def is_checked_after(runtime: Runtime, source: Source, attempt: int) -> bool:
    """Wait until a later attempt has been made and read, and say whether it went well."""
    deadline = time.monotonic() + CHECK_WAIT_SECONDS
    while time.monotonic() < deadline:
        status = await load_status(runtime.store, source)
        target, track = status.target, status.track
        read = 0 if track and track.outbox else status.snapshot or 0  # with its events logged
        if target and target.finished > attempt and read >= target.snapshots:
            return status.is_read
        await asyncio.sleep(_POLL_SECONDS)
    return False


def _edited(source: Source, changes: Mapping[str, Any], keys: Keyring) -> Source:
    edited, changes = source, dict(changes)
    if "url" in changes:
        changes["url"] = read_typed_url(changes["url"])
        if not may_get_secrets(source.url, changes["url"]):
            changes.setdefault("cookies", "")
            changes.setdefault("headers", {})
            changes.setdefault("sign_in", None)
            edited = edited.but(step_texts=None)
    if "cookies" in changes:
        edited = edited.with_cookies(keys, changes.pop("cookies"))
    if "headers" in changes:
        edited = edited.with_headers(keys, changes.pop("headers"))
    if "steps" in changes:
        edited = edited.with_steps(keys, steps_from(changes.pop("steps"), source.steps))
    if "sign_in" in changes:
        draft = changes.pop("sign_in")
        edited = edited.with_sign_in(keys, draft.as_record() if draft else None)
    edited = edited.but(**changes)
    if edited.awaits_secrets and (edited.is_private or not edited.paused):
        edited = edited.but(awaits_secrets=False, paused=changes.get("paused", False))
    check_intervals(edited.min_interval, edited.max_interval)
    return edited


def check_intervals(least: float | None, most: float | None) -> None:
    if least and most and least > most:
        raise FieldError("min_interval", "This cannot be more than `max_interval`.")


async def save_edit(runtime: Runtime, source: Source, edited: Source) -> Source:
    store = runtime.store
    if edited.but(title=source.title) == source:
        return await store.put(edited)  # a new name is no reason to fetch the page
    edited = edited.but(edited_at=runtime.clock())
    if not edited.is_fetched_like(source):
        target = await store.get(Target, source.target_id)
        checks = await readable_checks(store, source, target, await store.get(Track, source.id))
        former = dict.fromkeys(url for url in addresses_of(source, target) if url != edited.url)
        edited = edited.but(former_urls=list(former)[:MAX_FORMER_URLS])
        succeeded_at = (target and target.succeeded_at) or source.succeeded_before
        edited = edited.with_new_target(checks).but(succeeded_before=succeeded_at)
    else:
        edited = edited.but(wanted_after=(await check_request(store, edited)).after)
    if edited.sign_in is None:
        await hand_over_account(store, source)
    saved = await source_announcer(runtime).save(edited)
    if saved.target_id != source.target_id:
        await _leave_target(runtime, source)
    return saved


async def delete_source(runtime: Runtime, source: Source) -> None:
    """The source goes last, so that a deletion cut short can be repeated."""
    await delete_alerts_about(runtime, source.owner_id, source.id)
    await delete_deliveries_from(runtime, source.id)
    await take_off_pages(runtime, source.owner_id, source.id)
    await take_out_of_groups(runtime, source.id)
    await hand_over_account(runtime.store, source)
    await runtime.store.delete_where(Pin, {"source_id": source.id})
    await runtime.store.delete(Source, source.id)
    await announce_deletion(runtime, SourceDeleted(source_id=source.id))
    await _leave_target(runtime, source)


async def _leave_target(runtime: Runtime, source: Source) -> None:
    """A check of a target without a source deletes its pages, which may be signed-in ones."""
    with suppress(UnavailableError):  # the fetcher's retention finds them too
        await runtime.bus.publish(await check_request(runtime.store, source))


async def announce_deletion(runtime: Runtime, message: AboutSource) -> None:
    # It is only offered: if the message is lost, the records that stay behind cannot be reached.
    await runtime.bus.offer(message, SourceTouched(source_ids=[message.source_id]))
