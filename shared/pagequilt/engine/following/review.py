"""Plain rules that overrule the network where too few of its examples speak."""

from math import log
from typing import NamedTuple

from pagequilt.engine.following.measures import measures_of
from pagequilt.engine.following.reasons import CHANGED, SAME
from pagequilt.engine.following.signature import Signature
from pagequilt.engine.following.spot import Spot

# Showing the wrong block is worse than showing yesterday's right one.
MIN_CONFIDENCE = 0.7
MIN_CONFIDENCE_TO_LEARN = 0.85
SAME_SIZE = log(1.25)  # sizes are kept as logarithms


class Guess(NamedTuple):
    spot: Spot
    confidence: float
    recalls: dict[str, float]


def reviewed(signature: Signature, guesses: list[Guess]) -> list[Guess]:
    """The same guesses, the answer first."""
    best, *others = guesses
    if _is_contradicted(signature, guesses) or _is_only_a_namesake(signature, best):
        return [best._replace(confidence=best.confidence / 2), *others]
    if best.confidence >= MIN_CONFIDENCE:
        return guesses
    for guess in guesses:
        if _keeps_heading_and_text(signature, guess, guesses):
            rest = [other for other in guesses if other is not guess]
            return [guess._replace(confidence=MIN_CONFIDENCE_TO_LEARN), *rest]
    if _fills_its_slot(signature, best):
        return [best._replace(confidence=MIN_CONFIDENCE), *others]
    return guesses


def _is_contradicted(signature: Signature, guesses: list[Guess]) -> bool:
    """Whether the likeliest value is plainly another's, however well it fills the old place."""
    best, latest = guesses[0], signature.latest
    if len(best.spot.runs) != 1:
        return False
    # Its row or card now has another name, while the others have kept theirs.
    named = latest.measures.get("item named") and signature.changes.get("item", 0.0) < CHANGED
    renamed = max(best.recalls["item"], best.recalls["owner"]) < CHANGED <= best.recalls["twins"]
    # Its sentence is still there, in a look-alike beside it.
    lasting = (
        len(latest.clues.get("words", ())) > 5 and signature.changes.get("words", 0.0) < CHANGED
    )
    twins = (guess for guess in guesses[1:] if guess.spot.top in best.spot.twins)
    moved = best.recalls["words"] < CHANGED and any(t.recalls["words"] >= SAME for t in twins)
    return bool((named and renamed) or (lasting and moved))


def _fills_its_slot(signature: Signature, best: Guess) -> bool:
    """A block that has been seen to change wholly in one place needs no old text to be found."""
    changes = signature.changes
    is_slot = changes.get("opening", 0.0) >= SAME and "path" not in changes
    frame = ("path", "marks", "shape", "parent marks", "previous marks", "next marks")
    in_place = all(best.recalls[clue] >= SAME for clue in frame)
    is_large = len(best.spot.runs) > 3 and best.spot.item is None
    return is_slot and in_place and is_large and best.confidence >= MIN_CONFIDENCE / 2


def _is_only_a_namesake(signature: Signature, best: Guess) -> bool:
    """A section's name often lives on in a menu: no heading there, and none of its content."""
    latest, recalls = signature.latest, best.recalls
    demoted = latest.measures.get("titled") and best.spot.title != best.spot.heading
    rest = ("text", "words", "links", "folders", "id", "marks", "inner marks")
    nothing_else = all(recalls[clue] < CHANGED for clue in rest)
    return bool(demoted and latest.clues.get("folders") and nothing_else)


def _keeps_heading_and_text(signature: Signature, guess: Guess, guesses: list[Guess]) -> bool:
    """With its heading, half of its text and its size, a block is itself under any markup."""
    was, now = signature.latest.measures, measures_of(guess.spot)
    titled = was.get("titled") and guess.recalls["title"] >= SAME
    # Another heading would mean that it has taken in a neighbour.
    same_size = all(abs(now[size] - was[size]) <= SAME_SIZE for size in ("runs", "headings"))
    rivalled = any(
        other.recalls["title"] >= SAME and other.confidence > guess.confidence / 4
        for other in guesses
        if not other.spot.overlaps(guess.spot)
    )
    likely = guess.confidence >= MIN_CONFIDENCE / 2
    return bool(titled and guess.recalls["text"] >= 0.5 and same_size and likely and not rivalled)
