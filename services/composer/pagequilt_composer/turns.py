"""Making requests that check and then write take turns within one replica."""

import asyncio
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import cast
from weakref import WeakValueDictionary

from fastapi import Request

from pagequilt.records.accounts import User

Turns = WeakValueDictionary[str, asyncio.Lock]


def turn(request: Request, id: str) -> asyncio.Lock:
    """The lock that all requests about this user or source share. Take the user's first."""
    return cast(Turns, request.app.state.turns).setdefault(id, asyncio.Lock())


def quota_turn(request: Request, user: User) -> AbstractAsyncContextManager[None]:
    """Keeps a burst of requests from all passing the same check of a quota."""
    return nullcontext() if user.is_admin else turn(request, user.id)
