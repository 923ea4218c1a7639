"""Notification targets: administrators define them, and say who may use each."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field, StringConstraints

from pagequilt.ids import new_id
from pagequilt.records.accounts import User
from pagequilt.records.subscriptions import NotificationTarget
from pagequilt.store import Store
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
    created_at: datetime


def _view(target: NotificationTarget, user: User) -> TargetView:
    return TargetView(**dict(target if user.is_admin else target.but(user_ids=[])))


async def _load(store: Store, user: User, id: str) -> NotificationTarget:
    target = await store.get(NotificationTarget, id)
    if target is None or not may_use(user, target):
        raise not_found("notification target")
    return target


@router.post("", status_code=201)
async def create_target(
    runtime: CurrentRuntime, admin: CurrentAdmin, draft: TargetDraft
) -> TargetView:
    target = NotificationTarget(
        id=new_id(), service=await service_of(draft.url), created_at=runtime.clock(), **dict(draft)
    )
    return _view(await runtime.store.put(target), admin)


@router.get("")
async def list_targets(
    runtime: CurrentRuntime, user: CurrentUser, after: After = None, limit: Limit = DEFAULT_LIMIT
) -> Listing[TargetView]:
    """The targets that you may subscribe with."""
    found, next = await find_part(runtime.store, NotificationTarget, None, after, limit)
    return Listing(items=[_view(each, user) for each in found if may_use(user, each)], next=next)


@router.get("/{target_id}")
async def get_target(runtime: CurrentRuntime, user: CurrentUser, target_id: str) -> TargetView:
    return _view(await _load(runtime.store, user, target_id), user)


@router.patch("/{target_id}")
async def edit_target(
    runtime: CurrentRuntime, admin: CurrentAdmin, target_id: str, edit: TargetEdit
) -> TargetView:
    target = (await _load(runtime.store, admin, target_id)).but(**edit.given())
    if edit.url:
        target = target.but(service=await service_of(edit.url))
    return _view(await runtime.store.put(target), admin)


@router.delete("/{target_id}", status_code=204)
async def delete_target(runtime: CurrentRuntime, admin: CurrentAdmin, target_id: str) -> None:
    """Its subscriptions pause at their next event, and say why."""
    target = await _load(runtime.store, admin, target_id)
    await runtime.store.delete(NotificationTarget, target.id)
