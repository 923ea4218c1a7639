"""Choosing the block on a page: by its name where that is enough, or else by its looks."""

from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagequilt.engine.following import earlier
from pagequilt.engine.following.by_name import best_bearers, only_bearer
from pagequilt.engine.following.candidates import candidates_for
from pagequilt.engine.following.clues import clues_of
from pagequilt.engine.following.copies import is_a_copy, left_behind
from pagequilt.engine.following.evidence import weigh
from pagequilt.engine.following.hallmarks import (
    NAME_ODDS,
    best_claim,
    has_its_look,
    has_its_text,
    odds_for,
)
from pagequilt.engine.following.headed_lists import is_known_by_heading, is_under_anothers_heading
from pagequilt.engine.following.names.model import Name
from pagequilt.engine.following.names.sightings import form_of, text_of
from pagequilt.engine.following.network import Network
from pagequilt.engine.following.reasons import reason_for, same_name
from pagequilt.engine.following.rivals import is_a_rival
from pagequilt.engine.following.sales import is_regular_again, standing_of, successor_of
from pagequilt.engine.following.showing import is_plainly_shown
from pagequilt.engine.following.signature import RARE, Sample, Signature
from pagequilt.engine.following.spot import Spot, spots_of
from pagequilt.engine.following.stock_lines import is_a_neighbours_line
from pagequilt.engine.html.page import Page

NAMED_CONFIDENCE = 0.95
STAND_IN_CONFIDENCE = 0.8  # too low to learn from: the sale will end
SAME_BLOCK = 0.85  # nested spots that share this much of their text are one answer
MAX_BEARERS = 4  # that join the candidates
CLEAR = 0.9
HOPELESS = 0.2
LIKELY = 0.1  # two guesses from this up are rivals
UNLIKELY = 0.02  # a guess below this is not worth showing
_ONLY_A_COPY = "only a copy of it is left, which may be out of date"


class Guess(NamedTuple):
    spot: Spot
    confidence: float
    reason: str


class Choice(NamedTuple):
    guesses: list[Guess]  # distinct answers, the likeliest first
    objection: str = ""  # why the spot that looks most like the block is not among them


def choose(page: Page, signature: Signature, network: Network) -> Choice:
    latest, spots = signature.latest, spots_of(page)
    bearers: list[Spot] = []
    for name in signature.names:
        if bearers := best_bearers(page, name, latest):
            named = only_bearer(page, bearers, name, latest)
            if named and not left_behind(page, signature, [named]):
                return Choice([Guess(named, NAMED_CONFIDENCE, same_name(name))])
            break
    candidates = [*dict.fromkeys([*candidates_for(signature, spots), *bearers[:MAX_BEARERS]])]
    copies = [each for each in candidates if is_a_copy(each, latest)]
    candidates = [each for each in candidates if each not in copies]
    guesses: list[Guess] = []
    objection = ""
    ranked = _by_looks(signature, candidates, network) if candidates else []
    # These may also be the block, moved. So they lose, but their chances go to no other.
    copies += left_behind(page, signature, candidates)
    ranked = [guess for guess in ranked if guess.spot not in copies]
    likely = [guess.spot for guess in ranked if guess.confidence >= LIKELY]
    is_contested = not all(spot.overlaps(likely[0]) for spot in likely)
    if latest.rivals and (reduced := _on_sale(page, signature, candidates)):
        return Choice([reduced])
    for guess in ranked:
        if guesses and guesses[0].confidence >= NAMED_CONFIDENCE:
            break
        found, why_not = _admitted(page, signature, guess, is_contested)
        objection = objection or ("" if guesses or guess.confidence < UNLIKELY else why_not)
        guesses += [found] if found else []
    guesses = _by_heading(signature, _merged(_favouring(signature, guesses)))
    is_settled = guesses and guesses[0].confidence >= STAND_IN_CONFIDENCE
    if not is_settled and (regular := _after_its_sale(page, signature, candidates)):
        return Choice([regular])
    if copies and not any(guess.confidence > HOPELESS for guess in guesses):
        copy = Guess(copies[0], HOPELESS, "the page said the same here")
        return Choice([copy, *guesses], objection or _ONLY_A_COPY)
    return Choice(guesses, objection)


def _on_sale(page: Page, signature: Signature, spots: list[Spot]) -> Guess | None:
    """The new price, if the very one that was followed has been struck out."""
    latest = signature.latest
    same = (each for each in spots if has_its_text(each, latest) and has_its_look(each, latest))
    for spot in same:
        found, _ = _admitted(page, signature, Guess(spot, 1.0, ""), is_contested=True)
        is_reduced = standing_of(page, spot.outline.nodes[spot.top], latest) == "struck"
        if found and found.spot is not spot and is_reduced:
            return found
    return None


def _after_its_sale(page: Page, signature: Signature, spots: list[Spot]) -> Guess | None:
    """The price that stood struck out beside it, if that holds again."""
    for spot in (each for each in spots if is_regular_again(page, each, signature.latest)):
        if not objection_to(page, signature, spot):
            return Guess(spot, NAMED_CONFIDENCE, "its sale has ended")
    return None


def _by_heading(signature: Signature, guesses: list[Guess]) -> list[Guess]:
    """Where looks leave doubt, a list that its heading identifies comes first."""
    if not guesses or guesses[0].confidence >= CLEAR:
        return guesses
    known = next((each for each in guesses if is_known_by_heading(signature, each.spot)), None)
    if known is None:
        return guesses
    others = (each for each in guesses if each is not known)
    doubtful = [each._replace(confidence=each.confidence * (1 - CLEAR)) for each in others]
    return [known._replace(confidence=CLEAR), *doubtful]


