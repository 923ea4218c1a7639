"""What the picker says of an element before it is pinned."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

from pagequilt_composer.clips.descriptions import PartChoice, Wordings, part_choice, wordings_of
from pagequilt_composer.clips.picking import QuerySelector, SnapshotNumber, load_read_snapshot
from pagequilt_composer.http.access import runtime_of
from pagequilt_composer.http.owned import OwnedSource

router = APIRouter(prefix="/v1/sources/{source_id}/snapshot")


@router.get("/description")
async def describe_element(
    request: Request, source: OwnedSource, selector: QuerySelector, snapshot: SnapshotNumber = None
) -> Wordings:
    """What pinning this element would follow, in words, as a thing and as a place."""
    runtime = runtime_of(request)
    _, page = await load_read_snapshot(runtime, source, snapshot)
    return await runtime.workers.run(wordings_of, page, selector)


@router.get("/part")
async def describe_part(
    request: Request,
    source: OwnedSource,
    selector: QuerySelector,
    part: Annotated[QuerySelector, Query(description="As for `ignore`.")],
    snapshot: SnapshotNumber = None,
) -> PartChoice:
    """The elements that would be ignored in the block that `selector` names."""
    runtime = runtime_of(request)
    _, page = await load_read_snapshot(runtime, source, snapshot)
    return await runtime.workers.run(part_choice, page, selector, part)
