"""Removing superseded signatures and samples, and those of components that are not pinned."""

from collections import Counter
from collections.abc import AsyncIterator
from typing import TypeVar

from pagequilt.messages.sources import ComponentsDropped
from pagequilt.records.signatures import Generation
from pagequilt.records.sources import Pin
from pagequilt.records.tracks import StoredSample
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store

LESSON_PASSES = 6  # trimming lessons costs 0.2 ms a pinned component even when nothing changed

Lesson = TypeVar("Lesson", Generation, StoredSample)


async def on_components_dropped(runtime: Runtime, dropped: ComponentsDropped) -> None:
    store = runtime.store
    pinned_again = await store.revisions(Pin, dropped.component_ids)
    for id in set(dropped.component_ids) - pinned_again.keys():
        await store.delete_where(Generation, {"component_id": id}, "number")
        await store.delete_where(StoredSample, {"component_id": id}, "number")


async def trim(runtime: Runtime) -> None:
    await trim_lessons(runtime.store, Generation)
    await trim_lessons(runtime.store, StoredSample)


async def trim_lessons(store: Store, kind: type[Lesson]) -> None:
    """Remove the generations or samples that newer generations have made needless.

    The last generation but one stays, with the samples after it, for a reader who has just
    loaded it and is about to load those.
    """
    async for component_id in _perhaps_untrimmed(store, kind):
        where = {"component_id": component_id}
        # Looked up before the pin, so that what a new pin brings is not taken for an orphan.
        last = await store.find(kind, where, order="number", descending=True, limit=1)
        if not await store.revisions(Pin, [component_id]):
            below = last[0].number + 1 if last else 0
        else:
            latest = await store.find(Generation, where, order="number", descending=True, limit=2)
            below = latest[1].number if len(latest) == 2 else 0
        await store.delete_where(kind, where, "number", below=below)


async def _perhaps_untrimmed(store: Store, kind: type[Lesson]) -> AsyncIterator[str]:
    """Most components are pinned and have only the two that stay, and cost no query each."""
    above = None
    while part := await store.find(kind, above=above):
        counts = Counter(lesson.component_id for lesson in part)
        pinned = await store.revisions(Pin, list(counts))
        last = part[-1].component_id  # may have more beyond this part
        for id, count in counts.items():
            if count > 2 or id not in pinned or id == last:
                yield id
        above = max(f"{last}-~", part[-1].id)
