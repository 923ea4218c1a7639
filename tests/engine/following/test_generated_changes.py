"""Seeded changes to made-up news, shop, weather, league and status pages."""

from collections import Counter

import pytest

from benchmarks.accuracy.changes import replace
from benchmarks.accuracy.corpus import judge
from benchmarks.accuracy.redesigns import rebuild
from benchmarks.accuracy.stories import CHANGES, made_up_story
from pagequilt.engine.following import Found, follow, sample_of

UNFITTED = 1_000_000  # the weights are fitted to seeds below this
STORIES = 60


@pytest.mark.parametrize("change", [*CHANGES, rebuild], ids=lambda change: change.__name__)
def test_blocks_are_followed_through_a_kind_of_change(change):
    verdicts = Counter()
    for seed in range(UNFITTED, UNFITTED + STORIES):
        for case in made_up_story(seed, change, blocks=1, sample=sample_of):
            (answer,) = follow(case.page, [case.signature], learning=False)
            shown = answer.node if isinstance(answer, Found) else None
            verdicts[judge(case.page, shown, case.expected)] += 1

    assert verdicts.total() > STORIES / 2
    # A rebuilt shop may drop its product's heading, and its things go with that.
    assert verdicts["right"] >= (0.8 if change is rebuild else 0.85) * verdicts.total()
    # A nameless item that is replaced looks just like one whose text has changed.
    assert verdicts["wrong"] <= (0.1 if change is replace else 0.05) * verdicts.total()


def test_a_seed_always_tells_the_same_story():
    first, again = made_up_story(7), made_up_story(7)
    assert first
    assert [(c.page.dom.html, c.signature.latest.clues) for c in first] == [
        (c.page.dom.html, c.signature.latest.clues) for c in again
    ]
