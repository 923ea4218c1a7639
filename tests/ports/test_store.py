"""The Store contract, on both adapters."""

import asyncio
import json
import random
import time
from functools import partial

import pytest
from pydantic import BaseModel, Field

from pagequilt.errors import PagequiltError
from pagequilt.store import BlobInfo, ConflictError, Record
from pagequilt.store.mongo import open_mongo
from pagequilt.store.port import BLOBS, Condition
from pagequilt.store.sqlite import open_sqlite
from pagequilt_launcher.upgrades.format import ensure_format
from pagequilt_launcher.upgrades.mark import StoredFormat
from tests.support.waiting import eventually


class Detail(BaseModel):
    words: tuple[str, ...] = ()


class Note(Record):
    collection = "notes"
    indexes = (("owner",), ("owner", "rank"), ("due",), ("done",))

    owner: str = "ann"
    rank: int = 0
    due: float | None = None
    done: bool = False
    body: str = ""
    details: dict[str, Detail] = Field(default_factory=dict)


@pytest.fixture(params=["sqlite", "mongo"])
def open_store(request, tmp_path):
    if request.param == "sqlite":
        return partial(open_sqlite, tmp_path / "store")
    return partial(open_mongo, request.getfixturevalue("mongo_url"))


@pytest.fixture
async def store(open_store):
    async with open_store() as store:
        yield store


def ids(records):
    return [record.id for record in records]


async def test_a_record_comes_back_unchanged_after_reopening(open_store):
    note = Note(
        id="$a.b/'; -- ü",
        rank=2**63 - 1,
        due=1798914309.2935565,
        body='καλημέρα 🌦 \0 " \\',
        details={"z.b": Detail(words=("x",)), "$set": Detail(), "": Detail()},
    )
    async with open_store() as store:
        assert await store.get(Note, note.id) is None
        assert await store.put(note) == note.but(revision=1)
        await store.put_many([note.but(id="other")], overwrite=True)
    async with open_store() as store:
        found = await store.get_many(Note, ["other", "absent", note.id])
        assert list(found.values()) == [note.but(id="other", revision=1), note.but(revision=1)]
        assert list(found[note.id].details) == ["z.b", "$set", ""]
        assert await store.revisions(Note, [note.id, "absent"]) == {note.id: 1}
        assert await store.is_ready()


async def test_a_long_list_of_records_comes_as_asked_and_up_to_date(store):
    notes = await store.put_many([Note(id=f"n{number}") for number in range(100)])
    notes[7] = await store.put(notes[7].but(body="edited"))
    random.Random(1).shuffle(notes)
    found = await store.get_many(Note, ["absent", *(note.id for note in notes), notes[0].id])
    assert list(found.values()) == notes


async def test_a_stale_write_or_delete_conflicts(store):
    first = await store.put(Note(id="a"))
    second = await store.put(first.but(body="new"))

    for stale in (Note(id="a"), first, Note(id="never stored", revision=1)):
        with pytest.raises(ConflictError):
            await store.put(stale)
    with pytest.raises(ConflictError):
        await store.delete(Note, "a", expect=first.revision)
    assert await store.get(Note, "a") == second

    await store.delete(Note, "a", expect=second.revision)
    await store.delete(Note, "a", "absent")
    with pytest.raises(ConflictError):
        await store.put(second)
    assert await store.count(Note) == 0


async def test_replicas_that_update_together_lose_nothing(store, open_store):
    await store.put(Note(id="counter"))

    async with open_store() as replica:
        await asyncio.gather(
            *(
                each.update(Note, "counter", lambda note: note.but(rank=note.rank + 1))
                for each in [store, replica] * 6
            )
        )

    assert (await store.get(Note, "counter")).rank == 12


async def test_a_stamp_if_there_is_one_changes_with_every_write(store, open_store):
    stamps = [await store.stamp()]
    async with open_store() as replica:
        for number, writer in enumerate([store, replica, store]):
            await writer.put(Note(id=str(number)))
            stamps.append(await store.stamp())

    assert stamps == [None] * 4 or len(set(stamps)) == 4
    assert await store.stamp() == stamps[-1]


@pytest.mark.parametrize("seed", range(3))
async def test_reading_again_shows_what_anyone_has_written(store, open_store, seed):
    chance, stored, names = random.Random(seed), {}, ["a", "b", "c"]
    async with open_store() as replica:
        for step in range(25):
            writer, name = chance.choice([store, store, replica]), chance.choice(names)
            if chance.random() < 0.3:
                writing = asyncio.ensure_future(writer.delete(Note, name))
            else:
                note = Note(id=name, rank=step)
                writing = asyncio.ensure_future(writer.put_many([note], overwrite=True))
            while not writing.done():  # nothing read meanwhile may outlast the write
                await store.get(Note, name)
                await store.find(Note)
            stored.pop(name, None)
            stored |= {note.id: note for note in writing.result() or ()}

            assert await store.get_many(Note, names) == stored
            assert await store.find(Note) == [stored[name] for name in sorted(stored)]
            assert await store.revisions(Note, names) == {n: stored[n].revision for n in stored}


