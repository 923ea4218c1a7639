"""Locks for requests that check and then write, within one replica."""

import asyncio
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import cast
from weakref import WeakValueDictionary

from fastapi import Request

from pagequilt.records.accounts import User

Locks = WeakValueDictionary[str, asyncio.Lock]


def lock(request: Request, id: str) -> asyncio.Lock:
    """The lock that all requests about this user or source share. Take the user's first."""
    return cast(Locks, request.app.state.locks).setdefault(id, asyncio.Lock())


def quota_lock(request: Request, user: User) -> AbstractAsyncContextManager[None]:
    """Keeps a burst of requests from all passing the same check of a quota."""
    return nullcontext() if user.is_admin else lock(request, user.id)
