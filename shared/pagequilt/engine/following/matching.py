"""Deciding, for each signature, which block of a page it is, or that none is."""

from collections.abc import Sequence
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagequilt.engine.following.answers import Candidate, Found, Missing
from pagequilt.engine.following.candidates import candidates_for
from pagequilt.engine.following.evidence import weigh
from pagequilt.engine.following.learning import sample_of
from pagequilt.engine.following.network import Network, fitted_network
from pagequilt.engine.following.reasons import CHANGED, reason_for
from pagequilt.engine.following.shortcut import gist_of, route_to, unmoved
from pagequilt.engine.following.signature import Sample, Signature
from pagequilt.engine.following.spot import Spot, spots_of
from pagequilt.engine.page import Page

# Showing the wrong block is worse than showing yesterday's right one.
MIN_CONFIDENCE = 0.7
MIN_CONFIDENCE_TO_LEARN = 0.85
MIN_CONFIDENCE_TO_SUGGEST = 0.02
MAX_SUGGESTIONS = 3
UNMOVED_CONFIDENCE = 0.99
SAME_BLOCK = 0.85  # nested spots that share this much of their text are one answer
EAGER_SAMPLES = 5  # until there are this many, any change of text is learnt from
LATER_SAMPLES = 16  # afterwards, one change in this many


class Guess(NamedTuple):
    spot: Spot
    confidence: float
    recalls: dict[str, float]


def follow(
    page: Page,
    signatures: Sequence[Signature],
    *,
    learning: bool = True,
    network: Network | None = None,
) -> list[Found | Missing]:
    """An answer for each signature. Without `learning`, none carries a sample."""
    answers = [_locate(page, signature, network) for signature in signatures]
    if not learning:
        return answers
    return [_with_sample(page, *pair) for pair in zip(signatures, answers, strict=True)]


def _locate(page: Page, signature: Signature, network: Network | None) -> Found | Missing:
    if (node := unmoved(page, signature.latest)) is not None:
        label = "heading" if signature.latest.measures.get("titled") else "label"
        return Found(node, UNMOVED_CONFIDENCE, f"same {label}, markup and position")
    guesses = rank(page, signature, network or fitted_network())
    candidates = [
        Candidate(_element(spot, signature.latest), round(sure, 3), reason_for(signature, recalls))
        for spot, sure, recalls in guesses[:MAX_SUGGESTIONS]
        if sure >= MIN_CONFIDENCE_TO_SUGGEST
    ]
    if not candidates:
        return Missing(0.0, "nothing on the page resembles it")
    best = candidates[0]
    if best.confidence >= MIN_CONFIDENCE:
        return Found(best.node, best.confidence, best.reason)
    if sum(candidate.confidence for candidate in candidates) >= MIN_CONFIDENCE:
        reason = "more than one block could be it"
    else:
        reason = f"the closest block is not close enough: {best.reason}"
    return Missing(best.confidence, reason, tuple(candidates))


def rank(page: Page, signature: Signature, network: Network) -> list[Guess]:
    """Distinct answers, likeliest first."""
    spots = candidates_for(signature, spots_of(page))
    evidence = weigh(signature, spots)
    waiting = sorted(
        map(Guess, spots, network.probabilities(evidence), evidence.recalls),
        key=lambda guess: -guess.confidence,
    )
    guesses = []
    while waiting:
        best = waiting[0]
        alike = [guess for guess in waiting if _same_block(guess.spot, best.spot)]
        guesses.append(best._replace(confidence=sum(guess.confidence for guess in alike)))
        waiting = [guess for guess in waiting if not _same_block(guess.spot, best.spot)]
    return sorted(guesses, key=lambda guess: -guess.confidence)


def _same_block(one: Spot, other: Spot) -> bool:
    smaller, larger = sorted(spot.length + 8 * spot.images for spot in (one, other))
    return one.overlaps(other) and smaller >= SAME_BLOCK * larger


def _element(spot: Spot, latest: Sample) -> LexborNode:
    """Of the spot's wrappers, the one most like the element that was picked."""
    outline, marks = spot.outline, set(latest.own_marks)

    def likeness(index: int) -> tuple[int, int]:
        shared = len(marks.intersection(spot.survey.marks(index)))
        depth = sum(1 for _ in outline.ancestors(index))
        return 2 * shared + 3 * (outline.tags[index] == latest.tag), -abs(depth - len(latest.route))

    return outline.nodes[max(spot.wrappers, key=likeness)]


def _with_sample(page: Page, signature: Signature, answer: Found | Missing) -> Found | Missing:
    if isinstance(answer, Missing) or answer.confidence < MIN_CONFIDENCE_TO_LEARN:
        return answer
    if not _teaches(signature, answer.node):
        return answer
    return Found(answer.node, answer.confidence, answer.reason, sample_of(page, answer.node))


def _teaches(signature: Signature, node: LexborNode) -> bool:
    latest, gist = signature.latest, gist_of(node)
    if route_to(node) != latest.route:
        return True
    if gist == latest.gist:
        return False
    # Text that has never changed before tells which words can be relied on.
    return (
        signature.samples < EAGER_SAMPLES
        or gist.digest % LATER_SAMPLES == 0
        or signature.changes.get("text", 0.0) < CHANGED / 10
    )
