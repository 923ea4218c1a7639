"""Old versions are stored in packs, and each that is kept can be read whatever else goes."""

import time
from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest

from pagequilt.blobs import clip_packs
from pagequilt.blobs.clip_packs import PACK_PREFIX, follow_pointers, load_packed_clips
from pagequilt.blobs.compression import pack, unpack
from pagequilt.durations import DAY
from pagequilt.errors import UnavailableError
from pagequilt.records.tracks import IndexEntry, PageIndex, Track
from pagequilt.service.retention import blobs_under, delete_unneeded_blobs
from pagequilt.service.runtime import Runtime
from pagequilt.store.sqlite import open_sqlite
from pagequilt_segmenter.forgetting import forget_pins
from pagequilt_segmenter.packing import pack_history
from pagequilt_segmenter.retention import trim_history
from tests.support.site import document


class InPlace:
    async def run(self, job, *args):
        return job(*args)


@pytest.fixture
async def runtime(tmp_path):
    async with open_sqlite(tmp_path / "store") as store:
        yield Runtime(None, store, None, InPlace(), None)


async def trim_to(runtime, kept, in_use=()):
    blobs = await blobs_under(runtime.store, "clip/")
    packs = await pack_history(runtime, [each for each in blobs if each.key in kept], in_use)
    await delete_unneeded_blobs(runtime.store, blobs, packs | set(kept), time.time() + DAY)


def version(number):
    lines = (Random(line).randbytes(40).hex() for line in range(number, number + 30))
    return f"<version {number}>{''.join(lines)}".encode()


def key_of(number):
    return f"clip/s/s-{number % 2}/{number}"


@pytest.mark.parametrize("seed", range(3))
async def test_what_is_kept_stays_whole_and_nothing_else_stays(runtime, seed, monkeypatch):
    monkeypatch.setattr(clip_packs, "MOST_BYTES", 1 << 15)
    random, store, kept = Random(seed), runtime.store, {}
    for _ in range(12):
        new = {key_of(n): version(n) for n in random.sample(range(150), 25)}  # some come back
        await store.put_blobs({key: pack(content) for key, content in new.items()})
        kept = {key: content for key, content in (kept | new).items() if random.random() < 0.9}

        await trim_to(runtime, kept, in_use=random.sample(sorted(kept), 3))

        found = await load_packed_clips(store, [*map(key_of, range(150))])
        assert {key: unpack(packed) for key, packed in found.items()} == kept
        stored = await store.get_blobs([each.key for each in await blobs_under(store, "clip/")])
        whole = [unpack(each) for each in stored.values() if not clip_packs.pointer_in(each)]
        assert b"".join(whole).count(b"<version") == len(kept)
    assert any(PACK_PREFIX in key for key in stored)


@pytest.mark.parametrize("seed", range(3))
async def test_a_pass_that_dies_between_any_two_writes_loses_nothing(runtime, seed):
    """MongoDB stores the blobs of one call in order, but not all or none."""
    random, store = Random(seed), runtime.store
    kept = {key_of(number): version(number) for number in range(120)}
    await store.put_blobs({key: pack(content) for key, content in kept.items()})
    put_blobs = store.put_blobs

    async def dying(blobs):
        is_last = random.random() < 0.4
        await put_blobs(dict([*blobs.items()][: random.randrange(len(blobs)) if is_last else None]))
        if is_last:
            raise UnavailableError

    store.put_blobs = dying
    for _ in range(12):
        del kept[random.choice(sorted(kept))]
        with suppress(UnavailableError):
            await trim_to(runtime, kept)
        found = await load_packed_clips(store, list(kept))
        assert {key: unpack(packed) for key, packed in found.items()} == kept


async def test_unpinning_spares_an_offered_clip_that_has_been_packed(runtime):
    clips = {f"clip/s/s-1/{number}": pack(version(number)) for number in range(3)}
    await runtime.store.put_blobs(clip_packs.pack_together(clips))
    place = {"selector": "p", "parent_id": None, "node_id": "1", "seen_at": 0}
    entry = IndexEntry(id="s-1", clip="1", title="", kind="", preview="", **place)
    index = PageIndex(id="s", attachment=1, snapshot=1, entries=[entry], blob="", has_tree=False)
    await runtime.store.put(index)

    await forget_pins(replace(runtime, clock=lambda: time.time() + 1), Track(id="s"), ["s-1"])

    found = await load_packed_clips(runtime.store, list(clips))
    assert [*map(unpack, found.values())] == [version(1)]


async def test_a_reader_finds_a_clip_that_moves_to_another_pack_meanwhile(runtime):
    clips = {key_of(number): pack(version(number)) for number in range(0, 40, 2)}
    await runtime.store.put_blobs(clips)
    await trim_to(runtime, clips)
    stale = await runtime.store.get_blobs([key_of(0), key_of(2)])

    await trim_to(runtime, clips.keys() - {key_of(0)})

    found = await follow_pointers(runtime.store, stale)
    assert {key: unpack(packed) for key, packed in found.items()} == {key_of(2): version(2)}


@pytest.mark.settings(keep_events=15)
async def test_packed_versions_are_shown_and_compared_as_before(quilt, site):
    def show(number):
        site.publish(document(f"<div id=wind><h2>Wind</h2><p>Force {number} at sea</p></div>"))

    async def history():
        names = [event["data"]["clip"] for event in (await quilt.events(source))[-14:]]
        path = f"/v1/components/{component}/diff"
        return [await quilt.get(path, **{"from": name, "to": names[-1]}) for name in names]

    show(0)
    source = await quilt.add_source(site.url)
    component = await quilt.pin(source, "#wind")
    for number in range(1, 17):
        show(number)
        await quilt.refresh(source)
    before = await history()
    assert len({str(each) for each in before}) == 14

    await trim_history(replace(quilt.runtime, clock=lambda: time.time() + DAY))

    blobs = await blobs_under(quilt.runtime.store, "clip/")
    assert sum(PACK_PREFIX in each.key for each in blobs) == 1
    assert await history() == before
    show(5)
    await quilt.refresh(source)
    assert "Force 5" in await quilt.text_of(component)
