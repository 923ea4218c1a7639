"""Gathering from the store what a worker needs to read a snapshot, and having it read."""

import logging
from collections.abc import Mapping

from pagequilt.blobs.clip_packs import follow_pointers
from pagequilt.blobs.clips import clip_key
from pagequilt.blobs.snapshots import PackedPage, keys_of
from pagequilt.errors import InputError
from pagequilt.monitoring.metrics import MATCH_CONFIDENCE
from pagequilt.records.lessons import Lessons, load_lessons
from pagequilt.records.signatures import Generation, generation_id
from pagequilt.records.sources import Pin
from pagequilt.records.targets import UNREADABLE, Problem, Snapshot
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt.workers.pool import JobFailedError
from pagequilt_segmenter.follower import Follower
from pagequilt_segmenter.reading import Lost, Reading, Task, read_snapshot

log = logging.getLogger(__name__)

NOT_STORED = Problem(code=UNREADABLE, message="The snapshot is no longer stored.")


async def read_in_worker(
    runtime: Runtime, follower: Follower, snapshot: Snapshot
) -> Reading | Problem:
    store, pins = runtime.store, follower.pins_due(snapshot.number)
    if snapshot.gone:
        lost = dict.fromkeys([pin.id for pin in pins], Lost(0.0, snapshot.gone.message))
        return Reading(follower.track.title, snapshot.gone, dict(lost))
    clips = [clip_key(pin.id, clip) for pin in pins if (clip := follower.state_of(pin).clip)]
    blobs = await follow_pointers(store, await store.get_blobs([*keys_of(snapshot), *clips]))
    page = PackedPage.of(snapshot, blobs)
    if page is None:
        return NOT_STORED
    lessons = await _lessons_for(store, follower, pins)
    tasks = [_task(follower, pin, lessons[pin.id], blobs, snapshot) for pin in pins]
    try:
        reading = await runtime.workers.run(read_snapshot, page, tasks, follower.source.url)
    except InputError as error:
        return Problem(code=UNREADABLE, message=str(error))
    except JobFailedError:
        # Trying again at once would fail alike, and hold up every later snapshot.
        log.exception("snapshot %s could not be read", snapshot.id)
        return Problem(code=UNREADABLE, message="The page could not be read; see the log.")
    for outcome in reading.outcomes.values():
        MATCH_CONFIDENCE.observe(outcome.confidence)
    return reading


async def _lessons_for(store: Store, follower: Follower, pins: list[Pin]) -> dict[str, Lessons]:
    # The trainer has nearly always caught up, and then one read gets every signature.
    wanted = {pin.id: generation_id(pin.id, follower.state_of(pin).sample) for pin in pins}
    generations = await store.get_many(Generation, list(wanted.values())) if pins else {}
    lessons = {
        each.component_id: Lessons(each.number, each.signature) for each in generations.values()
    }
    return {id: lessons.get(id) or await load_lessons(store, id) for id in wanted}


def _task(
    follower: Follower, pin: Pin, lessons: Lessons, blobs: Mapping[str, bytes], snapshot: Snapshot
) -> Task:
    state = follower.state_of(pin)
    is_on_show = state.state == "current" and not state.is_catching_up
    return Task(
        component_id=pin.id,
        picked=pin.selector if follower.goes_by_selector(pin) else None,
        is_new_pick=follower.is_new_pick(pin),
        confirms=pin.confirms,
        lessons=lessons,
        last_clip=state.clip,
        last_packed=blobs.get(clip_key(pin.id, state.clip or "")),
        last_title=state.title,
        last_origin=state.origin if is_on_show else "",
        imported=pin.signature,
        follows=pin.follows or (state.follows if pin.confirms else None),
        ignore=pin.ignore,
        counts_pictures=pin.counts_pictures_since is not None,
        fetches=(state.seen_at, snapshot.fetched_at) if state.seen_at else None,
    )
