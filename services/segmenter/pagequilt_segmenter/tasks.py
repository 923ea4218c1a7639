"""Gathering from the store what a worker needs to read a snapshot for one source."""

from pagequilt.blobs.clips import clip_key
from pagequilt.records.lessons import Lessons, load_lessons
from pagequilt.records.signatures import Generation, generation_id
from pagequilt.store import Store
from pagequilt_segmenter.follower import Follower
from pagequilt_segmenter.reading import Task


async def tasks_for(store: Store, follower: Follower, number: int) -> list[Task]:
    pins = follower.pins_due(number)
    # The trainer has nearly always caught up, and then one read gets every signature.
    wanted = {pin.id: generation_id(pin.id, follower.state_of(pin).sample) for pin in pins}
    generations = await store.get_many(Generation, list(wanted.values())) if pins else {}
    tasks = []
    for pin in pins:
        picked = pin.selector if follower.goes_by_selector(pin) else None
        if generation := generations.get(wanted[pin.id]):
            lessons = Lessons(generation.number, generation.signature)
        else:
            lessons = await load_lessons(store, pin.id)
        state = follower.state_of(pin)
        clip = state.clip
        packed = await store.get_blob(clip_key(pin.id, clip)) if clip else None
        tasks.append(
            Task(
                component_id=pin.id,
                picked=picked,
                confirms=pin.confirms,
                lessons=lessons,
                last_clip=clip,
                last_packed=packed,
                last_title=state.title,
                last_origin=state.origin if state.state == "current" else "",
                imported=pin.signature,
            )
        )
    return tasks