def _by_looks(signature: Signature, spots: list[Spot], network: Network) -> list[Guess]:
    evidence = weigh(signature, spots)
    guesses = (
        Guess(spot, chance, reason_for(signature, recalls))
        for spot, chance, recalls in zip(
            spots, network.probabilities(evidence), evidence.recalls, strict=True
        )
        if chance >= UNLIKELY / NAME_ODDS
    )
    return sorted(guesses, key=lambda guess: -guess.confidence)


def _admitted(
    page: Page, signature: Signature, guess: Guess, is_contested: bool
) -> tuple[Guess | None, str]:
    """The guess or what stands in for it; or else why it cannot be the block."""
    spot = guess.spot
    if why_not := objection_to(page, signature, spot):
        return None, why_not
    if not is_contested and is_plainly_shown(signature.latest, element_of(spot, signature.latest)):
        return guess, ""
    state = standing_of(page, spot.outline.nodes[spot.elements[-1]], signature.latest)
    if (
        state == "shown"
        or signature.latest.state == state
        or earlier.was_so(signature, spot, page.visibility)
    ):
        return guess, ""
    name = next(iter(signature.names), Name(form_of(spot)))
    said = "struck out" if state == "struck" else "hidden"
    successor = successor_of(page, spot, name, signature.latest.rivals)
    if successor and not is_a_copy(successor, signature.latest):
        sure = min(guess.confidence, STAND_IN_CONFIDENCE)
        return Guess(successor, sure, f"it stands in for the one that is {said}"), ""
    return None, f"it is {said}"


def objection_to(page: Page, signature: Signature, spot: Spot) -> str:
    """Why a spot is not the block, whatever it looks like. Empty if it may be."""
    if not (names := signature.names):
        if subject := earlier.unknown_subject(page, signature, spot):
            return f"the page is now about {subject}"
        is_anothers = earlier.is_anothers(signature, spot)
        return "what is in its place has another name" if is_anothers else ""
    if is_under_anothers_heading(signature, spot):
        return "what is in its place has another name"
    if is_a_rival(spot, signature.latest.rivals) or is_a_neighbours_line(spot, signature.latest):
        return "the closest value is another's"
    is_strict = names[0].binds or names[0].form in ("price", "figure")
    if not is_strict or best_claim(names, spot).verdict:
        return ""
    wanted = ", ".join(f"“{label.text}”" for label in names[-1].labels if label.binds)
    return f"nothing is named {wanted} any more" if wanted else "the closest value is another's"


def _favouring(signature: Signature, guesses: list[Guess]) -> list[Guess]:
    # Reading labels takes time, and would not change a clear answer or a hopeless one.
    if not guesses or not HOPELESS < guesses[0].confidence < CLEAR:
        return guesses
    odds = odds_for(signature, [(guess.spot, guess.confidence) for guess in guesses])
    total = sum(odds) + 1 - sum(guess.confidence for guess in guesses)
    pairs = zip(guesses, odds, strict=True)
    return [guess._replace(confidence=each / total) for guess, each in pairs]


def _merged(guesses: list[Guess]) -> list[Guess]:
    waiting, merged = sorted(guesses, key=lambda guess: -guess.confidence), []
    while waiting:
        best = waiting[0]
        alike = [guess for guess in waiting if _same_block(guess.spot, best.spot)]
        merged.append(best._replace(confidence=min(1.0, sum(guess.confidence for guess in alike))))
        waiting = [guess for guess in waiting if not _same_block(guess.spot, best.spot)]
    return sorted(merged, key=lambda guess: -guess.confidence)


def _same_block(one: Spot, other: Spot) -> bool:
    if form_of(one) == "price" and text_of(one) == text_of(other):
        return True  # shops repeat a price for small screens, and in a bar that stays in view
    smaller, larger = sorted(spot.length + 8 * spot.images for spot in (one, other))
    return one.overlaps(other) and smaller >= SAME_BLOCK * larger


def element_of(spot: Spot, latest: Sample) -> LexborNode:
    """Of the spot's wrappers, the one most like the element that was picked."""
    outline, marks = spot.outline, set(latest.own_marks)
    spot = _picked_part(spot, latest) or spot

    top_depth = sum(1 for _ in outline.ancestors(spot.top))

    def likeness(index: int) -> tuple[int, int]:
        shared = len(marks.intersection(spot.survey.marks(index)))
        depth = top_depth + spot.elements.index(index)
        return 2 * shared + 3 * (outline.tags[index] == latest.tag), -abs(depth - len(latest.route))

    return outline.nodes[max(spot.wrappers, key=likeness)]


def _picked_part(spot: Spot, latest: Sample) -> Spot | None:
    """When a wrapper takes in a little more, the element that was picked is still the block."""
    known = latest.clues.get("marks", {})
    own = [mark for mark in latest.own_marks if known.get(mark, 0.0) >= RARE]
    if not clues_of(spot)["marks"].isdisjoint(own):
        return None
    inside = (at for mark in own for at in spot.survey.marked(mark) if spot.top < at < spot.end)
    return next(
        (part for part in map(spot.spots.at, inside) if 2 * part.length > spot.length), None
    )
