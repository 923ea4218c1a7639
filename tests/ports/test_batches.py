"""Calls that are made together share a request or a commit, and each still gets its own answer."""

import asyncio
import sqlite3
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from pagequilt.errors import UnavailableError
from pagequilt.service import giving_way
from pagequilt.service import lockstep as locksteps
from pagequilt.service.lockstep import Lockstep
from pagequilt.store import ConflictError, Record, sqlite_file, unsynced
from pagequilt.store.batching import Batches
from pagequilt.store.mongo import open_mongo
from pagequilt.store.mongo_batches import MOST_FOUND, Write, winners
from pagequilt.store.sqlite import open_sqlite


class Leaf(Record):
    collection = "leaves"
    indexes = (("tree", "height"),)
    is_bulky = True

    tree: str = ""
    height: int | None = None


async def test_a_call_never_joins_a_request_that_is_under_way():
    batches, sent, late = Batches(), [], []

    async def send(numbers):
        sent.append(numbers)
        if len(sent) == 1:
            late.append(batches.call("key", send, 3))
        return [ValueError() if number == 2 else -number for number in numbers]

    one, two = (batches.call("key", send, number) for number in (1, 2))

    assert (await one, await late[0], sent) == (-1, -3, [[1, 2], [3]])
    with pytest.raises(ValueError):
        await two


def test_a_swap_that_left_no_trace_is_counted_or_else_in_doubt():
    writes = [Write(id, 1, stamp, None) for stamp, id in enumerate("abcd")]
    stored = {"a": (2, 0), "b": (2, 99), "c": (3, 99)}  # and d has been deleted

    assert winners(writes, 1, stored) == [True, False, False, False]
    assert winners(writes, 3, stored) == [True, False, True, True]
    assert [*map(type, winners(writes, 2, stored))] == [bool, bool, *[UnavailableError] * 2]


async def test_mongodb_answers_calls_together_as_it_does_one_by_one(mongo_url):
    async with open_mongo(mongo_url) as store:
        heights = [None, *range(6)]
        leaves = [Leaf(id=f"{t}{h}", tree=t, height=h) for t in "abc" for h in heights]
        leaves += [Leaf(id=f"z{h}", tree="z", height=h) for h in range(MOST_FOUND)]
        await store.put_many(leaves)
        for trees in ("abcd", "az"):
            queries = [
                {"where": {"tree": tree}, "order": "height"} | more
                for tree in trees
                for more in ({}, {"above": 2, "limit": 2}, {"above": 0, "descending": True})
            ]
            together = await asyncio.gather(*(store.find(Leaf, **each) for each in queries))
            assert together == [await store.find(Leaf, **each) for each in queries]

        a, b, c = await asyncio.gather(*(store.get(Leaf, f"{tree}0") for tree in "abc"))
        await store.put(b)
        await store.delete(Leaf, c.id)
        puts = map(store.put, (a, a, b, c, Leaf(id="new"), Leaf(id="a1")))
        outcomes = await asyncio.gather(*puts, return_exceptions=True)
        lost = [isinstance(each, ConflictError) for each in outcomes]
        assert lost == [False, True, True, True, False, True]


async def test_only_a_commit_of_unsynced_writes_alone_skips_the_disk(tmp_path):
    async with sqlite_file.open_file(tmp_path / "file", "CREATE TABLE t (a)") as file:

        def write():
            return file.write(lambda db: db.execute("PRAGMA synchronous").fetchall() == [(2,)])

        with unsynced():
            alone = [await write() for _ in range(150)]
            beside = write()

        assert await write() and await beside
        assert alone.count(True) == 1  # now and then, so that the log is moved to the file


async def test_a_compressed_row_is_exported_and_indexed_like_any(tmp_path):
    class Unindexed(Leaf):
        indexes = ()

    async with open_sqlite(tmp_path / "store") as store:
        await store.put(Unindexed(id="a", tree="oak " * 500, height=1))
    async with open_sqlite(tmp_path / "store") as store:
        (leaf,) = await store.find(Leaf, {"tree": "oak " * 500}, order="height")
        (entry,) = [each async for each in store.export()]
    assert Leaf.model_validate_json(entry.content) == leaf.but(revision=0)
    with closing(sqlite3.connect(tmp_path / "store")) as db:
        assert db.execute("SELECT length(body) FROM leaves").fetchone()[0] < 100


async def test_tasks_step_together_but_wait_neither_long_nor_alone():
    lockstep, never = Lockstep(), asyncio.Event()

    async def step(after=None):
        with lockstep.member():
            await (after.wait() if after else asyncio.sleep(0))
            await lockstep.gather()

    with lockstep.member(), pytest.raises(StopIteration):
        lockstep.gather().send(None)
    stuck = asyncio.create_task(step(never))
    await asyncio.wait_for(asyncio.gather(step(), step()), 30)
    stuck.cancel()


async def test_tasks_that_keep_coming_are_waited_for(monkeypatch):
    loop, lockstep, gone, timers = asyncio.get_running_loop(), Lockstep(), [], []

    def call_at(when, callback):
        timers.append(when)
        return loop.call_later(60, callback)

    async def step():
        await lockstep.gather()
        gone.append(len(timers))

    clock = SimpleNamespace(time=lambda: len(timers) * 0.03, call_at=call_at)
    clock.create_future = loop.create_future
    monkeypatch.setattr(locksteps, "asyncio", SimpleNamespace(get_running_loop=lambda: clock))
    with ExitStack() as stack:
        for _ in range(9):
            stack.enter_context(lockstep.member())
        await asyncio.gather(*(step() for _ in range(9)))

    assert timers == pytest.approx([0.04, 0.07, 0.1, 0.13, 0.16, 0.19, 0.2, 0.2])
    assert gone == [8] * 9


async def test_a_burst_of_steps_lets_the_loop_look_for_requests(monkeypatch):
    monkeypatch.setattr(giving_way, "time", SimpleNamespace(thread_time=lambda: len(done) * 0.003))
    done, seen = [], set()

    async def step(number):
        await giving_way.give_way()
        done.append(number)

    burst = asyncio.gather(*map(step, range(9)))
    while not burst.done():
        await asyncio.sleep(0)
        seen.add(len(done))

    assert (done, seen) == ([*range(9)], {3, 6, 9})
