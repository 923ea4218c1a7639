"""Deciding, for each signature, which block of a page it is, or that none is."""

from array import array
from collections.abc import Sequence
from dataclasses import replace

from selectolax.lexbor import LexborNode

from pagequilt.engine.following.addressed import at_address
from pagequilt.engine.following.answers import Candidate, Found, Missing
from pagequilt.engine.following.choosing import NAMED_CONFIDENCE, choose, element_of, objection_to
from pagequilt.engine.following.copies import is_a_copy
from pagequilt.engine.following.earlier import was_so
from pagequilt.engine.following.learning import next_sample
from pagequilt.engine.following.names.labels import MAX_TILE_RUNS
from pagequilt.engine.following.names.model import Name
from pagequilt.engine.following.names.places import spot_in
from pagequilt.engine.following.names.subject import other_subject
from pagequilt.engine.following.network import Network, fitted_network
from pagequilt.engine.following.reasons import CHANGED
from pagequilt.engine.following.sales import standing_of, successor_of
from pagequilt.engine.following.shortcut import (
    gist_of,
    keeps_labels,
    opening_words,
    recognised,
    route_to,
)
from pagequilt.engine.following.showing import is_plainly_shown, state_of
from pagequilt.engine.following.signature import SEEN_ONCE, Sample, Signature, recall
from pagequilt.engine.following.spot import spots_of
from pagequilt.engine.following.stock_lines import line_in_its_place, says_stock, was_a_stock_line
from pagequilt.engine.following.survey import digest, phrase_of
from pagequilt.engine.html.page import Page
from pagequilt.engine.placeholders import is_still_loading

# Showing the wrong block is worse than showing yesterday's right one.
MIN_CONFIDENCE = 0.7
MIN_CONFIDENCE_TO_LEARN = 0.85
MIN_CONFIDENCE_TO_SUGGEST = 0.02
MAX_SUGGESTIONS = 3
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
    if learning:
        answers = [_with_sample(page, *pair) for pair in zip(signatures, answers, strict=True)]
    return [_in_its_place(page, *pair) for pair in zip(signatures, answers, strict=True)]


def _unless_loading(answer: Found | Missing, signature: Signature) -> Found | Missing:
    """A block that holds no more than its heading and "Loading…" has not arrived yet."""
    if isinstance(answer, Missing) or answer.node.is_text_node:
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
    if signature.latest.address is not None:
        return at_address(page, signature.latest.address)
    if missing := _about_something_else(page, signature):
        return missing
    if signature.latest.bare:
        return _stock_line(page, signature) or Missing(0.0, "nothing in its place tells of stock")
    if (found := recognised(page, signature)) and _is_as_it_was(page, signature, found.node):
        return found
    answer = _chosen(page, signature, network)
    if was_a_stock_line(signature.latest) and not (
        isinstance(answer, Found) and says_stock(answer.node)
    ):
        return _stock_line(page, signature) or answer
    return answer


def _stock_line(page: Page, signature: Signature) -> Found | None:
    if (line := line_in_its_place(page, signature)) is None:
        return None
    spot = spots_of(page).at(page.outline.index_of(line))
    if line.is_element_node and is_a_copy(spot, signature.latest):
        return None
    return Found(line, NAMED_CONFIDENCE, "same place, and it tells of stock")


def _chosen(page: Page, signature: Signature, network: Network | None) -> Found | Missing:
    guesses, objection = choose(page, signature, network or fitted_network())
    candidates = [
        Candidate(element_of(spot, signature.latest), round(sure, 3), reason)
        for spot, sure, reason in guesses[:MAX_SUGGESTIONS]
        if sure >= MIN_CONFIDENCE_TO_SUGGEST
    ]
    if not candidates:
        return Missing(0.0, objection or "nothing on the page resembles it")
    best = candidates[0]
    if best.confidence >= MIN_CONFIDENCE:
        return Found(best.node, best.confidence, best.reason)
    if sum(candidate.confidence for candidate in candidates) >= MIN_CONFIDENCE:
        reason = "more than one block could be it"
    else:
        reason = objection or f"the closest block is not close enough: {best.reason}"
    return Missing(best.confidence, reason, tuple(candidates))


