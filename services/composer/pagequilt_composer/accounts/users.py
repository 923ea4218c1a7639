"""Users and their names, which stay unique without a transaction."""

import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from fastapi import HTTPException

from pagequilt.records.accounts import NameClaim, User
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError, Store
from pagequilt_composer.http.problems import not_found

CLAIM_SECONDS = 60.0  # a claim that no user has taken up by then was left by a crash


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


async def user_named(store: Store, name: str) -> User | None:
    claim = await store.get(NameClaim, folded(name))
    user = await store.get(User, claim.user_id) if claim else None
    return user if user and not user.leaving and folded(user.name) == folded(name) else None


async def claim_name(runtime: Runtime, name: str, user_id: str) -> None:
    store, now = runtime.store, runtime.clock()
    claim = await store.get(NameClaim, folded(name))
    if claim and claim.user_id != user_id:
        is_recent = now - claim.claimed_at < CLAIM_SECONDS
        if is_recent or await user_named(store, name):
            raise HTTPException(409, f"The name {name!r} is taken.")
    revision = claim.revision if claim else 0
    await store.put(NameClaim(id=folded(name), revision=revision, user_id=user_id, claimed_at=now))


async def release_name(store: Store, user: User) -> None:
    claim = await store.get(NameClaim, folded(user.name))
    if claim and claim.user_id == user.id:
        with suppress(ConflictError):
            await store.delete(NameClaim, claim.id, expect=claim.revision)


async def edit_user(runtime: Runtime, user: User, changes: Mapping[str, Any]) -> User:
    if "name" in changes:
        await claim_name(runtime, changes["name"], user.id)
    edited = await runtime.store.update(User, user.id, lambda user: user.but(**changes))
    if edited is None:
        raise not_found("user")
    if folded(edited.name) != folded(user.name):
        await release_name(runtime.store, user)
    return edited
