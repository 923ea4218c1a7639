"""The evidence for and against each candidate, as numbers for the fitted network."""

from array import array
from dataclasses import dataclass

from pagequilt.engine.following.clues import CLUES, clues_of
from pagequilt.engine.following.measures import measures_of
from pagequilt.engine.following.signature import ANCHORED, Signature, Tokens
from pagequilt.engine.following.spot import Spot
from pagequilt.engine.following.survey import digest

# Where it also matters how much of the candidate is new.
_TWO_SIDED = ("text", "words", "links", "folders", "marks", "names", "inner marks", "shape")


@dataclass(frozen=True)
class Evidence:
    shared: list[float]  # about the signature and the page
    each: list[list[float]]  # about each candidate
    recalls: list[dict[str, float]]  # how much of each clue each candidate shows


def weigh(signature: Signature, candidates: list[Spot]) -> Evidence:
    latest, survey = signature.latest, candidates[0].survey
    known = {name: _shares(latest.clues.get(name, {})) for name in CLUES}
    anchor = {name: _shares(signature.anchor.get(name, {})) for name in ANCHORED}
    elsewhere = set(array("I", latest.elsewhere))

    recalls = [[_held(known[n], seen) for n, seen in clues_of(c).items()] for c in candidates]
    nothing = [0.0] * len(CLUES)
    each = []
    for spot, own in zip(candidates, recalls, strict=True):
        clues = clues_of(spot)
        rivals = [
            r for other, r in zip(candidates, recalls, strict=True) if not other.overlaps(spot)
        ]
        best_rival = map(max, nothing, nothing, *rivals)
        row = own + [max(0.0, ours - theirs) for ours, theirs in zip(own, best_rival, strict=True)]
        row += [len(known[n].keys() & clues[n]) / (len(clues[n]) or 1) for n in _TWO_SIDED]
        row += [_held(anchor[name], clues[name]) for name in ANCHORED]
        row += _crossed(signature, known, spot)
        row += _foreign(spot, known, elsewhere)
        for name, value in measures_of(spot).items():
            difference = value - latest.measures.get(name, value)
            row += (min(1.5, max(0.0, difference)), min(1.5, max(0.0, -difference)))
        each.append(row)

    shared = list(map(max, nothing, *recalls))
    shared += [max(latest.clues.get(name, {}).values(), default=0.0) for name in CLUES]
    shared += [signature.changes.get(name, 0.0) for name in CLUES]
    shared += [min(4.0, latest.measures.get(name, 0.0)) / 2 for name in measures_of(candidates[0])]
    shared += [
        sum(mark in survey.class_lists for mark in latest.page_marks)
        / (len(latest.page_marks) or 1),
        float(not latest.page_marks),
        len(elsewhere.intersection(survey.digests)) / (len(elsewhere) or 1),
        *(_held(known[name], survey.runs_of) for name in ("title", "text", "owner", "record")),
    ]
    return Evidence(shared, each, [dict(zip(CLUES, own, strict=True)) for own in recalls])


def _shares(tokens: Tokens) -> Tokens:
    total = sum([strength * strength for strength in tokens.values()]) or 1.0
    return {token: strength * strength / total for token, strength in tokens.items()}


def _held(shares: Tokens, seen: set[str] | dict[str, list[int]]) -> float:
    return sum([share for token, share in shares.items() if token in seen])


def _crossed(signature: Signature, known: dict[str, Tokens], spot: Spot) -> list[float]:
    """Clues that turn up in another role, as when a heading moves down or out of its block."""
    clues, latest = clues_of(spot), signature.latest
    own_marks = dict.fromkeys(latest.own_marks, 1 / (len(latest.own_marks) or 1))
    return [
        _held(known["title"], clues["start"]),
        _held(known["title"], clues["text"]),
        _held(known["title"], clues["before"]),
        _held(known["title words"], clues["folders"] | clues["names"]),
        _held(known["owner"], clues["record"] | clues["before"]),
        _held(known["owner"], clues["text"]),
        _held(known["just before"], clues["text"]),
        _held(known["just after"], clues["text"]),
        _held(known["heading before"], clues["text"]),
        _held(known["text"], clues["record"]),
        _held(known["marks"], clues["inner marks"]),
        _held(known["marks"], clues["outer marks"]),
        _held(known["parent marks"], clues["marks"]),
        _held(known["inner marks"], clues["marks"]),
        _held(own_marks, clues["marks"]),
        float(latest.tag in clues["tags"]),
    ]


def _foreign(spot: Spot, known: dict[str, Tokens], elsewhere: set[int]) -> list[float]:
    """How much of the candidate is known to have been some other block's."""
    clues = clues_of(spot)
    return [
        sum([digest(token) in elsewhere for token in clues[name] - known[name].keys()])
        / (len(clues[name]) or 1)
        for name in (
            *("title", "start", "end", "text", "id", "marks", "parent marks", "outer marks"),
            *("owner", "record", "heading before", "just before", "previous", "next"),
        )
    ]
