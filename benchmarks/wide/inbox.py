"""One user with 1,000 sources and 100,000 events."""

import random
import time

from benchmarks.serving import Server, serve
from benchmarks.wide.screens import time_screen
from benchmarks.wide.stopwatch import Stopwatch
from pagequilt.engine.content import compare
from pagequilt.ids import new_id
from pagequilt.messages.events import EventData, new_event
from pagequilt.records.inbox import logged_event
from pagequilt.records.sources import Pin, Source, source_id_of
from pagequilt.records.targets import Target
from pagequilt.records.tracks import Track
from pagequilt.store import Record, Store
from tests.events.blocks import content, listing
from tests.events.subscribers import follow
from tests.support.quilt import quilt_in_process
from tests.support.site import Site, running_site

SOURCES = 1000
EVENTS = 100_000
RARE_WORD = "zeppelin"  # only in the oldest event
_DAY = 86_400


async def run(watch: Stopwatch) -> None:
    with running_site() as site:
        async with serve(lambda environment: _fill(environment, site)) as server:
            await _changes(watch, server)
            await _sources(watch, server)


async def _fill(environment: dict[str, str], site: Site) -> None:
    """The sources are copies of one that was really checked. None is due for a day."""
    async with quilt_in_process(environment) as quilt:
        store, followed = quilt.runtime.store, await follow(quilt, site, listing(0))
        source = await store.get(Source, followed.source)
        ids = {Source: source.id, Target: source.target_id, Track: source.id, Pin: followed.id}
        originals: list[Record] = [await store.get(kind, id) for kind, id in ids.items()]
        await quilt.call("DELETE", f"/v1/sources/{source.id}")
    async with quilt_in_process(environment, ["composer"]) as quilt:
        store, source_ids = quilt.runtime.store, [new_id() for _ in range(SOURCES)]
        changes = {
            Source: {"min_interval": _DAY, "unannounced": False},
            Target: {"due": time.time() + _DAY, "interval": _DAY},
        }
        for original in originals:
            kind, text = type(original), original.model_dump_json(exclude={"revision"})
            copies = (kind.model_validate_json(text.replace(source.id, id)) for id in source_ids)
            await store.put_many([copy.but(**changes.get(kind, {})) for copy in copies])
        await _log(store, [followed.id.replace(source.id, id) for id in source_ids], site.url)


async def _log(store: Store, component_ids: list[str], url: str) -> None:
    """Each event is of a list that gained one headline of eight words and lost another."""
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghilmnorstu", k=rng.randint(3, 9))) for _ in range(5000)]

    def data_with(word: str) -> EventData:
        titles = [" ".join(rng.choices(words, k=8)) for _ in range(11)]
        old, new = content(listing(*titles[1:])), content(listing(titles[0] + word, *titles[1:-1]))
        blank = {"seq": 0, "source_id": "", "snapshot": 1, "confidence": 1, "reason": ""}
        told = {"title": "Top stories", "text": new.text, "change": compare(old, new)}
        return EventData(url=url, clip=None, previous_clip=None, **blank, **told)

    samples, start = [data_with("") for _ in range(500)], time.time() - EVENTS
    for seq in range(1, EVENTS // SOURCES + 1):
        batch = []
        for number, id in enumerate(component_ids, (seq - 1) * SOURCES):
            data = rng.choice(samples) if number else data_with(f" {RARE_WORD}")
            data = data.model_copy(update={"seq": seq, "source_id": source_id_of(id)})
            event = new_event("component.updated", id, start + number, data)
            batch.append(logged_event(event, "admin", start + number))
        await store.put_many(batch)


async def _changes(watch: Stopwatch, server: Server) -> None:
    quilt, name, path = server.quilt, "100,000 changes", "/v1/changes?limit=40"
    newest = await quilt.get("/v1/changes", limit=1000)
    blocks = [each["subject"] for each in newest["items"][:20]]
    page = await quilt.post("/v1/pages", {"components": blocks})
    for work, query, holding in [
        ("the newest 40", "", "Story"),
        ("40 of one source", f"&source_id={source_id_of(blocks[0])}", "Story"),
        ("40 of one page", f"&page_id={page['id']}", "Story"),
        ("a kind that none has", "&type=component.missing", '"items":[]'),
        ("a word that only the oldest has", f"&q={RARE_WORD}", RARE_WORD),
    ]:
        await watch.request(server, f"{name}: {work}", path + query, holding)
    await watch.request(server, f"{name}: the unread count", "/v1/changes/unread", "1000")
    sign = "!!document.querySelector('.change')"
    await time_screen(watch, server, f"{name}: the inbox", "/#/changes", sign)
    async with watch.timing(server, f"{name}: one marked read", count=20):
        for each in newest["items"][:20]:
            await quilt.post("/v1/changes/read", {"ids": [each["id"]]})
    async with watch.timing(server, f"{name}: all marked read"):
        assert (await quilt.post("/v1/changes/read", {}))["unread"] == 0
    await watch.request(server, f"{name}: the unread, of none", f"{path}&unread=true", "[]")


async def _sources(watch: Stopwatch, server: Server) -> None:
    quilt, name, path = server.quilt, "1,000 sources", "/v1/sources?limit=50"
    await watch.request(server, f"{name}: the first 50", path, "ok")
    await watch.request(server, f"{name}: a search that finds none", f"{path}&q={RARE_WORD}", "[]")
    await watch.request(server, f"{name}: their counts", "/v1/sources/counts", f'"ok":{SOURCES}')
    sign = "!!document.querySelector('.rows')"
    await time_screen(watch, server, f"{name}: their screen", "/#/sources", sign)
    ids = [each["id"] for each in (await quilt.get("/v1/sources", limit=SOURCES))["items"]]
    async with watch.timing(server, f"{name}: all paused"):
        assert (await quilt.post("/v1/sources/bulk", {"ids": ids, "action": "pause"}))[
            "done"
        ] == ids
