"""Refusing a request body that is too large, before it is all in memory.

Starlette's own limit answers in plain text, and cannot be raised for those who are signed in.
"""

from fastapi import HTTPException, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pagequilt.records.accounts import User
from pagequilt.settings import Settings
from pagequilt_composer.http.access import current_user, runtime_of
from pagequilt_composer.http.quotas import quota_of

MEGABYTE = 1024 * 1024
MAX_BYTES = MEGABYTE
IMPORT_BYTES = 64 * MEGABYTE  # for the default quotas
MAX_IMPORT_BYTES = 1024 * MEGABYTE
_USUAL_COMPONENTS = 1000
_BACKUP_BYTES = 512 * MEGABYTE  # with screenshots; it is not held in memory
_BACKUP_PATH = "/v1/import/changedetection"
_IMPORT_PATHS = {
    _BACKUP_PATH,
    *(f"/v1/import{tool}" for tool in ("", "/urls", "/opml", "/urlwatch")),
}


def most_import_bytes(user: User, settings: Settings) -> int:
    """In proportion to what the user may keep, so that their own export is never refused."""
    quota = quota_of(user, "components", settings.max_components)
    if quota is None:
        return MAX_IMPORT_BYTES
    return min(max(IMPORT_BYTES, IMPORT_BYTES * quota // _USUAL_COMPONENTS), MAX_IMPORT_BYTES)


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size, limit = 0, MAX_BYTES

        async def receive_within_limit() -> Message:
            nonlocal size, limit
            message = await receive()
            size += len(message.get("body", b""))
            if size > limit == MAX_BYTES and scope["path"] in _IMPORT_PATHS:
                request = Request(scope)
                limit = most_import_bytes(await current_user(request), runtime_of(request).settings)
                if scope["path"] == _BACKUP_PATH:
                    limit = max(limit, _BACKUP_BYTES)
            if size > limit:
                raise HTTPException(413, f"The body is larger than {limit // MEGABYTE} MB.")
            return message

        await self._app(scope, receive_within_limit, send)
