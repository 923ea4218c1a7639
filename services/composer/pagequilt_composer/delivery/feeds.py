"""Atom feeds of a component, a personal page or a group, each behind its own token."""

from dataclasses import replace
from datetime import datetime
from hmac import compare_digest
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel, Field

from pagequilt.errors import InputError
from pagequilt.ids import digest, new_id
from pagequilt.records.groups import Group
from pagequilt.records.pages import PersonalPage
from pagequilt.records.revocations import note_revoked
from pagequilt.records.sources import Pin, Source, source_id_of
from pagequilt.records.subscriptions import Feed
from pagequilt.records.tracks import Track
from pagequilt.store import Store
from pagequilt_composer.delivery.atom import MEDIA_TYPE, atom
from pagequilt_composer.delivery.feed_entries import entries_of
from pagequilt_composer.delivery.feed_items import Entry, Followed, urn
from pagequilt_composer.delivery.group_scopes import components_of_group
from pagequilt_composer.delivery.housekeeping import delete_orphans
from pagequilt_composer.delivery.scopes import checked_scope, load_owned, still_about
from pagequilt_composer.edits.alerts import delete_alert
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser, base_url_of
from pagequilt_composer.http.bodies import Body, Id, Title
from pagequilt_composer.http.credentials import digest_of, new_secret
from pagequilt_composer.http.locks import quota_lock
from pagequilt_composer.http.paging import DEFAULT_LIMIT, After, Limit, Listing, find_part
from pagequilt_composer.http.problems import not_found
from pagequilt_composer.http.quotas import check_quota
from pagequilt_composer.sources.address_secrets import Redactor
from pagequilt_composer.sources.redacting import redactor_for

router = APIRouter(tags=["Feeds"])


class FeedEdit(Body):
    name: Title = Field(default="", description="Its title. Default: the component's or page's.")


class FeedDraft(FeedEdit):
    """Give one of the ids."""

    component_id: Id | None = None
    page_id: Id | None = None
    group_id: Id | None = None


class FeedView(BaseModel):
    id: str
    name: str
    component_id: str | None
    page_id: str | None
    group_id: str | None
    created_at: datetime


class FeedWithUrl(FeedView):
    url: str = Field(description="Whoever has it can read the feed. Shown only this once.")


async def owned_feed(runtime: CurrentRuntime, user: CurrentUser, feed_id: str) -> Feed:
    return await load_owned(runtime.store, Feed, user, feed_id)


OwnedFeed = Annotated[Feed, Depends(owned_feed)]


async def _save_with_new_token(request: Request, store: Store, feed: Feed) -> FeedWithUrl:
    token = f"{feed.id}.{new_secret()}"
    saved = await store.put(feed.but(token_digest=digest_of(token)))
    return FeedWithUrl(**dict(saved), url=f"{base_url_of(request)}/feeds/{token}")


@router.post("/v1/feeds", status_code=201)
async def create_feed(
    request: Request, runtime: CurrentRuntime, user: CurrentUser, draft: FeedDraft
) -> FeedWithUrl:
    if (draft.component_id, draft.page_id, draft.group_id).count(None) != 2:
        raise InputError("Give either a component_id or a page_id, or else a group_id.")
    scope = await checked_scope(runtime.store, user, dict(draft))
    feed = Feed(
        id=new_id(),
        owner_id=user.id,
        name=draft.name,
        created_at=runtime.clock(),
        token_digest="",
        **scope,
    )
    async with quota_lock(request, user):
        await delete_orphans(runtime, Feed, user.id)
        await check_quota(runtime, user, Feed, "feeds", runtime.settings.max_feeds)
        return await _save_with_new_token(request, runtime.store, feed)


@router.get("/v1/feeds")
async def list_feeds(
    runtime: CurrentRuntime, user: CurrentUser, after: After = None, limit: Limit = DEFAULT_LIMIT
) -> Listing[FeedView]:
    found, next = await find_part(runtime.store, Feed, {"owner_id": user.id}, after, limit)
    feeds = await still_about(runtime.store, found)
    return Listing(items=[FeedView(**dict(feed)) for feed in feeds], next=next)


@router.get("/v1/feeds/{feed_id}")
async def get_feed(feed: OwnedFeed) -> FeedView:
    return FeedView(**dict(feed))


