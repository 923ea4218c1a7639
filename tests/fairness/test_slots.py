"""Who gets the next slot."""

import asyncio
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagequilt import fairness
from pagequilt.fairness import Claim, Slots, current_claim, stepping_aside
from tests.support.waiting import eventually

ANN, BOB = Claim("ann"), Claim("bob")


class Jobs:
    """Each job holds its slot until the test ends it."""

    def __init__(self, size):
        self.slots = Slots(size)
        self.tasks = []
        self.running = {}

    async def add(self, *claims):
        self.tasks += [asyncio.create_task(self._work(claim)) for claim in claims]
        await settle()

    async def end(self, task=None):
        (task or next(iter(self.running))).cancel()
        await settle()

    @property
    def holders(self):
        return list(self.running.values())

    async def _work(self, claim):
        current_claim.set(claim)
        async with self.slots.hold():
            self.running[asyncio.current_task()] = claim
            try:
                await asyncio.Event().wait()
            finally:
                del self.running[asyncio.current_task()]


async def settle():
    for _ in range(8):
        await asyncio.sleep(0)


@pytest.fixture
def no_spares(monkeypatch):
    monkeypatch.setattr(fairness, "SPARE_AFTER_SECONDS", 3600)


@pytest.fixture
def spares_at_once(monkeypatch):
    monkeypatch.setattr(fairness, "SPARE_AFTER_SECONDS", 0)


async def test_one_user_alone_gets_every_slot_and_no_spare(spares_at_once):
    jobs = Jobs(4)
    await jobs.add(*[ANN] * 10)
    assert jobs.holders == [ANN] * 4


@pytest.mark.parametrize(
    "late",
    [BOB, Claim("ann", "refresh"), Claim("ann", site="other")],
    ids=["user", "purpose", "site"],
)
async def test_a_freed_slot_goes_to_whoever_holds_fewest(no_spares, late):
    jobs = Jobs(4)
    await jobs.add(*[ANN] * 10, *[late] * 10)
    await jobs.end()
    assert jobs.holders[-1] == late
    for _ in range(5):
        await jobs.end()
    assert Counter(jobs.holders) == {ANN: 2, late: 2}


async def test_users_take_turns_at_a_single_slot(no_spares):
    jobs, order = Jobs(1), ""
    await jobs.add(*(Claim(name) for name in "aaaabbcc"))
    while jobs.holders:
        order += jobs.holders[0].owner
        await jobs.end()
    assert order == "aabcabca"


async def test_a_user_cannot_take_the_last_spare_with_work_of_many_kinds(spares_at_once):
    jobs = Jobs(2)
    await jobs.add(*(Claim("ann", kind) for kind in ("crawl", "crawl", "first", "call", "refresh")))
    assert len(jobs.holders) == 3
    await jobs.add(Claim("bob", "refresh"))
    await eventually(lambda: jobs.holders[-1].owner == "bob", seconds=5)


async def test_a_slot_is_lent_while_its_holder_waits_and_comes_back_first(no_spares):
    jobs, wait_is_over = Jobs(1), asyncio.Event()

    async def wait_aside():
        current_claim.set(ANN)
        async with jobs.slots.hold(lendable=True), stepping_aside():
            await wait_is_over.wait()

    lender = asyncio.create_task(wait_aside())
    await jobs.add(ANN, ANN)
    assert jobs.holders == [ANN]
    wait_is_over.set()
    await settle()
    assert not lender.done()
    await jobs.end()
    assert lender.done()


claims = st.builds(
    Claim, st.sampled_from("abcd"), st.sampled_from(["refresh", "schedule"]), st.sampled_from("xy")
)


@given(st.integers(1, 4), st.lists(claims | st.integers(0, 40), max_size=40))
def test_slots_are_neither_exceeded_nor_left_idle_nor_lost(size, steps):
    async def play():
        jobs = Jobs(size)
        for step in steps:
            if isinstance(step, Claim):
                await jobs.add(step)
            elif jobs.tasks:
                await jobs.end(jobs.tasks.pop(step % len(jobs.tasks)))
            assert min(size, len(jobs.tasks)) <= len(jobs.holders) <= size + 2
        while jobs.tasks:
            await jobs.end(jobs.tasks.pop())
        await jobs.add(*[ANN] * (size + 1))
        assert len(jobs.holders) == size

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fairness, "SPARE_AFTER_SECONDS", 0)
        asyncio.run(play())
