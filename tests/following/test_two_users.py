"""Whatever two users do, each gets the site's changes while they follow it, and nothing else."""

import random
from collections import Counter

import pytest

from tests.following.two_users import NoStepError, World

SHARED_STEPS = {"change": 14, "schedule": 2, "backup": 2, "restore": 1}
OWN_STEPS = {
    "refresh": 10,
    "edit": 6,
    "pause_or_resume": 5,
    "pin": 3,
    "import": 4,
    "confirm": 2,
    "export": 2,
    "unpin": 1,
    "delete": 1,
}
STEPS = SHARED_STEPS | OWN_STEPS


async def run(environment, site, seed, length):
    """Returns how often each kind of step was taken. A failure's output lists the steps."""
    chance, taken = random.Random(seed), Counter()
    async with World(environment, site) as world:
        await world.start()
        while taken.total() < length:
            (step,) = chance.choices(list(STEPS), list(STEPS.values()))
            actor = world if step in SHARED_STEPS else chance.choice(world.users)
            if actor is not world and actor.following is None:
                step = chance.choice(["follow", "import"])
            try:
                await getattr(actor, f"do_{step}")(chance.choice)
            except NoStepError:
                continue
            taken[step] += 1
            print(getattr(actor, "name", "all"), step, getattr(actor, "following", ""))
            for user in world.users:
                await user.verify()
        await world.read_feeds()
        assert all(user.logged for user in world.users)
    return taken


async def test_each_user_gets_exactly_the_sites_changes(environment, site):
    assert (await run(environment, site, seed=1, length=120)).keys() >= STEPS.keys()


@pytest.mark.long
@pytest.mark.parametrize("seed", range(2, 12))
async def test_each_user_gets_exactly_the_sites_changes_for_long(environment, site, seed):
    await run(environment, site, seed, length=300)
