import asyncio

from hypothesis import given
from hypothesis import strategies as st

from pagequilt_composer.pages.single_flight import SingleFlight


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 12)), min_size=1, max_size=30))
def test_nobody_gets_another_key_or_a_read_from_before_they_asked(callers):
    flight, writes = SingleFlight(), []

    async def call(key, delay):
        async def read():
            seen = len(writes)
            for _ in range(3):
                await asyncio.sleep(0)
            return key, seen

        for _ in range(delay):
            await asyncio.sleep(0)
        writes.append(key)
        written = len(writes)
        answered_key, seen = await flight.join(key, read)
        assert answered_key == key and seen >= written

    async def call_all():
        await asyncio.gather(*(call(*caller) for caller in callers))

    asyncio.run(call_all())


async def test_a_burst_shares_one_read_even_if_a_caller_leaves():
    flight, reads = SingleFlight(), []

    async def read():
        reads.append(1)
        await asyncio.sleep(0)
        return "page"

    first, *others = [asyncio.create_task(flight.join("key", read)) for _ in range(5)]
    await asyncio.sleep(0)
    first.cancel()
    assert (await asyncio.gather(*others), len(reads)) == (["page"] * 4, 1)
