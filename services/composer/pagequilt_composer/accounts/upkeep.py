"""Removing deleted users' belongings, and credentials and sources that have expired."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pagequilt.background import every
from pagequilt.crawls import control as crawls
from pagequilt.records.accounts import Attempts, Credential, User
from pagequilt.records.inbox import ReadMarks
from pagequilt.records.pages import PersonalPage
from pagequilt.records.revocations import note_revoked
from pagequilt.records.sources import Source
from pagequilt.service.runtime import Runtime
from pagequilt_composer import delivery
from pagequilt_composer.accounts.users import release_name
from pagequilt_composer.edits.pages import delete_page
from pagequilt_composer.groups import removing as groups
from pagequilt_composer.http.credentials import revoke_all
from pagequilt_composer.imports import saving as imports
from pagequilt_composer.sources.lifecycle import delete_source

SWEEP_SECONDS = 60.0


async def remove_user(runtime: Runtime, user: User) -> None:
    """Safe to repeat. The user is marked as leaving, and so is already shut out."""
    store = runtime.store
    await note_revoked(runtime.revocations, user.id)
    await revoke_all(runtime, user.id, "session", "token", "link")
    await delivery.forget_user(runtime, user.id)
    await crawls.forget_user(runtime, user.id)
    await groups.forget_user(runtime, user.id)
    await imports.forget_user(runtime, user.id)
    async for page in store.scan(PersonalPage, {"owner_id": user.id}):
        await delete_page(runtime, page)
    async for source in store.scan(Source, {"owner_id": user.id}):
        await delete_source(runtime, source)
    await store.delete(ReadMarks, user.id)
    await release_name(store, user)
    await store.delete(User, user.id)


async def sweep(runtime: Runtime) -> None:
    store = runtime.store
    async for user in store.scan(User, {"leaving": True}):
        await remove_user(runtime, user)
    async for source in store.scan(Source, order="expires_at", below=runtime.clock()):
        await delete_source(runtime, source)
    for kind in (Credential, Attempts):
        await store.delete_where(kind, {}, "expires_at", below=runtime.clock())


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[None]:
    async with every(SWEEP_SECONDS, lambda: sweep(runtime)):
        yield
