"""Retention, on what the running product has stored."""

import time
from dataclasses import replace

import pytest

from pagequilt.blobs.clips import clip_key
from pagequilt.durations import DAY
from pagequilt.records.periodic_jobs import PeriodicJob
from pagequilt.records.signatures import Generation, generation_id
from pagequilt.records.sites import Pace, RobotsFile
from pagequilt.records.sources import Pin, Source
from pagequilt.records.targets import Snapshot, Target, snapshot_id
from pagequilt.records.tracks import ComponentState, LoggedEvent, PageIndex, StoredSample, Track
from pagequilt.service.retention import periodically
from pagequilt_fetcher import retention as fetcher
from pagequilt_segmenter import retention as segmenter
from pagequilt_trainer import retention as trainer
from tests.support.site import document
from tests.support.waiting import eventually


def front_page(forecast):
    weather = f"<div id=weather><h2>Weather</h2><p>{forecast} over the hills</p></div>"
    news = "".join(f"<li><a href=/{n}>A long story, number {n}</a></li>" for n in range(8))
    return document(f"<section><h2>News</h2><ul>{news}</ul></section>{weather if forecast else ''}")


async def trim(runtime, days_on):
    later = replace(runtime, clock=lambda: time.time() + days_on * DAY)
    for work in (fetcher.trim, segmenter.trim_history, trainer.trim):
        await work(later)


async def keys(store, prefix):
    return {blob.key for blob in await store.list_blobs(prefix, limit=1000)}


async def followed_through(quilt, site, forecasts):
    site.publish(front_page("Snow"))
    source = await quilt.add_source(site.url)
    component = await quilt.pin(source, "#weather")
    for forecast in forecasts:
        site.publish(front_page(forecast))
        await quilt.refresh(source)
    return source, component


@pytest.mark.settings(keep_snapshots=2, keep_events=3)
async def test_stored_data_levels_off_and_the_kept_history_stays_whole(quilt, site):
    store = quilt.runtime.store
    source, component = await followed_through(quilt, site, [f"Wind {n}" for n in range(8)])
    before = await keys(store, "snapshot/")

    await trim(quilt.runtime, days_on=0)
    assert await keys(store, "snapshot/") == before  # nothing recent is touched
    await trim(quilt.runtime, days_on=1)

    events = await quilt.events(source)
    assert [event["data"]["seq"] for event in events] == [6, 7, 8]
    assert (len(await keys(store, "snapshot/")), await store.count(Snapshot)) == (2, 1)
    state = (await store.get(Track, source)).components[component]
    named = {e["data"][field] for e in events for field in ("clip", "previous_clip")}
    index = await store.get(PageIndex, source)
    assert await keys(store, "clip/") == {
        *(clip_key(component, clip) for clip in (*named, state.first_clip)),
        *(clip_key(entry.id, entry.clip) for entry in index.entries),
    }
    assert await keys(store, "index/") == {index.blob}


@pytest.mark.settings(keep_snapshots=1)
async def test_a_block_lost_for_years_keeps_its_last_clip_and_is_found_again(quilt, site):
    source, component = await followed_through(quilt, site, ["Rain", "Hail", "Fog", None])

    await trim(quilt.runtime, days_on=999)

    assert await quilt.events(source) == []
    lost = await quilt.component(component)
    assert lost["state"] == "missing" and "Fog" in lost["text"]
    site.publish(front_page("Sun"))
    await quilt.refresh(source)
    (event,) = await quilt.events(source)
    assert (event["type"], event["data"]["seq"]) == ("component.recovered", 5)


@pytest.mark.settings(keep_events=1)
async def test_an_event_stays_while_a_subscriber_is_owed_it(quilt, site, other_site):
    source, _ = await followed_through(quilt, site, ["Rain"])
    hook = other_site.publish("", "/hook", status=500)
    subscription = await quilt.post("/v1/subscriptions", {"url": hook, "source_id": source})
    for forecast in ("Hail", "Fog"):
        site.publish(front_page(forecast))
        await quilt.refresh(source)
    await eventually(lambda: other_site.requests)

    async def left_after(days):
        await trim(quilt.runtime, days)
        return [event["data"]["seq"] for event in await quilt.events(source)]

    assert await left_after(999) == [2, 3]
    await quilt.call("PATCH", f"/v1/subscriptions/{subscription['id']}", {"paused": True})
    assert await left_after(1) == [2, 3]
    assert await left_after(999) == []


