"""/v1/sources/{id}/steps: recording a step on a snapshot, and changing or removing one."""

from fastapi import APIRouter, HTTPException, Request
from pydantic import Field

from pagequilt.errors import InputError
from pagequilt.records.sources import Source
from pagequilt.records.steps import Step
from pagequilt.service.runtime import Runtime
from pagequilt_composer.clips.picking import load_read_snapshot
from pagequilt_composer.http.access import CurrentRuntime
from pagequilt_composer.http.bodies import Body
from pagequilt_composer.http.faults import FieldError
from pagequilt_composer.http.locks import lock
from pagequilt_composer.http.owned import OwnedSource, owned_source
from pagequilt_composer.http.problems import not_found
from pagequilt_composer.sources import lifecycle
from pagequilt_composer.sources.jobs import name_control
from pagequilt_composer.sources.status import load_status
from pagequilt_composer.sources.step_drafts import MAX_STEPS, MAX_TEXT, StepBasics, StepDraft
from pagequilt_composer.sources.views import SourceView, view_of_source

router = APIRouter(prefix="/v1/sources/{source_id}/steps", tags=["Sources"])


class RecordedStep(StepBasics):
    snapshot: int | None = Field(
        default=None, ge=1, lt=2**53, description="Where `selector` holds; by default the latest."
    )


class StepEdit(Body):
    optional: bool | None = None
    text: str | None = Field(default=None, min_length=1, max_length=MAX_TEXT)
    secret: bool | None = Field(default=None, description="To show a secret text, give it again.")


@router.post("", status_code=201)
async def add_step(
    request: Request, runtime: CurrentRuntime, source: OwnedSource, step: RecordedStep
) -> SourceView:
    """Add a last step, on the page as the steps so far leave it. The source is then checked."""
    async with lock(request, source.id):
        source = await owned_source(request, source.id)  # as it is now that the lock is ours
        if len(source.steps) >= MAX_STEPS:
            raise InputError(f"A source may have {MAX_STEPS} steps.")
        if source.paused:
            raise HTTPException(409, "The source is paused. Resume it first.")
        _, page = await load_read_snapshot(runtime, source, step.snapshot)
        label, signature = await runtime.workers.run(name_control, page, step.selector, step.do)
        new = StepDraft.of(step.as_step(label=label, signature=signature))
        return await _save(runtime, source, [*map(StepDraft.of, source.steps), new])


@router.patch("/{step_id}")
async def edit_step(
    request: Request, runtime: CurrentRuntime, source: OwnedSource, step_id: str, edit: StepEdit
) -> SourceView:
    async with lock(request, source.id):
        source = await _source_with(request, source.id, step_id)
        steps = [_edited(step, edit) if step.id == step_id else step for step in source.steps]
        return await _save(runtime, source, list(map(StepDraft.of, steps)))


@router.delete("/{step_id}", status_code=204)
async def remove_step(
    request: Request, runtime: CurrentRuntime, source: OwnedSource, step_id: str
) -> None:
    async with lock(request, source.id):
        source = await _source_with(request, source.id, step_id)
        await _save(runtime, source, [StepDraft.of(s) for s in source.steps if s.id != step_id])


def _edited(step: Step, edit: StepEdit) -> Step:
    if edit.text and step.do == "click":
        raise FieldError("text", "A click takes no text.")
    if edit.secret and step.do != "fill":
        raise FieldError("secret", "Only a step that fills can be secret.")
    if step.secret and edit.secret is False and not edit.text:
        raise FieldError("text", "A secret text is never shown. Enter it again.")
    return step.model_copy(update=edit.given())


async def _source_with(request: Request, source_id: str, step_id: str) -> Source:
    source = await owned_source(request, source_id)
    if all(step.id != step_id for step in source.steps):
        raise not_found("step")
    return source


async def _save(runtime: Runtime, source: Source, steps: list[StepDraft]) -> SourceView:
    saved = await lifecycle.edit_source(runtime, source.id, {"steps": steps})
    return await view_of_source(runtime, await load_status(runtime.store, saved))
