"""Refusing a request body that is too large, before it is all in memory.

Starlette's own limit answers in plain text, and cannot be raised for those who are signed in.
"""

from fastapi import HTTPException, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pagequilt_composer.http.access import current_user

MEGABYTE = 1024 * 1024
MAX_BYTES = MEGABYTE
MAX_IMPORT_BYTES = 64 * MEGABYTE


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size, limit = 0, MAX_BYTES

        async def receive_within_limit() -> Message:
            nonlocal size, limit
            message = await receive()
            size += len(message.get("body", b""))
            if size > limit == MAX_BYTES and scope["path"] == "/v1/import":
                await current_user(Request(scope))
                limit = MAX_IMPORT_BYTES
            if size > limit:
                raise HTTPException(413, f"The body is larger than {limit // MEGABYTE} MB.")
            return message

        await self._app(scope, receive_within_limit, send)
