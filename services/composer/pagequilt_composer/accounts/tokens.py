"""/v1/tokens: API tokens, which act as their user."""

from datetime import datetime

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field

from pagequilt.durations import DAY
from pagequilt.records.accounts import Credential, User
from pagequilt.store import Key, Store
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser
from pagequilt_composer.http.bodies import Body, Name
from pagequilt_composer.http.credentials import issue, revoke
from pagequilt_composer.http.locks import lock
from pagequilt_composer.http.paging import DEFAULT_LIMIT, After, Limit, Listing, find_part
from pagequilt_composer.http.problems import not_found

router = APIRouter(prefix="/v1/tokens", tags=["Account"])

MAX_TOKENS = 100


class TokenEdit(Body):
    name: Name = Field(description="A reminder of what uses it.")


class TokenDraft(TokenEdit):
    days: float | None = Field(default=None, gt=0, le=3650, description="Null: it never expires.")


class TokenView(BaseModel, from_attributes=True):
    id: str
    name: str
    created_at: datetime
    used_at: datetime | None = Field(description="To the hour.")
    expires_at: datetime | None


class NewToken(TokenView):
    token: str = Field(description="Shown only now.")


@router.post("", status_code=201)
async def create_token(
    request: Request, runtime: CurrentRuntime, user: CurrentUser, draft: TokenDraft
) -> NewToken:
    store, seconds = runtime.store, draft.days * DAY if draft.days else None
    async with lock(request, user.id):
        if await store.count(Credential, _tokens_of(user)) >= MAX_TOKENS:
            raise HTTPException(403, f"You may have at most {MAX_TOKENS} tokens. Revoke one first.")
        secret, token = await issue(
            store, runtime.clock(), user.id, "token", seconds=seconds, name=draft.name
        )
    return NewToken(**dict(TokenView.model_validate(token)), token=secret)


@router.get("")
async def list_tokens(
    runtime: CurrentRuntime, user: CurrentUser, after: After = None, limit: Limit = DEFAULT_LIMIT
) -> Listing[TokenView]:
    tokens, next = await find_part(runtime.store, Credential, _tokens_of(user), after, limit)
    return Listing(items=[TokenView.model_validate(token) for token in tokens], next=next)


@router.patch("/{token_id}")
async def rename_token(
    runtime: CurrentRuntime, user: CurrentUser, token_id: str, edit: TokenEdit
) -> TokenView:
    token = await _owned_token(runtime.store, user, token_id)
    return TokenView.model_validate(await runtime.store.put(token.but(name=edit.name)))


@router.delete("/{token_id}", status_code=204)
async def revoke_token(runtime: CurrentRuntime, user: CurrentUser, token_id: str) -> None:
    token = await _owned_token(runtime.store, user, token_id)
    await revoke(runtime, token.id)


def _tokens_of(user: User) -> dict[str, Key]:
    return {"owner_id": user.id, "kind": "token"}


async def _owned_token(store: Store, user: User, token_id: str) -> Credential:
    token = await store.get(Credential, token_id)
    if token is None or (token.owner_id, token.kind) != (user.id, "token"):
        raise not_found("token")
    return token
