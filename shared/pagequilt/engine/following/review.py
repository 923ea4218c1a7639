"""Plain rules that overrule the network where too few of its examples speak."""

from math import log
from typing import NamedTuple

from pagequilt.engine.following.clues import clues_of
from pagequilt.engine.following.measures import measures_of
from pagequilt.engine.following.reasons import CHANGED, SAME
from pagequilt.engine.following.signature import RARE, Signature
from pagequilt.engine.following.spot import Spot

# Showing the wrong block is worse than showing yesterday's right one.
MIN_CONFIDENCE = 0.7
MIN_CONFIDENCE_TO_LEARN = 0.85
UNLIKELY = 0.1  # no rule raises a guess from below this
SAME_SIZE = log(1.25)  # sizes are kept as logarithms


class Guess(NamedTuple):
    spot: Spot
    confidence: float
    recalls: dict[str, float]


def reviewed(signature: Signature, guesses: list[Guess]) -> list[Guess]:
    """The same guesses, the answer first."""
    best, *others = guesses
    if (
        _is_contradicted(signature, guesses)
        or _is_only_a_namesake(signature, best)
        or any(each.confidence >= UNLIKELY and _is_double(signature, best, each) for each in others)
    ):
        return [best._replace(confidence=best.confidence / 2), *others]
    if best.confidence >= MIN_CONFIDENCE:
        return guesses
    for guess in guesses:
        if _keeps_heading_and_text(signature, guess, guesses):
            return _answered_by(guess, MIN_CONFIDENCE_TO_LEARN, guesses)
    if (
        _fills_its_slot(signature, best)
        or _grew_in_place(best)
        or _alone_follows_its_heading(signature, guesses)
    ):
        return _answered_by(best, MIN_CONFIDENCE, guesses)
    return guesses


def _answered_by(answer: Guess, confidence: float, guesses: list[Guess]) -> list[Guess]:
    rest = [guess for guess in guesses if guess is not answer]
    return [answer._replace(confidence=confidence), *rest]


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
    return bool((named and renamed) or (lasting and moved)) or _has_left_its_label(signature, best)


def _is_double(signature: Signature, guess: Guess, other: Guess) -> bool:
    """Whether a name that only the block had is now on two that differ, with no more for either."""
    latest, text_of = signature.latest, guess.spot.outline.text_of
    name = "title" if latest.measures["titled"] else "owner"
    was_unique = max(latest.clues.get(name, {}).values(), default=0.0) >= RARE
    if not was_unique or guess.recalls[name] < SAME or guess.spot.overlaps(other.spot):
        return False
    telling = (name, "text", "words", "links", "marks", "parent marks", "column", "item", "shape")
    as_good = all(other.recalls[clue] >= guess.recalls[clue] for clue in telling)
    return as_good and text_of(guess.spot.top) != text_of(other.spot.top)


def _has_left_its_label(signature: Signature, best: Guess) -> bool:
    """A figure says nothing of itself. If its label is still there, it would be beside that."""
    latest, survey = signature.latest, best.spot.survey
    is_figure = len(latest.clues.get("words", ())) <= 3 and latest.measures["title digits"] > 0
    labelled = latest.measures["owner titled"] and signature.changes.get("owner", 0.0) < CHANGED
    stays = any(map(survey.phrase_count, latest.clues.get("owner", ())))
    apart = max(best.recalls[clue] for clue in ("owner", "record", "heading before")) < CHANGED
    return bool(is_figure and labelled and stays and apart and not _has_mark(signature, best.spot))


def _fills_its_slot(signature: Signature, best: Guess) -> bool:
    """A block that has been seen to change wholly in one place needs no old text to be found."""
    changes, latest = signature.changes, signature.latest

    def keeps(*clues: str) -> bool:
        return all(best.recalls[clue] >= SAME for clue in clues if clue in latest.clues)

    is_slot = changes.get("opening", 0.0) >= SAME and "path" not in changes
    in_place = keeps("path", "tags", "marks", "shape", "parent marks")
    # Or it might be a look-alike that has moved up into the place.
    as_many = abs(measures_of(best.spot)["twins"] - latest.measures["twins"]) < 0.01
    is_itself = _has_mark(signature, best.spot) or (
        as_many and keeps("previous marks", "next marks")
    )
    is_large = len(best.spot.runs) > 3 and best.spot.item is None
    return is_slot and in_place and is_itself and is_large and best.confidence >= UNLIKELY


def _has_mark(signature: Signature, spot: Spot) -> bool:
    """A class or attribute that nothing else on the page had, or has."""
    known = signature.latest.clues.get("marks", {})
    rare = (mark for mark in clues_of(spot)["marks"] if known.get(mark, 0.0) >= RARE)
    return any(spot.survey.mark_count(mark) == 1 for mark in rare)


def _grew_in_place(best: Guess) -> bool:
    """With its text and both of its neighbours, it has not been merged into something larger."""
    kept = all(best.recalls[clue] >= SAME for clue in ("text", "path", "previous", "next"))
    return kept and len(best.spot.runs) > 3 and best.confidence >= MIN_CONFIDENCE / 2


def _alone_follows_its_heading(signature: Signature, guesses: list[Guess]) -> bool:
    """Where the doubt is only which of several it is, a list goes with the heading above it."""
    best, *others = guesses
    is_there = sum(guess.confidence for guess in guesses) >= MIN_CONFIDENCE_TO_LEARN
    headed = signature.latest.measures["owner titled"] and best.confidence >= 0.5
    kept = all(best.recalls[clue] >= SAME for clue in ("owner", "just before", "tags", "shape"))
    likely = (guess for guess in others if guess.confidence >= UNLIKELY)
    rivalled = any(guess.recalls["owner"] >= CHANGED for guess in likely)
    return bool(is_there and headed and kept and not rivalled)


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
    if not (titled and guess.recalls["text"] >= 0.5 and same_size and likely) or rivalled:
        return False
    return not any(_is_double(signature, guess, other) for other in guesses)
