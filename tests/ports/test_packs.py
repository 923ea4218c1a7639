"""Rows that SQLite has compressed together read as before, and leave nothing when they go."""

import json
import sqlite3
from contextlib import closing
from random import Random

import pytest
import zstandard

from pagequilt.store import Record, sqlite_packs
from pagequilt.store.sqlite import open_sqlite


class Note(Record):
    collection = "notes"
    indexes = (("number",),)
    is_bulky = True

    number: int
    text: str


def note(number, text):
    return Note(id=f"{number:04}", number=number, text=text)


def packs_in(path):
    with closing(sqlite3.connect(path)) as db:
        packs = db.execute(f'SELECT body FROM "{sqlite_packs.PACKS}" ORDER BY id').fetchall()
    return [zstandard.decompress(pack).splitlines() for (pack,) in packs]


@pytest.mark.parametrize("seed", range(4))
async def test_packing_changes_nothing_that_is_read_and_keeps_nothing_old(
    tmp_path, monkeypatch, seed
):
    monkeypatch.setattr(sqlite_packs, "FULL_BYTES", 2500)
    random, kept, path = Random(seed), {}, tmp_path / "store"
    async with open_sqlite(path) as store:
        for day in range(12):
            numbers = [*range(day * 20, day * 20 + random.randrange(20)), random.randrange(240)]
            notes = [note(n, f"día {day}\n" * random.choice([1, 1, 1, 90])) for n in {*numbers}]
            kept |= {each.id: each for each in await store.put_many(notes, overwrite=True)}
            swapped = kept[random.choice([*kept])]
            kept[swapped.id] = await store.put(swapped.but(text="swapped"))
            gone = [kept.pop(id).id for id in [*kept] if random.random() < 0.04]
            await store.delete(Note, *gone)
            assert await store.get_many(Note, [*kept]) == kept

            await store.compact(Note, sorted([*kept, *gone]))

            async with open_sqlite(path) as uncached:
                found = await uncached.find(Note, order="number", limit=1000)
            assert found == [kept[id] for id in sorted(kept)]
            bodies = {id: each.model_dump(exclude={"revision"}) for id, each in kept.items()}
            assert {e.id: json.loads(e.content) async for e in store.export()} == bodies
            lines = sorted(line for pack in packs_in(path) for line in pack)
            assert [*map(json.loads, lines)] == [bodies[id] for id in sorted(kept)]

        await store.delete_where(Note, {})
        assert packs_in(path) == []


async def test_new_rows_fill_the_last_pack_and_a_pass_with_no_news_writes_nothing(tmp_path):
    async with open_sqlite(tmp_path / "store") as store:
        ids = []
        for number in range(40):
            ids.append((await store.put(note(number, "alike"))).id)
            await store.compact(Note, ids)
        stamp = await store.stamp()
        await store.compact(Note, ids)

        assert await store.stamp() == stamp
        assert [*map(len, packs_in(tmp_path / "store"))] == [32, 8]


async def test_a_new_index_finds_packed_rows(tmp_path):
    class ByText(Note):
        indexes = (("text",),)

    async with open_sqlite(tmp_path / "store") as store:
        notes = await store.put_many([note(1, "one"), note(2, "two")])
        await store.compact(Note, [each.id for each in notes])

        assert [each.number for each in await store.find(ByText, {"text": "two"})] == [2]