def _about_something_else(page: Page, signature: Signature) -> Missing | None:
    picked = signature.names[-1].subject if signature.names else None
    latest = signature.latest.name.subject if signature.latest.name else None
    if picked is None or (other := other_subject(page, picked)) is None:
        return None
    if latest and latest.of == picked.of and other_subject(page, latest) is None:
        return None
    if other:
        return Missing(0.0, f"the page is now about {other}")
    return Missing(0.0, f"the page is no longer about {picked.name}")


def _is_as_it_was(page: Page, signature: Signature, node: LexborNode) -> bool:
    if signature.latest.name is not None:
        latest = signature.latest
        if is_plainly_shown(latest, node):
            return True
        return standing_of(page, node, latest) in ("shown", latest.state)
    if signature.latest.page == page.digest:
        return True
    spot = spots_of(page).at(page.outline.index_of(node))
    is_on_show = state_of(page, node) == "shown" or was_so(signature, spot, page.visibility)
    return is_on_show and not objection_to(page, signature, spot)


def _in_its_place(page: Page, signature: Signature, answer: Found | Missing) -> Found | Missing:
    """From a list, and the lists that might be it, to the place in them that is followed."""
    place = signature.latest.place
    if place is None:
        return answer

    def inside(whole: LexborNode) -> LexborNode | None:
        spot = spot_in(spots_of(page).at(page.outline.index_of(whole)), place)
        if spot and state_of(page, page.outline.nodes[spot.top]) != "shown":
            spot = successor_of(page, spot, Name(place.form))
        return page.outline.nodes[spot.top] if spot else None

    if isinstance(answer, Missing):
        pairs = ((each, inside(each.node)) for each in answer.candidates)
        return replace(answer, candidates=tuple(replace(c, node=node) for c, node in pairs if node))
    if (node := inside(answer.node)) is None:
        return Missing(0.0, "its list has no such place any more")
    return replace(
        answer,
        node=node,
        reason=f"same place; its list has the {answer.reason}"
        if answer.reason.startswith("same")
        else answer.reason,
    )


def _with_sample(page: Page, signature: Signature, answer: Found | Missing) -> Found | Missing:
    if isinstance(answer, Missing) or answer.confidence < MIN_CONFIDENCE_TO_LEARN:
        return answer
    if signature.latest.address is not None or not _teaches(signature, answer.node):
        return answer
    return replace(answer, sample=next_sample(page, answer.node, signature))


def _teaches(signature: Signature, node: LexborNode) -> bool:
    if node.is_text_node or signature.latest.bare:
        return not node.is_text_node  # an element has more to be known by
    latest, gist = signature.latest, gist_of(node)
    if latest.name is None or not keeps_labels(latest, node):
        return True
    if [step.look for step in route_to(node)] != [step.look for step in latest.route]:
        return True
    if gist == latest.gist:
        return False
    if gist.digest % LATER_SAMPLES == 0:
        return True
    # Text that has never changed before tells which words can be relied on.
    if signature.samples >= EAGER_SAMPLES and signature.changes.get("text", 0.0) >= CHANGED / 10:
        return False
    known = latest.clues.get("words", {})
    if "text" in signature.changes and latest.runs <= MAX_TILE_RUNS:
        # A value is expected to change again, so only the words that had lasted count.
        known = {word: strength for word, strength in known.items() if strength > SEEN_ONCE}
        if not known:
            return False
    # A sample costs a survey of the whole page, which a small edit does not repay.
    kept = recall(known, opening_words(node))
    return kept < (1 if signature.samples < CURIOUS_SAMPLES else SMALL_EDIT)
