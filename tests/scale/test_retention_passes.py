"""A pass over signatures finds what to remove among many components, in few queries."""

import random

from pagequilt.records.signatures import Generation, generation_id
from pagequilt.records.sources import Pin
from pagequilt_trainer.retention import trim_lessons


async def test_only_components_with_something_to_remove_cost_queries(runtime, monkeypatch):
    store, dice = runtime.store, random.Random(0)
    counts = {f"s-{n:04}": dice.choice([1, 2] * 40 + [3, 12, 150]) for n in range(1000)}
    unpinned = set(dice.sample(sorted(counts), 10))
    pin = Pin(id="", source_id="s", owner_id="u", created_at=0, selector="p")
    await store.put_many([pin.but(id=id) for id in counts.keys() - unpinned])
    generations = [
        Generation(id=generation_id(id, number), component_id=id, number=number, signature="")
        for id, count in counts.items()
        for number in range(1, count + 1)
    ]
    await store.put_many(generations)

    await trim_lessons(store, Generation)
    assert {each.id async for each in store.scan(Generation)} == {
        each.id
        for each in generations
        if each.component_id not in unpinned and each.number >= counts[each.component_id] - 1
    }

    find, queries = store.find, []
    monkeypatch.setattr(store, "find", lambda *a, **k: queries.append(a) or find(*a, **k))
    await trim_lessons(store, Generation)
    assert len(queries) < len(counts) / 5
