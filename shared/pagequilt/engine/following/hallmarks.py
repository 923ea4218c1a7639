"""What a block is known by, and the favour shown to the one spot that has it.

Where a name does not settle the matter, it still counts: it multiplies the network's odds.
"""

from collections.abc import Sequence
from math import log1p

from pagequilt.engine.following import earlier
from pagequilt.engine.following.clues import clues_of
from pagequilt.engine.following.names.claims import Claim, Verdict, claim_of
from pagequilt.engine.following.names.labels import labels_of
from pagequilt.engine.following.names.model import Name
from pagequilt.engine.following.names.sightings import MAX_VALUE_RUNS, form_of, text_of
from pagequilt.engine.following.reasons import CHANGED, SAME
from pagequilt.engine.following.shortcut import gist_of
from pagequilt.engine.following.signature import RARE, Sample, Signature, recall
from pagequilt.engine.following.spot import Spot

NAME_ODDS = 8  # how many times likelier a spot is for having a hallmark
RIVAL_SHARE = 0.15  # of the likeliest one's odds, from which another is its rival
SAME_LENGTH = 0.4  # lengths are kept as logarithms: this is about half as long again


def odds_for(signature: Signature, guesses: Sequence[tuple[Spot, float]]) -> list[float]:
    """New odds for spots, given with the network's, the likeliest first."""
    odds = [chance for _, chance in guesses]
    for has in (_says_its_words, _opens_as_it_did, _fills_its_place, _bears_its_name):
        having = {at: each for at, each in enumerate(guesses) if has(signature, each[0])}
        if not having:
            continue
        best, most = next(iter(having.values()))
        likely = {
            at: (spot, chance)
            for at, (spot, chance) in having.items()
            if chance >= RIVAL_SHARE * most or (spot.heading is not None and spot.top in best.twins)
        }
        rivals = [spot for spot, _ in likely.values() if not spot.overlaps(best)]
        for at, (_, chance) in likely.items():
            if not rivals:
                odds[at] = chance * NAME_ODDS
            elif has is _bears_its_name and chance >= RIVAL_SHARE * most:
                # A name that two different blocks have chooses neither.
                odds[at] = chance if text_of(best) in map(text_of, rivals) else most
    return odds


def best_claim(names: Sequence[Name], spot: Spot) -> Claim:
    return max((claim_of(name, spot) for name in names), default=Claim(Verdict.POSSIBLE))


def _bears_its_name(signature: Signature, spot: Spot) -> bool:
    """Words beside a spot are beside its neighbours too, so then it must also look the part."""
    names, latest = signature.names, signature.latest
    if latest.name is None:
        is_alike = is_named_inside(spot) or has_its_look(spot, latest)
        return is_alike and earlier.bears_its_name(signature, spot)
    if best_claim(names, spot).verdict is not Verdict.BEARS:
        return False
    if names[0].labels[0].role != "heading" and is_named_inside(spot):
        return True
    is_alike = is_redesigned(spot, latest) and form_of(spot) == names[0].form
    return is_alike or has_its_look(spot, latest)


def _says_its_words(signature: Signature, spot: Spot) -> bool:
    """A text that does not change wholly is its own name."""
    known, latest = signature.latest.clues.get("words", {}), signature.latest
    lasts = len(known) > 5 and signature.changes.get("words", 0.0) < CHANGED
    is_as_long = abs(log1p(spot.length / 4) - latest.measures["length"]) < SAME_LENGTH
    return lasts and is_as_long and recall(known, clues_of(spot)["words"]) >= SAME


def _opens_as_it_did(signature: Signature, spot: Spot) -> bool:
    """Words at its start that have lasted, and that nothing else had, serve as a title."""
    known = signature.latest.clues.get("start", {})
    is_whole = signature.samples > 1 and len(spot.runs) > max(
        MAX_VALUE_RUNS, signature.latest.runs / 2
    )
    return is_whole and any(known.get(each, 0.0) >= RARE for each in clues_of(spot)["opening"])


def _fills_its_place(signature: Signature, spot: Spot) -> bool:
    """A block that has been seen to change wholly in one place has that place for its name."""
    known, changes, seen = signature.latest.clues, signature.changes, clues_of(spot)
    is_a_place = changes.get("opening", 0.0) >= SAME and "path" not in changes
    place = (clue for clue in ("path", "tags", "parent marks") if clue in known)
    return is_a_place and all(recall(known[clue], seen[clue]) >= SAME for clue in place)


def is_named_inside(spot: Spot) -> bool:
    return any(each.role == "own" or each.item is spot for each in labels_of(spot))


def has_its_look(spot: Spot, latest: Sample) -> bool:
    """Its tag, and half of its classes."""
    clues = clues_of(spot)
    classes = {mark for mark in latest.own_marks if mark.startswith(".")}
    return latest.tag in clues["tags"] and 2 * len(classes & clues["marks"]) >= len(classes)


def has_its_text(spot: Spot, latest: Sample) -> bool:
    return gist_of(spot.outline.nodes[spot.top]) == latest.gist


def is_redesigned(spot: Spot, latest: Sample) -> bool:
    """Whether most of the page's classes are new."""
    classes = spot.survey.class_lists
    kept = sum(mark in classes for mark in latest.page_marks)
    return 2 * kept < len(latest.page_marks) if latest.page_marks else bool(classes)
