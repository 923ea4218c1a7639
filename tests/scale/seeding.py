"""A store with many sources, made by copying all that the product stored for one."""

import json
import time
from collections import defaultdict
from dataclasses import dataclass

from pagequilt.ids import new_id
from pagequilt.records.kinds import record_kinds
from pagequilt.records.lessons import load_lessons
from pagequilt.records.sources import Source, target_id_for
from pagequilt.records.targets import Target
from pagequilt.store.port import BLOBS
from tests.scale.newsstand import PINNED
from tests.support.quilt import quilt_in_process
from tests.support.waiting import eventually

DAY = 86_400
EDITIONS = 6  # enough for a source to hold all the snapshots that retention keeps
_BATCH = 5  # sources, few enough for a slow MongoDB to take in time


@dataclass
class Original:
    source: Source
    own: list  # what is stored for it
    common: list  # and the rest: the administrator, the subscription and so on


async def follow(quilt, url, **fields):
    source_id = await quilt.add_source(url, **fields)
    return source_id, [await quilt.pin(source_id, selector) for selector in PINNED]


async def make_original(environment, stand):
    """Follow one page through some editions, with a webhook for every event."""
    async with quilt_in_process(environment) as quilt:
        store = quilt.runtime.store
        hook = await quilt.post("/v1/subscriptions", {"url": stand.webhook_url})
        source_id, components = await follow(quilt, stand.url(0), min_interval=DAY)
        for stand.edition in range(1, EDITIONS):
            await quilt.refresh(source_id)

        async def is_settled():
            untrained = [id for id in components if (await load_lessons(store, id)).samples]
            waiting = (await quilt.get(f"/v1/subscriptions/{hook['id']}"))["waiting"]
            return stand.webhooks == EDITIONS - 1 and not (untrained or waiting)

        await eventually(is_settled, "training and deliveries")
        source = await store.get(Source, source_id)
        entries = [entry async for entry in store.export()]
    own = [entry for entry in entries if source.id in entry.id]
    return Original(source, own, [entry for entry in entries if entry not in own])


async def seed(store, original, stand, count):
    """Returns the sources. None of them is due for a day."""
    await _put(store, [(each.collection, each.id, each.content) for each in original.common])
    sources = []
    for start in range(0, count, _BATCH):
        entries = []
        for number in range(start, min(start + _BATCH, count)):
            source = original.source.but(id=new_id(), url=stand.url(number))
            sources.append(
                source := source.but(target_id=target_id_for(source.id, source.attachment))
            )
            entries += _copies(original, source, due=time.time() + DAY + number)
        await _put(store, entries)
    return sources


def _copies(original, source, due):
    def renamed(text):
        for field in ("id", "url"):
            text = text.replace(getattr(original.source, field), getattr(source, field))
        return text

    for entry in original.own:
        content = entry.content if entry.collection == BLOBS else renamed(entry.content.decode())
        if entry.collection == Target.collection:
            content = json.dumps(json.loads(content) | {"due": due})
        yield entry.collection, renamed(entry.id), content


async def _put(store, entries):
    collections = defaultdict(dict)
    for collection, id, content in entries:
        collections[collection][id] = content
    await store.put_blobs(collections.pop(BLOBS, {}))
    for name, contents in collections.items():
        if kind := record_kinds().get(name):
            await store.put_many([kind.model_validate_json(each) for each in contents.values()])
