"""/v1/sources"""

from fastapi import APIRouter, HTTPException, Request, Response

from pagequilt.engine.html.step_selectors import check_step_selectors
from pagequilt.records.site_sessions import account_holder
from pagequilt.service.runtime import Runtime
from pagequilt_composer.http.access import CurrentRuntime, CurrentUser, runtime_of
from pagequilt_composer.http.locks import lock, quota_lock
from pagequilt_composer.http.owned import OwnedSource, owned_source
from pagequilt_composer.proxies import require_proxy
from pagequilt_composer.sources import lifecycle
from pagequilt_composer.sources.drafts import SourceDraft, SourceEdit
from pagequilt_composer.sources.status import load_status
from pagequilt_composer.sources.step_drafts import StepDraft
from pagequilt_composer.sources.views import SourceView, view_of_source

router = APIRouter(prefix="/v1/sources", tags=["Sources"])


# Clients call these two for every check, and a declared dependency is a fifth of their cost.
@router.get("/{source_id}")
async def get_source(request: Request, source_id: str) -> SourceView:
    source, runtime = await owned_source(request, source_id), runtime_of(request)
    return await view_of_source(runtime, await load_status(runtime.store, source))


@router.post("/{source_id}/refresh", status_code=202, response_class=Response)
async def refresh_source(request: Request, source_id: str) -> None:
    """Check the source now, within the site's pace. Its `checks` rises when that is done."""
    source = lifecycle.unpaused(await owned_source(request, source_id))
    await lifecycle.request_check(runtime_of(request), source)


@router.post("", status_code=201)
async def create_source(
    request: Request, runtime: CurrentRuntime, user: CurrentUser, draft: SourceDraft
) -> SourceView:
    """Follow a URL. Its first check starts at once."""
    await _check_selectors(runtime, draft.steps)
    await require_proxy(runtime.store, draft.proxy_id)
    async with quota_lock(request, user):
        source = await lifecycle.create_source(runtime, user, draft)
    return await view_of_source(runtime, await load_status(runtime.store, source))


@router.patch("/{source_id}")
async def edit_source(runtime: CurrentRuntime, source: OwnedSource, edit: SourceEdit) -> SourceView:
    """Components follow the source to a new URL; its secrets stay with their site."""
    await _check_selectors(runtime, edit.steps)
    changes = edit.given("min_interval", "max_interval", "sign_in", "proxy_id")
    if edit.proxy_id != source.proxy_id:
        await require_proxy(runtime.store, edit.proxy_id)
    source = await lifecycle.edit_source(runtime, source.id, changes)
    return await view_of_source(runtime, await load_status(runtime.store, source))


@router.post("/{source_id}/sign-in/retry", status_code=202, response_class=Response)
async def retry_sign_in(runtime: CurrentRuntime, source: OwnedSource) -> None:
    """Let a refused password be sent once more, and check the source. A refresh never does that."""
    if source.sign_in is None:
        raise HTTPException(409, "The source has no sign-in. Give it one in its settings.")
    if source.paused:
        raise HTTPException(409, "The source is paused. Resume it first.")
    holder = await account_holder(runtime.store, source)
    await lifecycle.edit_source(runtime, holder.id, {"sign_in_asks": holder.sign_in_asks + 1})
    if holder is not source:
        await lifecycle.request_check(runtime, source)


@router.delete("/{source_id}", status_code=204)
async def delete_source(request: Request, runtime: CurrentRuntime, source: OwnedSource) -> None:
    """Its components, their history and their tiles go with it."""
    async with lock(request, source.id):
        await lifecycle.delete_source(runtime, source)


async def _check_selectors(runtime: Runtime, steps: list[StepDraft] | None) -> None:
    if steps:
        await runtime.workers.run(check_step_selectors, [step.selector for step in steps])
