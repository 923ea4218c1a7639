"""/v1/me: a user's own account."""

from fastapi import APIRouter, HTTPException, Request
from pydantic import Field

from pagequilt.records.accounts import Credential
from pagequilt.records.revocations import note_revoked
from pagequilt_composer.accounts.passwords import (
    NewPassword,
    Password,
    hash_password,
    is_password_of,
)
from pagequilt_composer.accounts.sessions import may_set_password
from pagequilt_composer.accounts.users import edit_user
from pagequilt_composer.accounts.views import UserName, UserView, view_of_user
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser, session_secret_of
from pagequilt_composer.http.bodies import Body
from pagequilt_composer.http.credentials import digest_of, revoke_all

router = APIRouter(prefix="/v1/me", tags=["Account"])


class OwnEdit(Body):
    name: UserName | None = None


class PasswordChange(Body):
    password: NewPassword = Field(repr=False)
    current_password: Password = Field(default="", repr=False)


@router.get("")
async def get_me(runtime: CurrentRuntime, user: CurrentUser) -> UserView:
    return await view_of_user(runtime, user)


@router.patch("")
async def edit_me(runtime: CurrentRuntime, user: CurrentUser, edit: OwnEdit) -> UserView:
    return await view_of_user(runtime, await edit_user(runtime, user, edit.given()))


@router.put("/password", status_code=204)
async def set_password(
    request: Request, runtime: CurrentRuntime, user: CurrentUser, change: PasswordChange
) -> None:
    """Ends the user's other sessions and unused sign-in links. API tokens stay."""
    secret = session_secret_of(request)
    if not (
        await may_set_password(runtime, user, secret)
        or await is_password_of(request, user, user.name, change.current_password)
    ):
        raise HTTPException(403, "The current password is wrong.")
    password_hash = await hash_password(request, change.password)
    await note_revoked(runtime.revocations, user.password_hash)
    await edit_user(runtime, user, {"password_hash": password_hash})
    session_id = digest_of(secret or "")
    await runtime.store.update(Credential, session_id, lambda s: s.but(may_reset_password=False))
    await revoke_all(runtime, user.id, "session", "link", keeping=session_id)


@router.delete("/sessions", status_code=204)
async def sign_out_elsewhere(request: Request, runtime: CurrentRuntime, user: CurrentUser) -> None:
    """End every browser session but this one."""
    await revoke_all(
        runtime, user.id, "session", keeping=digest_of(session_secret_of(request) or "")
    )
