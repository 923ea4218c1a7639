"""Whether a spot bears a name, and which spots of a page do."""

from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from pagequilt.engine.following.names.labels import (
    MAX_CLIMB,
    MAX_ITEM_RUNS,
    MAX_TILE_RUNS,
    MAX_VALUE_RUNS,
    Sighting,
    form_of,
    labels_of,
)
from pagequilt.engine.following.names.model import Label, Name
from pagequilt.engine.following.names.tables import position_of
from pagequilt.engine.following.names.wording import (
    Likeness,
    can_name,
    has_price,
    key_of,
    likeness,
    stems,
)
from pagequilt.engine.following.spot import Spot, Spots
from pagequilt.engine.following.survey import phrase_of
from pagequilt.engine.vectors import words

MAX_MENTIONS = 40  # of a label on a page, that are looked into
MAX_SPOTS = 120

_FIRM = ("own", "title", "label", "column", "item")


class Verdict(IntEnum):
    OTHER = 0  # it is something else, however alike it looks
    POSSIBLE = 1  # the name does not say; its looks must
    BEARS = 2


class Claim(NamedTuple):
    """Claims compare by their strength."""

    verdict: Verdict
    same_roles: bool = False
    likeness: int = 0  # summed over the labels that bind
    hints: int = 0  # how many of the other labels it has


def claim_of(name: Name, spot: Spot) -> Claim:
    seen = labels_of(spot)
    binding = [label for label in name.labels if label.binds]
    matches = [
        max((_match(label, spot, each) for each in seen), default=_NONE) for label in binding
    ]
    verdict = min((match.verdict for match in matches), default=Verdict.BEARS)
    if verdict is Verdict.OTHER:
        return Claim(verdict)
    hints = [
        label
        for label in name.labels
        if not label.binds and any(likeness(label.text, s.text) >= Likeness.ANNOTATED for s in seen)
    ]
    if not binding and not any(_has_hint(name, label, spot) for label in _nearest(name)):
        verdict = Verdict.POSSIBLE
    if name.labels and name.form != "block" and (stranger := _stranger(name, seen)):
        is_anothers = stranger.role == "item" and name.form in ("price", "figure") and not binding
        verdict = Verdict.OTHER if is_anothers else Verdict.POSSIBLE
    if (
        name.labels
        and name.form in ("price", "figure")
        and not binding
        and _has_other_heading(name, spot)
    ):
        verdict = Verdict.OTHER
    same_roles = all(match.same_roles for match in matches)
    return Claim(verdict, same_roles, sum(match.likeness for match in matches), len(hints))


def _nearest(name: Name) -> list[Label]:
    """Its first label. A list's first entry is no title, so then its heading counts too."""
    is_entry = [label.role for label in name.labels[:2]] == ["item", "heading"]
    return [*name.labels[: 2 if is_entry else 1]]


def _has_hint(name: Name, label: Label, spot: Spot) -> bool:
    """Whether it has a label that does not bind, and has it in the way that the block did."""
    is_of_product = name.form == "price" and name.subject and name.subject.of == "product"
    for seen in labels_of(spot):
        if seen.role == label.role and likeness(label.text, seen.text) >= Likeness.ANNOTATED:
            if label.role == "heading":
                return bool(is_of_product or (label.adjoins and seen.adjoins))
            if label.role == "item":
                return seen.item is spot and bool(label.link) and label.link == seen.link(spot)
            return label.role != "near"
    return False


def _has_other_heading(name: Name, spot: Spot) -> bool:
    """Whether a figure is in a small box with a heading that was never ours, as in a lone card."""
    known = [label.text for label in name.labels] + ([name.subject.name] if name.subject else [])
    heading = next((each for each in labels_of(spot) if each.role == "heading"), None)
    if heading is None or not can_name(heading.text):
        return False
    is_boxed = any(
        heading.run in s.runs and len(s.runs) <= MAX_TILE_RUNS for s in spot.ancestors(3)
    )
    return is_boxed and not any(likeness(text, heading.text) >= Likeness.EXTENDED for text in known)


_NONE = Claim(Verdict.OTHER)


def _stranger(name: Name, seen: list[Sighting]) -> Sighting | None:
    """The spot's nearest label, if that is none of ours, as for another value of the card."""
    for sighting in (each for each in seen if each.role in _FIRM):
        if not any(likeness(label.text, sighting.text) for label in name.labels):
            return sighting
        if sighting.role == "item":
            break
    return None


def _match(label: Label, spot: Spot, seen: Sighting) -> Claim:
    common = _common_words(label.rivals) | _common_words(seen.rivals)
    alike = likeness(label.text, seen.text, common)
    if alike is Likeness.OTHER or (label.exact and alike < Likeness.IDENTICAL):
        return _NONE
    if alike < Likeness.IDENTICAL and _is_a_rivals(label, seen, alike):
        return _NONE
    if seen.role in ("heading", "near") and label.role in _FIRM:
        # Where the spot has a title of its own, the words around that are other items'.
        if label.role == "item" and _has_other_title(label, spot):
            return _NONE
        verdict = Verdict.POSSIBLE if alike >= Likeness.ANNOTATED else Verdict.OTHER
    elif alike >= Likeness.SAME or (label.link and label.link == seen.link(spot)):
        verdict = Verdict.BEARS
    elif label.role == "column":
        verdict = Verdict.BEARS if seen.role == "column" else Verdict.OTHER
    elif alike is Likeness.ANNOTATED:
        verdict = Verdict.BEARS if label.role == "heading" else Verdict.POSSIBLE
    elif alike is Likeness.EXTENDED and not is_for_sale(seen.item or spot):
        verdict = Verdict.POSSIBLE  # among products, one word more makes another model
    else:
        verdict = Verdict.OTHER
    return Claim(verdict, label.role == seen.role, alike) if verdict else _NONE


