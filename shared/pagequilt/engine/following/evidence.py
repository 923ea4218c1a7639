"""The evidence for and against each candidate, as numbers for the fitted network."""

from array import array
from dataclasses import dataclass
from operator import sub

from pagequilt.engine.following.clues import CLUES, clues_of
from pagequilt.engine.following.measures import measures_of
from pagequilt.engine.following.shortcut import look_of
from pagequilt.engine.following.signature import ANCHORED, Sample, Signature, Step, Tokens
from pagequilt.engine.following.spot import Spot
from pagequilt.engine.following.survey import Survey, digest
from pagequilt.engine.html.outline import Outline

# Clues of many tokens, where it also matters how much of the candidate is new.
_PLURAL = ("text", "labels", "words", "links", "folders", "marks", "names", "inner marks", "shape")
# Clues that a menu entry or a whole column can show as well as the block.
_SIZED = ("title", "opening", "title words", "labels", "text", "folders", "names")
# Clues that are looked for anywhere on the page.
_SOUGHT = ("title", "opening", "labels", "text", "owner", "item", "twins", "record")
# Clues that may be known to belong to another block.
_RIVALS = (
    *("title", "opening", "start", "end", "text", "id", "marks", "parent marks", "outer marks"),
    *("owner", "item", "record", "heading before", "just before", "previous", "next"),
)
# Clues that turn up in another role, as when a heading moves down or out of its block.
_CROSSED = (
    *(("title", now) for now in ("start", "text", "before")),
    *(("opening", now) for now in ("start", "text", "before", "twins")),
    *(("title words", now) for now in ("folders", "names")),
    *(("owner", now) for now in ("record", "before", "text")),
    *((was, "text") for was in ("just before", "just after", "heading before", "twins")),
    ("start", "opening"),
    ("text", "record"),
    ("item", "twins"),
    ("twins", "opening"),
    ("twins", "item"),
    ("parent marks", "marks"),
    ("inner marks", "marks"),
)


def directions(width: int) -> list[int]:
    """Which way each number about a candidate may move its score: up (1), down (-1) or either.

    Holding the fit to these keeps it from learning the accidents of a few sites.
    """
    alike = [1] * (2 * (len(CLUES) + len(_SIZED) + len(_PLURAL)) + len(ANCHORED))
    known = [*alike, *[0] * len(_CROSSED), 1, 0, 0, 1, -1, *[-1] * len(_RIVALS), 1, 1, 1, 1]
    return known + [-1] * (width - len(known))  # the rest are differences in size and place


@dataclass(frozen=True)
class Evidence:
    shared: list[float]  # about the signature and the page
    each: list[list[float]]  # about each candidate
    recalls: list[dict[str, float]]  # how much of each clue each candidate shows


def weigh(signature: Signature, candidates: list[Spot]) -> Evidence:
    latest, outline = signature.latest, candidates[0].outline
    known = {name: _shares(latest.clues.get(name, {})) for name in CLUES}
    anchor = {name: _shares(signature.anchor.get(name, {})) for name in ANCHORED}
    own_marks = _shares(
        {m: s for m, s in latest.clues.get("marks", {}).items() if m in latest.own_marks}
    )
    elsewhere = set(array("I", latest.elsewhere))
    trail = _trail(outline, latest.route)

    recalls = [{n: _held(known[n], seen) for n, seen in clues_of(c).items()} for c in candidates]
    measures = [measures_of(spot) for spot in candidates]
    contested = [
        [*held.values(), *(held[name] * _size_fit(latest, sizes) for name in _SIZED)]
        for held, sizes in zip(recalls, measures, strict=True)
    ]
    nothing = [0.0] * len(contested[0])
    best = list(map(max, nothing, *contested))
    best_of = dict(zip(CLUES, best, strict=False))
    each = []
    for spot, held, ours, sizes in zip(candidates, recalls, contested, measures, strict=True):
        clues = clues_of(spot)
        rivals = (
            r for other, r in zip(candidates, contested, strict=True) if not other.overlaps(spot)
        )
        leads = map(sub, ours, map(max, nothing, nothing, *rivals))
        row = ours + [lead if lead > 0 else 0.0 for lead in leads]
        row += [held[name] / (best_of[name] + 0.02) for name in _PLURAL]
        row += [len(known[n].keys() & clues[n]) / (len(clues[n]) or 1) for n in _PLURAL]
        row += [_held(anchor[name], clues[name]) for name in ANCHORED]
        row += [_held(known[was], clues[now]) for was, now in _CROSSED]
        row += [_held(own_marks, clues[now]) for now in ("marks", "inner marks", "outer marks")]
        row += _unique_marks(spot, latest)
        row += _foreign(clues, known, elsewhere)
        row += _placement(spot, latest, trail)
        for name, value in sizes.items():
            gain = max(-1.5, min(1.5, value - latest.measures.get(name, value)))
            row += (gain, 0.0) if gain > 0 else (0.0, -gain)
        each.append(row)

    shared = best + _about_page(candidates[0].survey, latest, known, elsewhere)
    shared += [max(latest.clues.get(name, {}).values(), default=0.0) for name in CLUES]
    shared += [signature.changes.get(name, 0.0) for name in CLUES]
    shared += [min(4.0, latest.measures.get(name, 0.0)) / 2 for name in measures[0]]
    return Evidence(shared, each, recalls)


