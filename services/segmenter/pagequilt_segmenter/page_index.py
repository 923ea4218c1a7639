"""Keeping a source's page index in step with its track, when the API asks for it."""

import logging

from pagequilt.blobs.snapshots import load_page, load_snapshot
from pagequilt.errors import InputError
from pagequilt.ids import new_id
from pagequilt.records.sources import Source
from pagequilt.records.targets import UNREADABLE, Target
from pagequilt.records.tracks import PageIndex, Track
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError
from pagequilt.workers.pool import JobFailedError
from pagequilt_segmenter.indexing import IndexOrder, build_index

log = logging.getLogger(__name__)


def index_blobs_of(source_id: str) -> str:
    return f"index/{source_id}/"


async def update_page_index(runtime: Runtime, source: Source) -> None:
    store = runtime.store
    track = await store.get(Track, source.id)
    target = await store.get(Target, source.target_id)
    last = await store.get(PageIndex, source.id)
    if not track or not target or track.attachment != source.attachment:
        return
    if track.cursor < source.first_snapshot:
        return
    if last and (last.attachment, last.snapshot) >= (track.attachment, track.cursor):
        return

    # If the snapshot cannot be indexed, the index says that it offers nothing there.
    index = PageIndex(
        id=source.id,
        revision=last.revision if last else 0,
        attachment=track.attachment,
        snapshot=track.cursor,
        entries=[entry.gone() for entry in last.entries] if last else [],
        blob=last.blob if last else "",
        has_tree=False,
    )
    snapshot = await load_snapshot(store, target, track.cursor)
    is_readable = not track.problem or track.problem.code != UNREADABLE
    if snapshot and is_readable and (page := await load_page(store, snapshot)):
        order = IndexOrder(
            source_id=source.id,
            fetched_at=snapshot.fetched_at,
            pinned={state.selector: id for id, state in track.components.items() if state.selector},
            entries=last.entries if last else [],
            blob=await store.get_blob(index.blob),
        )
        try:
            built = await runtime.workers.run(build_index, page, order)
        except (InputError, JobFailedError) as error:
            log.warning("source %s has no page index: %s", source.id, error)
        else:
            index = index.but(
                entries=built.entries, blob=index_blobs_of(source.id) + new_id(), has_tree=True
            )
            await store.put_blobs(built.clips | {index.blob: built.blob})

    replaced = last.blob if last else ""
    try:
        await store.put(index)
        unused = replaced
    except ConflictError:
        unused = index.blob
    if index.blob != replaced:
        await store.delete_blobs(unused)