async def test_a_batch_skips_conflicts_unless_it_overwrites(store):
    a, b, _ = await store.put_many([Note(id=id) for id in "abd"])
    await store.put(b)

    batch = [a, b, Note(id="d"), Note(id="c"), Note(id="c"), Note(id="a"), Note(id="e")]
    written = await store.put_many([note.but(body="batch") for note in batch])
    assert [(note.id, note.revision) for note in written] == [("a", 2), ("c", 1), ("e", 1)]
    assert ids(note for note in await store.find(Note) if note.body) == ["a", "c", "e"]

    forced = await store.put_many([Note(id="b", rank=7), Note(id="f")], overwrite=True)
    assert [note.revision for note in forced] == [3, 1]
    assert await store.find(Note, {"owner": "ann"}, order="rank", above=0) == forced[:1]
    assert await store.put_many([]) == []


@pytest.mark.parametrize("overwrite", [False, True])
async def test_a_reader_sees_a_batch_arrive_in_order(store, overwrite):
    notes = [Note(id=f"{300 - rank:03}", rank=rank) for rank in range(300)]
    writing = asyncio.create_task(store.put_many(notes, overwrite=overwrite))

    ranks = []
    while len(ranks) < len(notes):
        last = ranks[-1] if ranks else None
        ranks += [
            n.rank for n in await store.find(Note, {"owner": "ann"}, order="rank", above=last)
        ]
        assert ranks == list(range(len(ranks)))
    await writing


async def test_queries_agree_with_a_plain_list(store):
    chance = random.Random(7)
    notes = await store.put_many(
        [
            Note(
                id=f"{chance.choice('aZé🌦～')}{number}",
                owner=chance.choice(["ann", "bob"]),
                rank=chance.randrange(5),
                due=chance.choice([None, 0.0, 1, chance.random() * 2]),
                done=chance.random() < 0.5,
            )
            for number in range(60)
        ]
    )
    shapes = [
        ({}, "id"),
        ({}, "due"),
        ({"owner": "bob"}, "id"),
        ({"owner": "ann"}, "rank"),
        ({"rank": 2, "owner": "ann"}, "id"),
        ({"done": False}, "id"),
    ]
    for where, order in shapes * 8:
        values = [getattr(note, order) for note in notes]
        above, below = (chance.choice([None, chance.choice(values)]) for _ in "ab")
        descending, limit = chance.random() < 0.5, chance.choice([0, 1, 5, 100])
        equal = [n for n in notes if all(getattr(n, f) == value for f, value in where.items())]
        expected = [
            note
            for note in equal
            if (value := getattr(note, order)) is not None
            and (above is None or value > above)
            and (below is None or value < below)
        ]
        expected.sort(key=lambda note: (getattr(note, order), note.id), reverse=descending)

        found = await store.find(
            Note, where, order=order, above=above, below=below, descending=descending, limit=limit
        )

        assert found == expected[:limit]
        assert await store.count(Note, where) == len(equal)
    assert [note async for note in store.scan(Note, batch=7)] == await store.find(Note)
    assert await store.find(Note, {"owner": "ann"}, order="rank", above=10**30) == []


@pytest.mark.parametrize("descending", [False, True])
async def test_batches_go_through_a_range_in_order(store, descending):
    await store.put_many([Note(id=f"n{9 - rank}", rank=rank) for rank in range(10)])

    batches = store.batches(
        Note, {"owner": "ann"}, order="rank", above=0, below=7, descending=descending, size=3
    )

    expected = [[6, 5, 4], [3, 2, 1]] if descending else [[1, 2, 3], [4, 5, 6]]
    assert [[note.rank for note in batch] async for batch in batches] == expected


async def test_a_query_without_an_index_is_refused(store):
    for where, order in [({"body": ""}, "id"), ({}, "rank"), ({}, "owner2"), ({"done": 1}, "due")]:
        with pytest.raises(ValueError, match="No index"):
            await store.find(Note, where, order=order)
    with pytest.raises(ValueError, match="No index"):
        await store.count(Note, {"rank": 1})


async def test_a_new_index_covers_records_from_before_it(open_store):
    class IndexedNote(Note):
        indexes = (("body",),)

    async with open_store() as store:
        await store.put_many([Note(id="a", body="this"), Note(id="b", body="that")])
    async with open_store() as store:
        assert ids(await store.find(IndexedNote, {"body": "this"})) == ["a"]


