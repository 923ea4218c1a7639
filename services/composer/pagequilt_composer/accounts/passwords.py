"""Hashing passwords, and limiting guesses at them across all replicas."""

import asyncio
import math
import unicodedata
from contextlib import suppress
from typing import Annotated

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from fastapi import HTTPException, Request
from pydantic import Field

from pagequilt.records.accounts import Attempts, User
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError
from pagequilt_composer.accounts.users import folded
from pagequilt_composer.http.access import runtime_of
from pagequilt_composer.http.credentials import digest_of
from pagequilt_composer.http.locks import lock

WINDOW_SECONDS = 900.0
# Wrong guesses allowed in a window. A name alone has the highest limit, so that one attacker cannot
# lock its user out.
MAX_FROM_ADDRESS = 50
MAX_FOR_NAME_FROM_ADDRESS = 5
MAX_FOR_NAME = 100

Password = Annotated[str, Field(max_length=1000, json_schema_extra={"format": "password"})]
NewPassword = Annotated[Password, Field(min_length=8)]

_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)  # OWASP's Argon2id


def _normal(password: str) -> str:
    """Keyboards differ in how they compose an accented letter."""
    return unicodedata.normalize("NFKC", password)


def _matches(password_hash: str, password: str) -> bool:
    if not password_hash:
        _HASHER.hash(password)  # as slow as a real check, so that timing reveals no names
        return False
    try:
        return _HASHER.verify(password_hash, _normal(password))
    except VerificationError:
        return False


async def hash_password(request: Request, password: str) -> str:
    async with lock(request, "hashing"):  # one at a time leaves memory and a core for the rest
        return await asyncio.to_thread(_HASHER.hash, _normal(password))


async def is_password_of(request: Request, user: User | None, name: str, password: str) -> bool:
    """Raises 429 after too many wrong guesses."""
    runtime = runtime_of(request)
    address = request.client.host if request.client else ""
    # Guesses at an earlier password say nothing of a new one, which must work at once.
    account = f"{folded(name)} {user.password_hash if user else ''}"
    pair = digest_of(f"pair {address} {account}")
    wider = {
        digest_of(f"address {address}"): MAX_FROM_ADDRESS,
        digest_of(f"name {account}"): MAX_FOR_NAME,
    }
    limits = {pair: MAX_FOR_NAME_FROM_ADDRESS} | wider
    # A refused guess costs no write, and counts against no other limit.
    for id, attempts in (await runtime.store.get_many(Attempts, list(limits))).items():
        _refuse_if_spent(attempts, limits[id], runtime.clock())
    # A guess counts before it is checked, so that a burst cannot outrun the count.
    for id, limit in limits.items():
        await _count(runtime, id, limit)
    async with lock(request, "hashing"):
        is_right = await asyncio.to_thread(_matches, user.password_hash if user else "", password)
    if is_right:
        await runtime.store.delete(Attempts, pair)
        for id in wider:
            await runtime.store.update(Attempts, id, lambda old: old.but(count=old.count - 1))
    return is_right


def _refuse_if_spent(attempts: Attempts, limit: int, now: float) -> None:
    if attempts.count >= limit and (seconds := math.ceil(attempts.expires_at - now)) > 0:
        raise HTTPException(
            429,
            f"Too many wrong passwords. Try again in {math.ceil(seconds / 60)} min, "
            "or ask an administrator for a sign-in link.",
            {"Retry-After": str(seconds)},
        )


async def _count(runtime: Runtime, id: str, limit: int) -> None:
    while True:
        now = runtime.clock()
        attempts = await runtime.store.get(Attempts, id) or Attempts(id=id, count=0, expires_at=now)
        _refuse_if_spent(attempts, limit, now)
        if attempts.expires_at <= now:
            attempts = attempts.but(count=0, expires_at=now + WINDOW_SECONDS)
        with suppress(ConflictError):
            await runtime.store.put(attempts.but(count=attempts.count + 1))
            return