def _has_other_title(label: Label, spot: Spot) -> bool:
    titles = [each.text for each in labels_of(spot) if each.role == "item"]
    return bool(titles) and len(spot.runs) <= MAX_ITEM_RUNS


def _is_a_rivals(label: Label, seen: Sighting, alike: Likeness) -> bool:
    """Whether it suits an old neighbour as well, or a new neighbour suits the label better."""

    def fit(old: str, new: str) -> tuple[Likeness, int]:
        return likeness(old, new), len(stems(old) & stems(new))

    ours = fit(label.text, seen.text)
    free = (new for new in seen.rivals if new not in label.rivals)
    return (
        any(fit(old, seen.text) >= ours for old in label.rivals if old not in seen.rivals)
        or any(fit(label.text, new) > ours for new in free)
        or (alike < Likeness.SAME and seen.text in label.rivals)
    )


def _common_words(rivals: tuple[str, ...]) -> set[str]:
    """Such as "County", when every row has it."""
    counts = Counter(word for rival in rivals for word in {*key_of(rival)})
    return {word for word, count in counts.items() if count >= max(3, 0.8 * len(rivals))}


def is_for_sale(item: Spot) -> bool:
    texts = item.outline.texts[item.runs.start : item.runs[:MAX_ITEM_RUNS].stop]
    return has_price(" ".join(texts))


def bearers_of(name: Name, spots: Spots, runs: int) -> dict[Spot, Claim]:
    """The shown spots that answer to a name. The block had so many runs of text."""
    labels = [label for label in name.labels if label.binds] or name.labels[:1]
    for label in sorted(labels, key=lambda label: label.role != "item")[:1]:
        near = (
            spot
            for run in _mentions(label, spots)
            for spot in _around(run, label, name, spots, runs)
        )
        shown = [spot for spot in dict.fromkeys(near) if spot.is_shown][:MAX_SPOTS]
        claims = {spot: claim_of(name, spot) for spot in shown}
        return {spot: claim for spot, claim in claims.items() if claim.verdict}
    return {}


def _mentions(label: Label, spots: Spots) -> list[int]:
    """The runs that could be the label, the most like it first."""
    survey, texts = spots.survey, spots.survey.outline.texts
    present = [word for word in key_of(label.text)[:8] if word in survey.text]
    if not present:
        return []
    runs = dict.fromkeys(survey.runs_of.get(phrase_of(label.text), [])[:MAX_MENTIONS])
    runs |= dict.fromkeys(survey.runs_with(min(present, key=survey.text.count), 4 * MAX_MENTIONS))
    if label.role == "own":
        opening = words(label.text)
        return [run for run in runs if words(texts[run][:200])[: len(opening)] == opening] or [
            run for run in runs if likeness(label.text, texts[run]) >= Likeness.ANNOTATED
        ]
    least = Likeness.RELATED if label.role == "column" else Likeness.EXTENDED
    alike = {run: likeness(label.text, texts[run][:200]) for run in runs}
    ranked = sorted(alike, key=lambda run: -alike[run])[:MAX_MENTIONS]
    return [run for run in ranked if alike[run] >= least]


def _around(run: int, label: Label, name: Name, spots: Spots, runs: int) -> Iterator[Spot]:
    """The spots that a mention could be a label of."""
    outline = spots.survey.outline
    mention = spots.at(outline.text_owners[run])
    outwards = [mention, *mention.ancestors(MAX_CLIMB)]
    position = position_of(mention)
    if label.role in ("own", "title") or (name.form == "block" and label.role == "item"):
        whole = [each for each in outwards if run - each.runs.start <= 4]
        fitting = sorted(
            whole, key=lambda each: abs(len(each.runs) - runs) / (len(each.runs) + runs)
        )
        yield from [spots.at(position[1])] if position and label.role == "item" else fitting[:2]
        return
    if position and position[2] is not None:
        table, row, cell = position
        cells = table.cells(row)
        if row in table.head and cell is not None:
            at = cells.index(cell)
            cells = [found for each in table.body[:12] for found in table.cells(each)[at : at + 1]]
        for each in map(spots.at, cells):
            yield from [each, *_values_in(each, name)] if each is not mention else ()
        return
    if name.form == "block":
        return
    for outer in outwards:
        if values := [each for each in _values_in(outer, name, run) if run not in each.runs]:
            yield from values
            return


def _values_in(outer: Spot, name: Name, run: int = 0) -> Iterator[Spot]:
    start = max(outer.runs.start, run - 8)
    for each in range(start, min(outer.runs.stop, start + MAX_ITEM_RUNS)):
        spot = outer.spots.at(outer.outline.text_owners[each])
        for value in (spot, spot.parent):
            if value and len(value.runs) <= MAX_VALUE_RUNS and form_of(value) == name.form:
                yield value