def _about_page(
    survey: Survey, latest: Sample, known: dict[str, Tokens], elsewhere: set[int]
) -> list[float]:
    """How much of the page's markup and text is still there, anywhere."""
    kept_marks = sum(mark in survey.class_lists for mark in latest.page_marks)
    return [
        kept_marks / (len(latest.page_marks) or 1),
        float(not latest.page_marks),
        len(elsewhere & survey.digests) / (len(elsewhere) or 1),
        *(_held(known[name], survey.runs_of) for name in _SOUGHT),
    ]


def _unique_marks(spot: Spot, latest: Sample) -> list[float]:
    """The strongest of the block's marks that the candidate alone has, and the strongest lost."""
    known, seen = latest.clues.get("marks", {}), clues_of(spot)["marks"]
    alone = [known[mark] for mark in seen & known.keys() if spot.survey.mark_count(mark) == 1]
    lost = [strength for mark, strength in known.items() if mark not in seen]
    return [max(alone, default=0.0) ** 2, max(lost, default=0.0) ** 2]


def _size_fit(latest: Sample, measures: dict[str, float]) -> float:
    return 1 / (1 + (measures["runs"] - latest.measures["runs"]) ** 2)


def _trail(outline: Outline, route: list[Step]) -> tuple[int, float]:
    """Where the old route leads now, and the share of its steps that look as they did."""
    index, alike = 0, 0
    for step in route:
        children = list(outline.children(index))
        if step.place >= len(children):
            return -1, 0.0
        index = children[step.place]
        alike += len(children) == step.siblings and look_of(outline.nodes[index]) == step.look
    return (index, alike / len(route)) if route else (-1, 0.0)


def _placement(spot: Spot, latest: Sample, trail: tuple[int, float]) -> list[float]:
    index, alike = trail
    there = float(index in spot.wrappers)
    return [there, there * alike, there * (alike == 1), float(latest.tag in clues_of(spot)["tags"])]


def _shares(tokens: Tokens) -> Tokens:
    total = sum([strength * strength for strength in tokens.values()]) or 1.0
    return {token: strength * strength / total for token, strength in tokens.items()}


def _held(shares: Tokens, seen: set[str] | dict[str, list[int]]) -> float:
    held = 0.0  # a plain loop: this runs a thousand times for each block, mostly on a token or two
    for token in shares:
        if token in seen:
            held += shares[token]
    return held


def _foreign(
    clues: dict[str, set[str]], known: dict[str, Tokens], elsewhere: set[int]
) -> list[float]:
    """How much of the candidate is known to have been some other block's."""
    return [
        sum([digest(token) in elsewhere for token in clues[name] - known[name].keys()])
        / (len(clues[name]) or 1)
        for name in _RIVALS
    ]