async def test_nothing_is_left_of_a_source_whose_deletion_nobody_heard_of(quilt, site):
    runtime, store = quilt.runtime, quilt.runtime.store
    source, component = await followed_through(quilt, site, ["Rain"])
    await eventually(lambda: store.count(Generation))
    target_id = (await store.get(Source, source)).target_id
    await store.delete(Source, source)
    await store.delete(Pin, component)
    await store.delete(Track, source)
    await store.update(Target, target_id, lambda target: target.but(latest=None))

    async def is_all_gone():
        await trim(runtime, days_on=40)
        kinds = (Snapshot, LoggedEvent, PageIndex, StoredSample, Generation, RobotsFile, Pace)
        left = [await keys(store, prefix) for prefix in ("clip/", "index/", "snapshot/")]
        return not any([*left, *[await store.count(kind) for kind in kinds]])

    await eventually(is_all_gone)


def state_at(snapshot):
    unknown = dict.fromkeys(("selector", "clip", "seen_at", "changed_at"))
    return ComponentState(
        state="current", title="", confidence=1, reason="", pick=1, snapshot=snapshot, **unknown
    )


@pytest.mark.settings(keep_snapshots=1)
@pytest.mark.parametrize(
    ("cursor", "states", "picked_on", "first_kept"),
    [
        pytest.param(9, {"s-c": state_at(9)}, 2, 9, id="all is read"),
        pytest.param(4, {"s-c": state_at(4)}, 2, 4, id="the segmenter is behind"),
        pytest.param(9, {"s-c": state_at(5)}, 2, 6, id="a late pin is catching up"),
        pytest.param(9, {}, 3, 3, id="a pin waits"),
        pytest.param(None, {}, None, 1, id="nothing is read yet"),
    ],
)
async def test_a_snapshot_that_is_still_awaited_stays(
    runtime, cursor, states, picked_on, first_kept
):
    store = runtime.store
    alike = {"target_id": "s-1", "fetched_at": 0, "size": 0, "check": 1}
    alike |= dict.fromkeys(("url", "content_type", "digest"), "")
    snapshots = [
        Snapshot(id=snapshot_id("s-1", n), number=n, blob=f"snapshot/s-1/{n}", **alike)
        for n in range(1, 10)
    ]
    await store.put_blobs({each.blob: b"" for each in snapshots} | {"snapshot/s-1/stray": b""})
    await store.put_many(snapshots[:-1])
    await store.put(Target(id="s-1", snapshots=9, latest=snapshots[-1]))
    await store.put(Source(id="s", owner_id="o", url="", created_at=0, target_id="s-1"))
    await store.put(
        Pin(id="s-c", source_id="s", owner_id="o", created_at=0, selector="p", snapshot=picked_on)
    )
    if cursor:
        await store.put(Track(id="s", cursor=cursor, components=states))

    await trim(runtime, days_on=1)

    assert await keys(store, "snapshot/") == {each.blob for each in snapshots[first_kept - 1 :]}


async def test_samples_go_only_once_two_generations_have_learnt_them(runtime):
    store = runtime.store
    await store.put(Pin(id="s-c", source_id="s", owner_id="o", created_at=0, selector="p"))
    await store.put_many(
        [
            StoredSample(id=f"s-c-{n}", component_id="s-c", number=n, restarts=False, sample="")
            for n in range(1, 13)
        ]
    )

    async def left_after_learning(*numbers):
        await store.put_many(
            [
                Generation(id=generation_id("s-c", n), component_id="s-c", number=n, signature="")
                for n in numbers
            ]
        )
        await trim(runtime, days_on=999)
        kinds = (Generation, StoredSample)
        return [sorted(each.number for each in await store.find(kind)) for kind in kinds]

    assert await left_after_learning(3) == [[3], list(range(1, 13))]
    assert await left_after_learning(9, 10) == [[9, 10], [9, 10, 11, 12]]


@pytest.mark.settings(retention_seconds=0.01)
async def test_one_replica_does_each_pass(runtime):
    now, passes = [0.0], []
    runtime = replace(runtime, clock=lambda: now[0])

    async def work(_):
        passes.append(now[0])

    async with periodically(runtime, "x", work), periodically(runtime, "x", work):
        await eventually(lambda: runtime.store.get(PeriodicJob, "x"))
        for now[0] in (1.0, 2.0, 3.0):
            await eventually(lambda: now[0] in passes)

    assert passes == [1.0, 2.0, 3.0]
