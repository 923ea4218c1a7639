"""Choosing the block on a page: by its name where that is enough, or else by its looks."""

from array import array
from typing import NamedTuple

from pagequilt.engine.following import earlier
from pagequilt.engine.following.candidates import candidates_for
from pagequilt.engine.following.evidence import weigh
from pagequilt.engine.following.hallmarks import (
    NAME_ODDS,
    best_claim,
    has_its_look,
    has_its_text,
    is_named_inside,
    is_redesigned,
    odds_for,
)
from pagequilt.engine.following.names.bearers import bearers_of
from pagequilt.engine.following.names.claims import Verdict
from pagequilt.engine.following.names.model import Name
from pagequilt.engine.following.names.sightings import form_of
from pagequilt.engine.following.names.tables import position_of
from pagequilt.engine.following.network import Network
from pagequilt.engine.following.reasons import reason_for, same_name
from pagequilt.engine.following.shortcut import gist_of
from pagequilt.engine.following.showing import state_of, successor_of
from pagequilt.engine.following.signature import Sample, Signature
from pagequilt.engine.following.spot import Spot, spots_of
from pagequilt.engine.following.survey import digest
from pagequilt.engine.html.page import Page

NAMED_CONFIDENCE = 0.95
STAND_IN_CONFIDENCE = 0.8  # too low to learn from: the sale will end
SAME_BLOCK = 0.85  # nested spots that share this much of their text are one answer
MAX_GROWTH = 2.5  # of the text of a card or a line, either way
MAX_BEARERS = 4  # that join the candidates
UNLIKELY = 0.02  # a guess below this is not worth showing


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
        bearers = _best_bearers(page, name, latest)
        if len(bearers) == 1 and name.suffices and _needs_no_looks(bearers[0], name, latest):
            return Choice([Guess(bearers[0], NAMED_CONFIDENCE, same_name(name))])
        if bearers:
            break
    candidates = [*dict.fromkeys([*candidates_for(signature, spots), *bearers[:MAX_BEARERS]])]
    guesses: list[Guess] = []
    objection = ""
    for guess in _by_looks(signature, candidates, network):
        if guess.confidence < UNLIKELY / NAME_ODDS:
            break
        found, why_not = _admitted(page, signature, guess)
        objection = objection or ("" if guesses or guess.confidence < UNLIKELY else why_not)
        guesses += [found] if found else []
    return Choice(_merged(_favouring(signature, guesses)), objection)


def _best_bearers(page: Page, name: Name, latest: Sample) -> list[Spot]:
    """Those with the strongest claim to the name, of which none holds another."""
    if not name.labels or (name.form == "block" and not name.binds and not name.opens_with_label):
        return []
    nodes = page.outline.nodes
    claims = {
        spot: (claim[:3], has_its_look(spot, latest), has_its_text(spot, latest), claim.hints)
        for spot, claim in bearers_of(name, spots_of(page), latest.runs).items()
        if claim.verdict is Verdict.BEARS and state_of(page, nodes[spot.top]) == latest.state
    }
    strongest = max(claims.values(), default=None)
    best = [spot for spot, claim in claims.items() if claim == strongest]
    best.sort(key=lambda spot: abs(len(spot.runs) - latest.runs))
    return [spot for at, spot in enumerate(best) if not any(map(spot.overlaps, best[:at]))]


def _needs_no_looks(spot: Spot, name: Name, latest: Sample) -> bool:
    """Whether the only bearer of a name can be nothing but the block."""
    is_value = name.form in ("price", "figure")
    position = position_of(spot)
    if name.binds and position and (position[2] is None or position[2] in spot.elements):
        has_column = any(label.role == "column" for label in name.labels)
        return has_column or form_of(spot) == name.form
    if any(label.binds and label.role == "columns" for label in name.labels):
        return True
    if name.opens_with_label or name.form == "block":
        length = gist_of(spot.outline.nodes[spot.top]).length
        lengths = length, latest.gist.length
        return is_named_inside(spot) and max(lengths) <= MAX_GROWTH * min(lengths)
    if not name.binds and not (is_value and name.is_of_product):
        return False
    if any(label.binds and label.role in ("column", "label") for label in name.labels):
        return form_of(spot) == name.form and (is_value or has_its_look(spot, latest))
    # A card has other figures, such as a charge for delivery, which may outlast the price.
    phrases = {digest(spot.survey.phrases[run]) for run in spot.runs}
    if phrases <= {*array("I", latest.elsewhere)} and not has_its_look(spot, latest):
        return False
    return form_of(spot) == name.form and (
        has_its_look(spot, latest)
        or has_its_text(spot, latest)
        or (is_value and is_redesigned(spot, latest))
    )


def _by_looks(signature: Signature, spots: list[Spot], network: Network) -> list[Guess]:
    evidence = weigh(signature, spots)
    reasons = (reason_for(signature, recalls) for recalls in evidence.recalls)
    guesses = map(Guess, spots, network.probabilities(evidence), reasons)
    return sorted(guesses, key=lambda guess: -guess.confidence)


def _admitted(page: Page, signature: Signature, guess: Guess) -> tuple[Guess | None, str]:
    """The guess or what stands in for it; or else why it cannot be the block."""
    spot = guess.spot
    if why_not := objection_to(page, signature, spot):
        return None, why_not
    state = state_of(page, spot.outline.nodes[spot.elements[-1]])
    if (
        state == "shown"
        or signature.latest.state == state
        or earlier.was_so(signature, spot, page.visibility)
    ):
        return guess, ""
    name = next(iter(signature.names), Name(form_of(spot)))
    said = "struck out" if state == "struck" else "hidden"
    if successor := successor_of(page, spot, name):
        sure = min(guess.confidence, STAND_IN_CONFIDENCE)
        return Guess(successor, sure, f"it stands in for the one that is {said}"), ""
    return None, f"it is {said}"


def objection_to(page: Page, signature: Signature, spot: Spot) -> str:
    if signature.latest.name is None:
        if subject := earlier.unknown_subject(page, signature, spot):
            return f"the page is now about {subject}"
        return "what is in its place has another name" * earlier.is_anothers(signature, spot)
    names = signature.names
    if (names[0].binds or names[0].form in ("price", "figure")) and not best_claim(
        names, spot
    ).verdict:
        wanted = ", ".join(f"“{label.text}”" for label in names[-1].labels if label.binds)
        return f"nothing is named {wanted} any more" if wanted else "the closest value is another's"
    return ""


def _favouring(signature: Signature, guesses: list[Guess]) -> list[Guess]:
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
    smaller, larger = sorted(spot.length + 8 * spot.images for spot in (one, other))
    return one.overlaps(other) and smaller >= SAME_BLOCK * larger