async def test_blobs_are_listed_by_prefix_and_replaced(store):
    before = time.time()
    await store.put_blobs({"clip/b": b"old", "clip/a": b"", "clip/é": b"\0\xff", "clips": b"x"})
    await store.put_blobs({"clip/b": b"newer"})

    listed = await store.list_blobs("clip/")
    assert [(blob.key, blob.size) for blob in listed] == [
        ("clip/a", 0),
        ("clip/b", 5),
        ("clip/é", 2),
    ]
    assert all(isinstance(blob, BlobInfo) and blob.stored_at >= before for blob in listed)
    assert await store.list_blobs("clip/", above="clip/a", limit=1) == listed[1:2]
    assert await store.list_blobs("clip/a") == listed[:1]
    assert await store.list_blobs("cl_p%") == []
    assert [await store.get_blob(blob.key) for blob in listed] == [b"", b"newer", b"\0\xff"]

    await store.delete_blobs("clip/a", "clip/b", stored_before=listed[1].stored_at)
    assert await store.list_blobs("clip/") == listed[1:]
    await store.delete_blobs_under("clip/")
    assert await store.get_blob("clip/a") is None
    assert await store.get_blob("clips") == b"x"


async def test_a_blob_may_be_larger_than_a_document(store):
    content = random.Random(1).randbytes(17 << 20)
    await store.put_blobs({"big": content})

    assert await store.get_blob("big") == content
    await store.delete_blobs("big")
    assert await store.list_blobs("") == []


async def test_an_export_is_one_instant_of_a_store_that_keeps_changing(store, open_store):
    await store.put_many([Note(id=f"m{number}") for number in range(20)])

    async def write_for_ever(writer):
        # At any instant, "a" is level with "z" or one ahead, and the blob of "z" exists.
        for rank in range(1, 10**6):
            await writer.put_blobs({f"blob/{rank}": b"%d" % rank})
            for id in "az":
                await writer.put_many([Note(id=id, rank=rank)], overwrite=True)
            await writer.delete_blobs(f"blob/{rank - 1}")

    async with open_store() as writer:
        writing = asyncio.create_task(write_for_ever(writer))
        await eventually(partial(store.get, Note, "z"))
        copy = {}
        async for entry in store.export():
            copy[entry.collection, entry.id] = entry.content
            await asyncio.sleep(0.01)
        a, z = (json.loads(copy["notes", id])["rank"] for id in "az")
        later = partial(store.find, Note, {"owner": "ann"}, order="rank", above=a + 1)
        await eventually(later, "the writer to go on")
        writing.cancel()
        await asyncio.wait([writing])

    blobs = {id for (collection, id), content in copy.items() if collection == BLOBS and content}
    assert a - z in (0, 1)
    assert {f"blob/{z}"} <= blobs <= {f"blob/{rank}" for rank in (z - 1, z, z + 1)}
    assert Note.model_validate_json(copy["notes", "m7"]) == Note(id="m7")


async def test_a_newer_format_is_refused(store):
    await ensure_format(store, upgrade=True)
    await store.update(StoredFormat, "format", lambda stored: stored.but(version=99))

    with pytest.raises(PagequiltError, match=r"newer pagequilt \(format 99.*Upgrade pagequilt"):
        await ensure_format(store, upgrade=True)


class Letter(Record):
    collection = "letters"
    indexes = (("owner", "rank", "sent", "words"),)

    owner: str = "ann"
    rank: int | None
    sent: float | None = None
    words: str = ""


async def test_sifting_tests_the_fields_of_an_index(store):
    await store.put_many(
        [
            Letter(id="a", rank=1, words="50% off (today)"),
            Letter(id="b", rank=2, sent=5, words="ψάρι 50 offers"),
            Letter(id="c", rank=3, sent=9, words="a.c"),
            Letter(id="unranked", rank=None),
            Letter(id="another's", owner="bob", rank=4, words="50% off"),
        ]
    )

    async def sifted(*conditions, limit=9):
        tests = [Condition(*each) for each in conditions]
        found = await store.sift(Letter, {"owner": "ann"}, "rank", tests, limit=limit)
        return "".join(id for _, id in found)

    assert await store.sift(Letter, {"owner": "ann"}, "rank", [], limit=1) == [(3, "c")]
    assert [await sifted(), await sifted(limit=0)] == ["cba", ""]
    assert await sifted(("rank", ">", 1), ("rank", "<", 3)) == "b"
    assert [await sifted(("sent", ">", 0)), await sifted(("sent", "not in", [9]))] == ["cb", "ba"]
    assert [await sifted(("id", "in", ids)) for ids in (["a", "c"], [])] == ["ca", ""]
    for word, found in [("off", "ba"), ("%", "a"), (".", "c"), ("(t", "a"), ("ψά", "b"), ("O", "")]:
        assert await sifted(("words", "contains", word)) == found
    with pytest.raises(ValueError, match="No index"):
        await sifted(("revision", ">", 0))
