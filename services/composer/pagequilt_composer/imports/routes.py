"""/v1/import/{tool}, and the reports under /v1/imports."""

import asyncio
import tempfile
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from pydantic import Field

from pagequilt.errors import InputError
from pagequilt.records.imports import Import, ImportedWatch, Tool, WatchState
from pagequilt.service.runtime import Runtime
from pagequilt.workers.pool import TooCostlyError
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser
from pagequilt_composer.http.bodies import Body
from pagequilt_composer.http.locks import lock
from pagequilt_composer.http.owned import OwnedSource
from pagequilt_composer.http.paging import DEFAULT_LIMIT, After, Limit, Listing, find_part
from pagequilt_composer.http.problems import not_found
from pagequilt_composer.imports.applying import MOST_BLOCKS
from pagequilt_composer.imports.by_hand import give_blocks
from pagequilt_composer.imports.jobs import read_upload
from pagequilt_composer.imports.planning import plan_import
from pagequilt_composer.imports.quotas import refusal_of
from pagequilt_composer.imports.saving import delete_import, give_up_watches, save_plan
from pagequilt_composer.imports.views import (
    ImportAnswer,
    ImportView,
    WatchView,
    answer_for,
    view_of_import,
)
from pagequilt_composer.imports.waiting import open_watches_of
from pagequilt_composer.imports.watches import WatchFile
from pagequilt_composer.sources.status import load_status

router = APIRouter(prefix="/v1", tags=["Export and import"])

_BYTES = {"schema": {"type": "string", "format": "binary"}}
_FILE = {"required": True, "content": {"application/octet-stream": _BYTES}}


class PickedBlocks(Body):
    component_ids: list[str] = Field(min_length=1, max_length=MOST_BLOCKS)


async def owned_import(runtime: CurrentRuntime, user: CurrentUser, import_id: str) -> Import:
    record = await runtime.store.get(Import, import_id)
    if record is None or record.owner_id != user.id:
        raise not_found("import")
    return record


OwnedImport = Annotated[Import, Depends(owned_import)]


@router.post("/import/{tool}", openapi_extra={"requestBody": _FILE})
async def import_watches(
    request: Request,
    runtime: CurrentRuntime,
    user: CurrentUser,
    tool: Tool,
    preview: Annotated[bool, Query(description="Only say what would come.")] = False,
) -> ImportAnswer:
    """Take over another tool's watches. The body is the file as that tool saves it.

    The sources exist when this answers. Each one's blocks are picked when its page has been read.
    """
    async with lock(request, f"upload of {user.id}"):
        file = await _read(request, runtime, tool)
    async with lock(request, user.id):
        plan = await plan_import(runtime, user, tool, file)
        if not preview:
            if refusal := refusal_of(plan.needs):
                raise HTTPException(403, f"Nothing was imported. {refusal}")
            waiting = open_watches_of(request)
            waiting.expect(plan.rows)
            await save_plan(runtime, plan)
            waiting.expect(plan.rows)  # again, for a source whose earlier watches closed meanwhile
            waiting.wake(plan.joined)
    return await asyncio.to_thread(answer_for, plan, is_preview=preview)


async def _read(request: Request, runtime: Runtime, tool: Tool) -> WatchFile:
    """Through a file, since a backup with its screenshots can be far larger than its settings."""
    content_type = request.headers.get("content-type", "")
    if content_type.startswith("multipart/"):
        raise InputError("Send the file itself as the body, as with curl --data-binary @FILE.")
    with tempfile.NamedTemporaryFile(prefix="pagequilt-import-") as upload:
        async for chunk in request.stream():
            upload.write(chunk)
        upload.flush()
        try:
            return await runtime.workers.run(read_upload, tool, Path(upload.name), content_type)
        except TooCostlyError:
            raise InputError("The file takes too much time or memory to read. Split it.") from None


@router.get("/imports")
async def list_imports(
    runtime: CurrentRuntime, user: CurrentUser, after: After = None, limit: Limit = DEFAULT_LIMIT
) -> Listing[ImportView]:
    """Newest first."""
    store, owned = runtime.store, {"owner_id": user.id}
    found, next = await find_part(store, Import, owned, after, limit, descending=True)
    return Listing(items=[await view_of_import(store, each) for each in found], next=next)


@router.get("/imports/{import_id}")
async def get_import(runtime: CurrentRuntime, record: OwnedImport) -> ImportView:
    return await view_of_import(runtime.store, record)


@router.get("/imports/{import_id}/watches")
async def list_imported_watches(
    runtime: CurrentRuntime,
    record: OwnedImport,
    state: WatchState | None = None,
    after: After = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Listing[WatchView]:
    """What came of each watch, and what did not, in the file's order."""
    where = {"import_id": record.id} | ({"state": state} if state else {})
    rows, next = await find_part(runtime.store, ImportedWatch, where, after, limit)
    return Listing(items=[WatchView.of(row) for row in rows], next=next)


@router.delete("/imports/{import_id}", status_code=204)
async def delete_report(runtime: CurrentRuntime, record: OwnedImport) -> None:
    """What came stays. Picks that still wait for their page are given up."""
    await delete_import(runtime.store, record)


@router.get("/sources/{source_id}/waiting-watches")
async def list_waiting_watches(runtime: CurrentRuntime, source: OwnedSource) -> Listing[WatchView]:
    """The imported watches of this source that have no block yet."""
    rows = runtime.store.scan(ImportedWatch, {"source_id": source.id})
    return Listing(items=[WatchView.of(row) async for row in rows if row.is_open], next=None)


@router.post("/sources/{source_id}/waiting-watches/{watch_id}/blocks")
async def give_watch_blocks(
    request: Request,
    runtime: CurrentRuntime,
    user: CurrentUser,
    source: OwnedSource,
    watch_id: str,
    picked: PickedBlocks,
) -> WatchView:
    """Pinned blocks stand in for its filters, and get its title, parts, tiles and alerts."""
    async with lock(request, source.id):
        row = await runtime.store.get(ImportedWatch, watch_id)
        if row is None or row.source_id != source.id:
            raise not_found("watch")
        if not row.is_open:
            raise HTTPException(409, "That watch no longer waits for a block.")
        status = await load_status(runtime.store, source)
        return WatchView.of(await give_blocks(runtime, user, status, row, picked.component_ids))


@router.delete("/sources/{source_id}/waiting-watches", status_code=204)
async def give_up_waiting_watches(runtime: CurrentRuntime, source: OwnedSource) -> None:
    """Stop trying the imported filters that have yet to name anything on this source's page."""
    await give_up_watches(runtime.store, source.id)
