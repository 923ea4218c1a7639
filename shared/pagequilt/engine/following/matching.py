"""Deciding, for each signature, which block of a page it is, or that none is."""

from array import array
from collections.abc import Sequence

from selectolax.lexbor import LexborNode

from pagequilt.engine.following.answers import Candidate, Found, Missing
from pagequilt.engine.following.candidates import candidates_for
from pagequilt.engine.following.evidence import weigh
from pagequilt.engine.following.learning import sample_of
from pagequilt.engine.following.network import Network, fitted_network
from pagequilt.engine.following.reasons import CHANGED, reason_for
from pagequilt.engine.following.review import (
    MIN_CONFIDENCE,
    MIN_CONFIDENCE_TO_LEARN,
    Guess,
    reviewed,
)
from pagequilt.engine.following.shortcut import gist_of, opening_words, recognised, route_to
from pagequilt.engine.following.signature import Sample, Signature, recall
from pagequilt.engine.following.spot import Spot, spots_of
from pagequilt.engine.following.survey import digest, phrase_of
from pagequilt.engine.html.page import Page
from pagequilt.engine.placeholders import is_still_loading

MIN_CONFIDENCE_TO_SUGGEST = 0.02
MAX_SUGGESTIONS = 3
SAME_BLOCK = 0.85  # nested spots that share this much of their text are one answer
EAGER_SAMPLES = 5  # until there are this many, any change of text but a small edit is learnt from
LATER_SAMPLES = 48  # afterwards, one change in this many
CURIOUS_SAMPLES = 3  # until there are this many, a small edit counts if it removes a known word
SMALL_EDIT = 0.9  # one that leaves this share of the known words


def follow(
    page: Page,
    signatures: Sequence[Signature],
    *,
    learning: bool = True,
    network: Network | None = None,
) -> list[Found | Missing]:
    """An answer for each signature. Without `learning`, none carries a sample."""
    answers = [_unless_loading(_locate(page, each, network), each) for each in signatures]
    _settle_disputes(signatures, answers)
    if not learning:
        return answers
    return [_with_sample(page, *pair) for pair in zip(signatures, answers, strict=True)]


def _unless_loading(answer: Found | Missing, signature: Signature) -> Found | Missing:
    """A block that holds no more than its heading and "Loading…" has not arrived yet."""
    if isinstance(answer, Missing):
        return answer
    text = answer.node.text(separator="\n", strip=True, skip_empty=True).strip()
    if is_still_loading(
        text, lambda line: phrase_of(line) in signature.latest.clues.get("text", ())
    ):
        return Missing(0.0, "it is still loading")
    return answer


def _settle_disputes(signatures: Sequence[Signature], answers: list[Found | Missing]) -> None:
    """Blocks that were seen side by side cannot be one element now: the likelier keeps it."""
    found = [(at, answer) for at, answer in enumerate(answers) if isinstance(answer, Found)]
    holders: dict[int, Sample] = {}
    for at, answer in sorted(found, key=lambda pair: -pair[1].confidence):
        ours = signatures[at].latest
        holder = holders.setdefault(answer.node.mem_id, ours)
        if _knew_as_other(ours, holder) and _knew_as_other(holder, ours):
            doubt = round(answer.confidence / 2, 3)
            candidate = Candidate(answer.node, doubt, answer.reason)
            answers[at] = Missing(doubt, "the closest block is another component", (candidate,))


def _knew_as_other(sample: Sample, other: Sample) -> bool:
    titles = map(digest, other.clues.get("title", ()))
    return sample is not other and not set(titles).isdisjoint(array("I", sample.elsewhere))


def _locate(page: Page, signature: Signature, network: Network | None) -> Found | Missing:
    if found := recognised(page, signature):
        return found
    guesses = reviewed(signature, rank(page, signature, network or fitted_network()))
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

    top_depth = sum(1 for _ in outline.ancestors(spot.top))

    def likeness(index: int) -> tuple[int, int]:
        shared = len(marks.intersection(spot.survey.marks(index)))
        depth = top_depth + spot.elements.index(index)
        return 2 * shared + 3 * (outline.tags[index] == latest.tag), -abs(depth - len(latest.route))

    return outline.nodes[max(spot.wrappers, key=likeness)]


def _with_sample(page: Page, signature: Signature, answer: Found | Missing) -> Found | Missing:
    if isinstance(answer, Missing) or answer.confidence < MIN_CONFIDENCE_TO_LEARN:
        return answer
    if not _teaches(signature, answer.node):
        return answer
    sample = sample_of(page, answer.node, follows=signature.latest.follows)
    return Found(answer.node, answer.confidence, answer.reason, sample)


def _teaches(signature: Signature, node: LexborNode) -> bool:
    latest, gist = signature.latest, gist_of(node)
    if [step.look for step in route_to(node)] != [step.look for step in latest.route]:
        return True
    if gist == latest.gist:
        return False
    if gist.digest % LATER_SAMPLES == 0:
        return True
    # Text that has never changed before tells which words can be relied on.
    if signature.samples >= EAGER_SAMPLES and signature.changes.get("text", 0.0) >= CHANGED / 10:
        return False
    # A sample costs a survey of the whole page, which a small edit does not repay.
    kept = recall(latest.clues.get("words", {}), opening_words(node))
    return kept < (1 if signature.samples < CURIOUS_SAMPLES else SMALL_EDIT)