@router.patch("/v1/feeds/{feed_id}")
async def edit_feed(runtime: CurrentRuntime, feed: OwnedFeed, edit: FeedEdit) -> FeedView:
    return FeedView(**dict(await runtime.store.put(feed.but(**edit.given()))))


@router.post("/v1/feeds/{feed_id}/token")
async def replace_token(request: Request, runtime: CurrentRuntime, feed: OwnedFeed) -> FeedWithUrl:
    """Give the feed a new URL. The old one stops working."""
    await note_revoked(runtime.revocations, feed.token_digest)
    return await _save_with_new_token(request, runtime.store, feed)


@router.delete("/v1/feeds/{feed_id}", status_code=204)
async def delete_feed(runtime: CurrentRuntime, feed: OwnedFeed) -> None:
    await delete_alert(runtime, feed)


@router.head("/feeds/{token}", include_in_schema=False)
@router.get(
    "/feeds/{token}",
    response_class=Response,
    responses={200: {"content": {MEDIA_TYPE: {}}}, 304: {"description": "Nothing is new."}},
)
async def read_feed(request: Request, runtime: CurrentRuntime, token: str) -> Response:
    """The feed itself. Its URL is all that is needed."""
    store, base_url = runtime.store, base_url_of(request)
    feed = await store.get(Feed, token.partition(".")[0])
    is_right = feed and compare_digest(feed.token_digest, digest_of(token))
    if not (feed and is_right and await still_about(store, [feed])):
        raise not_found("feed. Its owner may have revoked it")

    page = await store.get(PersonalPage, feed.page_id) if feed.page_id else None
    tiles = {tile.component_id: tile.title for tile in page.tiles} if page else {}
    group = await store.get(Group, feed.group_id) if feed.group_id else None
    group_ids = [table.group_id for table in page.tables] if page else []
    for group_id in [group.id] if group else group_ids:
        tiles = await components_of_group(store, group_id) | tiles
    components, progress = await _followed(store, tiles or {feed.component_id or "": ""})
    if page:
        title, page_url = page.title, f"{base_url}/p/{page.id}"
    elif group:
        title, page_url = group.title, f"{base_url}/#/groups/{group.id}"
    else:
        title, page_url = next(((c.title, c.url) for c in components), ("", base_url))
    title = feed.name or title or page_url

    version = digest(repr((title, components, progress)).encode())
    headers = {"ETag": f'"{version}"', "Cache-Control": "private, no-cache"}
    if version in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    # Feed readers are often other people's servers, and a feed's URL gets passed on.
    redactor = await redactor_for(store, (source_id_of(each.id) for each in components))
    document = atom(
        id=urn(feed.id),
        title=redactor.text(title),
        own_url=f"{base_url}/feeds/{token}",
        page_url=redactor.link(page_url),
        since=feed.created_at,
        entries=[_redacted(entry, redactor) for entry in await entries_of(store, components)],
    )
    return Response(document, media_type=f"{MEDIA_TYPE}; charset=utf-8", headers=headers)


def _redacted(entry: Entry, redactor: Redactor) -> Entry:
    return replace(
        entry,
        title=redactor.text(entry.title),
        link=redactor.link(entry.link),
        html=redactor.html(entry.html),
        category=redactor.text(entry.category),
        image=entry.image if entry.image == redactor.link(entry.image or "") else None,
    )


async def _followed(store: Store, titles: dict[str, str]) -> tuple[list[Followed], list[str]]:
    """The components that have a history, and how far each one's source is logged."""
    source_ids = list({source_id_of(id) for id in titles})
    pins = await store.get_many(Pin, list(titles))
    sources = await store.get_many(Source, source_ids)
    tracks = await store.get_many(Track, source_ids)
    components, progress = [], []
    for id, title in titles.items():
        source, track = sources.get(source_id_of(id)), tracks.get(source_id_of(id))
        state = track.components.get(id) if track else None
        if id in pins and source and track and state and state.first_clip:
            title = title or pins[id].title or state.title
            components.append(
                Followed(id, title, source.url, state.first_clip, pins[id].created_at)
            )
            progress.append(f"{track.seq - len(track.outbox)} {state.state} {state.changed_at}")
    return components, progress
