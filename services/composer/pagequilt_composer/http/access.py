"""Who is asking. Dependencies are not nested, since each level costs FastAPI time."""

from hmac import compare_digest
from typing import Annotated, cast

from fastapi import Depends, HTTPException, Request

from pagequilt.fairness import Claim, current_claim
from pagequilt.records.accounts import FIRST_ADMIN_ID, User
from pagequilt.service.runtime import Runtime
from pagequilt_composer.http.credentials import csrf_token_of, look_up, note_use

SESSION_COOKIE = "pagequilt_session"
CSRF_HEADER = "X-CSRF-Token"
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


def runtime_of(request: Request) -> Runtime:
    return cast(Runtime, request.app.state.runtime)


def base_url_of(request: Request) -> str:
    """What links for other people start with."""
    return (runtime_of(request).settings.public_url or str(request.base_url)).rstrip("/")


async def user_of(request: Request) -> User | None:
    """The user that the bearer token, or else the session cookie, stands for right now."""
    runtime = runtime_of(request)
    if (token := _bearer_token(request)) is not None:
        admin_token = runtime.settings.admin_token
        if admin_token and _same(token, admin_token.get_secret_value()):
            return await runtime.store.get(User, FIRST_ADMIN_ID)
        credential = await look_up(runtime, token, "token")
    elif secret := session_secret_of(request):
        credential = await look_up(runtime, secret, "session")
        if credential and request.method not in SAFE_METHODS:
            _check_csrf_token(request, secret)
    else:
        return None
    user = await runtime.store.get(User, credential.owner_id) if credential else None
    if credential is None or user is None or user.leaving:
        return None
    await note_use(runtime, credential)
    return user


def credentials_of(request: Request) -> tuple[str | None, str | None]:
    """The headers that decide who is asking in a GET request."""
    return request.headers.get("authorization"), request.headers.get("cookie")


def _bearer_token(request: Request) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def session_secret_of(request: Request) -> str | None:
    """A request with a bearer token is judged by that alone."""
    return request.cookies.get(SESSION_COOKIE) if _bearer_token(request) is None else None


def _check_csrf_token(request: Request, secret: str) -> None:
    if not _same(request.headers.get(CSRF_HEADER, ""), csrf_token_of(secret)):
        raise HTTPException(
            403, f"A browser session must send the csrf_token of GET /v1/session as {CSRF_HEADER}."
        )


def _same(header: str, secret: str) -> bool:
    return compare_digest(header.encode("latin-1"), secret.encode())


async def current_runtime(request: Request) -> Runtime:
    return runtime_of(request)


async def current_user(request: Request) -> User:
    if user := await user_of(request):
        current_claim.set(Claim(user.id, "call"))
        return user
    raise HTTPException(
        401,
        "Sign in, or send a valid API token as Authorization: Bearer TOKEN.",
        {"WWW-Authenticate": "Bearer"},
    )


async def current_admin(request: Request) -> User:
    user = await current_user(request)
    if not user.is_admin:
        raise HTTPException(403, "Only an administrator may do this.")
    return user


CurrentRuntime = Annotated[Runtime, Depends(current_runtime)]
CurrentUser = Annotated[User, Depends(current_user)]
CurrentAdmin = Annotated[User, Depends(current_admin)]
