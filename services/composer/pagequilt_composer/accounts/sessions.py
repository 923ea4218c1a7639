"""/v1/session: signing a browser in and out."""

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field

from pagequilt.durations import DAY
from pagequilt.records.accounts import Credential, User
from pagequilt.records.revocations import note_revoked
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError
from pagequilt_composer.accounts.passwords import Password, is_password_of
from pagequilt_composer.accounts.users import user_named
from pagequilt_composer.accounts.views import UserView, view_of_user
from pagequilt_composer.http import credentials
from pagequilt_composer.http.access import (
    CSRF_HEADER,
    SESSION_COOKIE,
    CurrentRuntime,
    CurrentUser,
    runtime_of,
    session_secret_of,
)
from pagequilt_composer.http.bodies import Body, Id, Name
from pagequilt_composer.http.reference import OPEN

router = APIRouter(prefix="/v1/session", tags=["Account"])

COOKIE_SECONDS = 400 * DAY  # the most that browsers allow; the stored session decides
RESET_SECONDS = 3600.0


class PasswordSignIn(Body):
    name: Name
    password: Password = Field(repr=False)


class LinkSignIn(Body):
    token: Id = Field(repr=False, description="What follows `#welcome=` in the link.")


class SessionView(BaseModel):
    user: UserView
    csrf_token: str | None = Field(
        description=f"A browser session sends it as {CSRF_HEADER} with all but GET requests."
    )
    may_set_password: bool = Field(description="Without giving the present one.")


@router.post("", openapi_extra=OPEN)
async def sign_in(
    request: Request, response: Response, runtime: CurrentRuntime, given: PasswordSignIn
) -> SessionView:
    """Sets the session cookie. Wrong guesses are limited."""
    user = await user_named(runtime.store, given.name)
    if not await is_password_of(request, user, given.name, given.password) or user is None:
        raise HTTPException(401, "The name or the password is wrong.")
    return await _begin(request, response, user, by_link=False)


@router.post("/link", openapi_extra=OPEN)
async def sign_in_with_link(
    request: Request, response: Response, runtime: CurrentRuntime, given: LinkSignIn
) -> SessionView:
    """Redeem a one-time link: the first run's, an invitation, or one from `pagequilt sign-in`."""
    link = await credentials.look_up(runtime, given.token.strip(), "link")
    user = await runtime.store.get(User, link.owner_id) if link else None
    if link is None or user is None or user.leaving or not await _spend(runtime, link):
        raise HTTPException(
            401,
            "This link has been used or has expired. "
            "Ask an administrator for another, or run `pagequilt sign-in`.",
        )
    await credentials.revoke_all(runtime, user.id, "link")
    return await _begin(request, response, user, by_link=True)


@router.get("")
async def get_session(request: Request, user: CurrentUser) -> SessionView:
    return await _view(request, user, session_secret_of(request))


@router.delete("", status_code=204)
async def sign_out(
    request: Request, response: Response, runtime: CurrentRuntime, _: CurrentUser
) -> None:
    if secret := session_secret_of(request):
        await credentials.revoke(runtime, credentials.digest_of(secret))
        response.delete_cookie(SESSION_COOKIE)
        # Cached clips must not stay on a shared computer.
        response.headers["Clear-Site-Data"] = '"cache"'


async def may_set_password(runtime: Runtime, user: User, secret: str | None) -> bool:
    """Whoever has just come in by a link may have forgotten the password."""
    session = await credentials.look_up(runtime, secret, "session") if secret else None
    if session and session.may_reset_password:
        return not user.password_hash or runtime.clock() - session.created_at < RESET_SECONDS
    return not user.password_hash


async def _spend(runtime: Runtime, link: Credential) -> bool:
    await note_revoked(runtime.revocations, link.id)
    try:
        await runtime.store.delete(Credential, link.id, expect=link.revision)
    except ConflictError:
        return False
    return True


async def _begin(request: Request, response: Response, user: User, *, by_link: bool) -> SessionView:
    runtime = runtime_of(request)
    secret, _ = await credentials.issue(
        runtime.store,
        runtime.clock(),
        user.id,
        "session",
        seconds=runtime.settings.session_days * DAY,
        may_reset_password=by_link,
    )
    # Behind a proxy that is not trusted, only the browser's Origin tells that it uses TLS.
    is_tls = request.headers.get("origin", str(request.base_url)).startswith("https:")
    response.set_cookie(
        SESSION_COOKIE, secret, COOKIE_SECONDS, secure=is_tls, httponly=True, samesite="lax"
    )
    return await _view(request, user, secret)


async def _view(request: Request, user: User, secret: str | None) -> SessionView:
    runtime = runtime_of(request)
    return SessionView(
        user=await view_of_user(runtime, user),
        csrf_token=credentials.csrf_token_of(secret) if secret else None,
        may_set_password=await may_set_password(runtime, user, secret),
    )
