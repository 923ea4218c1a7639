"""/v1/users: the administrator invites, edits and deletes users."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import BaseModel, Field

from pagequilt.ids import new_id
from pagequilt.records.accounts import FIRST_ADMIN_ID, User
from pagequilt.records.revocations import admin_rights_of, note_granted_again, note_revoked
from pagequilt_composer.accounts.upkeep import remove_user
from pagequilt_composer.accounts.users import claim_name, edit_user
from pagequilt_composer.accounts.views import UserName, UserView, view_of_user
from pagequilt_composer.http.access import (
    CurrentAdmin,
    CurrentRuntime,
    base_url_of,
    current_admin,
    runtime_of,
)
from pagequilt_composer.http.bodies import Body
from pagequilt_composer.http.credentials import issue_link, revoke_all
from pagequilt_composer.http.paging import DEFAULT_LIMIT, After, Limit, Listing, find_part
from pagequilt_composer.http.problems import not_found
from pagequilt_composer.http.quotas import QuotaName

router = APIRouter(prefix="/v1/users", tags=["Users"], dependencies=[Depends(current_admin)])

Quotas = Annotated[
    dict[QuotaName, Annotated[int, Field(ge=0, le=10**9)]],
    Field(description="Those that differ from the settings for this user."),
]


class Invitation(Body):
    name: UserName
    is_admin: bool = False
    quotas: Quotas = Field(default_factory=dict)


class UserEdit(Body):
    name: UserName | None = None
    is_admin: bool | None = None
    quotas: Quotas | None = None


class SignInLink(BaseModel):
    link: str = Field(description="Signs the user in once, within seven days. Shown only now.")


class InvitedUser(UserView, SignInLink):
    pass


async def _named_user(request: Request, user_id: str) -> User:
    user = await runtime_of(request).store.get(User, user_id)
    if user is None or user.leaving:
        raise not_found("user")
    return user


NamedUser = Annotated[User, Depends(_named_user)]


@router.post("", status_code=201)
async def invite_user(
    request: Request, runtime: CurrentRuntime, invitation: Invitation
) -> InvitedUser:
    """Make an account. Send its `link` to the person, who then chooses a password."""
    user = User(id=new_id(), created_at=runtime.clock(), **dict(invitation))
    await claim_name(runtime, user.name, user.id)
    user = await runtime.store.put(user)
    link = await issue_link(runtime.store, runtime.clock(), user.id, base_url_of(request))
    return InvitedUser(**dict(await view_of_user(runtime, user)), link=link)


@router.get("")
async def list_users(
    runtime: CurrentRuntime, after: After = None, limit: Limit = DEFAULT_LIMIT
) -> Listing[UserView]:
    users, next = await find_part(runtime.store, User, {"leaving": False}, after, limit)
    return Listing(items=[await view_of_user(runtime, user) for user in users], next=next)


@router.get("/{user_id}")
async def get_user(runtime: CurrentRuntime, user: NamedUser) -> UserView:
    return await view_of_user(runtime, user)


@router.patch("/{user_id}")
async def change_user(runtime: CurrentRuntime, user: NamedUser, edit: UserEdit) -> UserView:
    if user.id == FIRST_ADMIN_ID and edit.is_admin is False:
        raise HTTPException(409, "The first administrator stays an administrator.")
    if edit.is_admin not in (None, user.is_admin):
        note = note_granted_again if edit.is_admin else note_revoked
        await note(runtime.revocations, admin_rights_of(user.id))
    return await view_of_user(runtime, await edit_user(runtime, user, edit.given()))


@router.delete("/{user_id}", status_code=204)
async def delete_user(runtime: CurrentRuntime, admin: CurrentAdmin, user: NamedUser) -> None:
    """All that the user owns goes too."""
    if user.id in (FIRST_ADMIN_ID, admin.id):
        raise HTTPException(409, "Neither the first administrator nor you yourself can be deleted.")
    await remove_user(runtime, await edit_user(runtime, user, {"leaving": True}))


@router.post("/{user_id}/link", status_code=201)
async def make_sign_in_link(
    request: Request, runtime: CurrentRuntime, user: NamedUser
) -> SignInLink:
    """For a lost invitation or a forgotten password. Earlier links stop working."""
    await revoke_all(runtime, user.id, "link")
    link = await issue_link(runtime.store, runtime.clock(), user.id, base_url_of(request))
    return SignInLink(link=link)


@router.delete("/{user_id}/link", status_code=204)
async def revoke_sign_in_link(runtime: CurrentRuntime, user: NamedUser) -> None:
    await revoke_all(runtime, user.id, "link")
