"""Following blocks through a run of snapshots, as the services do one snapshot at a time."""

from collections.abc import Sequence
from functools import reduce

from pagequilt.engine.following.answers import Found, Missing
from pagequilt.engine.following.learning import learn, sample_of
from pagequilt.engine.following.matching import follow
from pagequilt.engine.following.network import Network
from pagequilt.engine.following.signature import Follows, Sample, Signature
from pagequilt.engine.following.stock_lines import select_block
from pagequilt.engine.html.page import Page


def train(
    pages: Sequence[Page],
    selectors: Sequence[str],
    *,
    follows: Follows | None = None,
    network: Network | None = None,
) -> list[Signature]:
    """Learn the blocks that the selectors name in the last page.

    They are followed backwards through the earlier pages. One in which a block is not clearly
    found teaches nothing about that block.
    """
    last = pages[-1]
    histories = [
        [sample_of(last, select_block(last, each), confirmed=True, follows=follows)]
        for each in selectors
    ]
    backwards = [learn(None, history[0]) for history in histories]
    for page in reversed(pages[:-1]):
        answers, backwards = advance(page, backwards, network=network)
        for history, answer in zip(histories, answers, strict=True):
            if isinstance(answer, Found) and answer.sample:
                history.insert(0, answer.sample)
    return [signature_from(history) for history in histories]


def advance(
    page: Page, signatures: Sequence[Signature], *, network: Network | None = None
) -> tuple[list[Found | Missing], list[Signature]]:
    """The answers for a page, and the signatures with which to read the next."""
    answers = follow(page, signatures, network=network)
    return answers, [
        learn(signature, answer.sample)
        if isinstance(answer, Found) and answer.sample
        else signature
        for signature, answer in zip(signatures, answers, strict=True)
    ]


def signature_from(samples: Sequence[Sample]) -> Signature:
    return reduce(learn, samples[1:], learn(None, samples[0]))
