"""Folding new samples into a new generation. The newest generation's number is the cursor."""

import msgspec

from pagequilt.messages.sources import SamplesStored
from pagequilt.records.lessons import Lessons, load_lessons
from pagequilt.records.signatures import Generation, generation_id
from pagequilt.records.sources import Pin
from pagequilt.service.runtime import Runtime
from pagequilt.store import unsynced


async def on_samples_stored(runtime: Runtime, message: SamplesStored) -> None:
    store = runtime.store
    due = {}
    for component_id in await store.revisions(Pin, message.component_ids):
        if (lessons := await load_lessons(store, component_id)).samples:
            due[component_id] = lessons
    if due:
        signatures = await runtime.workers.run(_train, list(due.values()))
        generations = [
            Generation(
                id=generation_id(component_id, lessons.number),
                component_id=component_id,
                number=lessons.number,
                signature=signature,
            )
            for (component_id, lessons), signature in zip(due.items(), signatures, strict=True)
        ]
        # A generation depends on its samples alone. So a replica that got there first is right,
        # and one that a power cut undoes is made again.
        with unsynced():
            await store.put_many(generations)


def _train(due: list[Lessons]) -> list[str]:
    return [msgspec.json.encode(lessons.signature()).decode() for lessons in due]
