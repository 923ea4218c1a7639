"""Notification targets: administrators define them, and say who may use each."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field, StringConstraints

from pagequilt.ids import new_id
from pagequilt.records.accounts import User
from pagequilt.records.revocations import note_revoked
from pagequilt.records.subscriptions import NotificationTarget, Subscription
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt_composer.delivery.cursors import retry_pending
from pagequilt_composer.delivery.notifications import may_use, service_of
from pagequilt_composer.http.access import CurrentAdmin, CurrentRuntime, CurrentUser
from pagequilt_composer.http.bodies import Body, Id, Name
from pagequilt_composer.http.paging import DEFAULT_LIMIT, After, Limit, Listing, find_part
from pagequilt_composer.http.problems import not_found

router = APIRouter(prefix="/v1/notification-targets", tags=["Subscriptions"])

AppriseUrl = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=4000),
    Field(description="An Apprise URL. It holds credentials, so it is never shown."),
]
UserIds = Annotated[
    list[Id], Field(max_length=1000, description="Who may use it, beside administrators.")
]


class TargetDraft(Body):
    name: Name
    url: AppriseUrl
    user_ids: UserIds = Field(default_factory=list)
    for_everyone: bool = False


class TargetEdit(Body):
    name: Name | None = None
    url: AppriseUrl | None = None
    user_ids: UserIds | None = None
    for_everyone: bool | None = None


class TargetView(BaseModel):
    id: str
    name: str
    service: str
    user_ids: list[str] = Field(description="Shown to administrators.")
    for_everyone: bool
    needs_url: bool = Field(description="Its URL was encrypted with a key that is gone.")
    created_at: datetime


def _view(runtime: Runtime, target: NotificationTarget, user: User) -> TargetView:
    shown = target if user.is_admin else target.but(user_ids=[])
    return TargetView(**dict(shown), needs_url=bool(target.lost_secrets(runtime.keys)))


async def _load(store: Store, user: User, id: str) -> NotificationTarget:
    target = await store.get(NotificationTarget, id)
    if target is None or not may_use(user, target):
        raise not_found("notification target")
    return target


async def _url_fields(runtime: Runtime, url: str) -> dict[str, Any]:
    return {"service": await service_of(url), "url": runtime.keys.encrypt(url)}


@router.post("", status_code=201)
async def create_target(
    runtime: CurrentRuntime, admin: CurrentAdmin, draft: TargetDraft
) -> TargetView:
    fields = dict(draft) | await _url_fields(runtime, draft.url)
    target = NotificationTarget(id=new_id(), created_at=runtime.clock(), **fields)
    return _view(runtime, await runtime.store.put(target), admin)


@router.get("")
async def list_targets(
    runtime: CurrentRuntime, user: CurrentUser, after: After = None, limit: Limit = DEFAULT_LIMIT
) -> Listing[TargetView]:
    """The targets that you may subscribe with."""
    found, next = await find_part(runtime.store, NotificationTarget, None, after, limit)
    return Listing(
        items=[_view(runtime, each, user) for each in found if may_use(user, each)], next=next
    )


@router.get("/{target_id}")
async def get_target(runtime: CurrentRuntime, user: CurrentUser, target_id: str) -> TargetView:
    return _view(runtime, await _load(runtime.store, user, target_id), user)


@router.patch("/{target_id}")
async def edit_target(
    runtime: CurrentRuntime, admin: CurrentAdmin, target_id: str, edit: TargetEdit
) -> TargetView:
    target = (await _load(runtime.store, admin, target_id)).but(**edit.given())
    if edit.url:
        target = target.but(**await _url_fields(runtime, edit.url))
    target = await runtime.store.put(target)
    if edit.url:  # events may have been waiting for one that works
        async for subscription in runtime.store.scan(Subscription):
            if subscription.target_id == target.id:
                await retry_pending(runtime, subscription)
    return _view(runtime, target, admin)


@router.delete("/{target_id}", status_code=204)
async def delete_target(runtime: CurrentRuntime, admin: CurrentAdmin, target_id: str) -> None:
    """Its subscriptions say so at once, and pause at their next event."""
    target = await _load(runtime.store, admin, target_id)
    await note_revoked(runtime.revocations, target.id)
    await runtime.store.delete(NotificationTarget, target.id)
