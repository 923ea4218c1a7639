"""Whether a spot bears a name."""

from collections import Counter
from enum import IntEnum
from typing import NamedTuple

from pagequilt.engine.following.clues import clues_of
from pagequilt.engine.following.names.items import MAX_ITEM_RUNS
from pagequilt.engine.following.names.labels import MAX_TILE_RUNS, labels_of
from pagequilt.engine.following.names.model import Label, Name, Role
from pagequilt.engine.following.names.sightings import Sighting, form_of, text_of
from pagequilt.engine.following.names.wording import (
    Likeness,
    can_name,
    has_price,
    key_of,
    likeness,
    stems,
    uncounted,
)
from pagequilt.engine.following.spot import Spot

_FIRM = ("own", "title", "text", "label", "column", "item")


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
    if name.form == "price" and form_of(spot) == "figure" and "%" in text_of(spot):
        return _NONE  # a saving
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
        had_title = any(label.role == "item" for label in binding)
        is_anothers = stranger.role == "item" and name.form in ("price", "figure") and not had_title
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
    is_of_product = name.form == "price" and name.is_of_product
    for seen in labels_of(spot):
        if seen.role == label.role == "columns":
            return _match_columns(label, seen).verdict is Verdict.BEARS
        if seen.role == label.role and likeness(label.text, seen.text) >= Likeness.ANNOTATED:
            if label.role == "heading":
                return is_of_product or (label.adjoins and seen.adjoins)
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
    if "h1" in clues_of(spot.spots.at(spot.outline.text_owners[heading.run]))["tags"]:
        return False  # the page's subject is judged by itself
    is_boxed = any(
        heading.run in s.runs and len(s.runs) <= MAX_TILE_RUNS for s in spot.ancestors(3)
    )
    return is_boxed and not any(likeness(text, heading.text) >= Likeness.EXTENDED for text in known)


_NONE = Claim(Verdict.OTHER)


def _stranger(name: Name, seen: list[Sighting]) -> Sighting | None:
    """The spot's nearest label, if that is none of ours, as for another value of the card."""
    for sighting in (each for each in seen if each.role in _FIRM and each.role != "text"):
        if not any(likeness(label.text, sighting.text) for label in name.labels):
            return sighting
        if sighting.role == "item":
            break
    return None


def _match(label: Label, spot: Spot, seen: Sighting) -> Claim:
    if "columns" in (label.role, seen.role):
        return _match_columns(label, seen)
    common = _common_words(label.rivals) | _common_words(seen.rivals)
    alike = likeness(label.text, seen.text, common)
    if alike is Likeness.RELATED and not is_for_sale(seen.item or spot):
        alike = min(Likeness.SAME, likeness(uncounted(label.text), uncounted(seen.text), common))
    if alike is Likeness.OTHER or (label.exact and alike < Likeness.IDENTICAL):
        return _NONE
    if alike < Likeness.IDENTICAL and _is_a_rivals(label, seen, alike):
        return _NONE
    if seen.role in ("heading", "near") and label.role in _FIRM:
        # Where the spot has a title of its own, the words around that are other items'.
        if label.role == "item" and _has_a(spot, "item"):
            return _NONE
        verdict = Verdict.POSSIBLE if alike >= Likeness.ANNOTATED else Verdict.OTHER
    elif seen.role == "near":
        is_contested = label.role == "heading" and _has_a(spot, "heading")
        verdict = Verdict.OTHER if is_contested or alike < Likeness.ANNOTATED else Verdict.POSSIBLE
    elif alike >= Likeness.SAME or (label.link and label.link == seen.link(spot)):
        verdict = Verdict.BEARS
    elif label.role == "column":
        verdict = Verdict.BEARS if seen.role == "column" else Verdict.OTHER
    elif alike is Likeness.ANNOTATED:
        verdict = Verdict.BEARS if label.role in ("heading", "title") else Verdict.POSSIBLE
    elif alike is Likeness.EXTENDED and not is_for_sale(seen.item or spot):
        verdict = Verdict.POSSIBLE  # among products, one word more makes another model
    else:
        verdict = Verdict.OTHER
    return Claim(verdict, label.role == seen.role, alike) if verdict else _NONE


def _has_a(spot: Spot, role: Role) -> bool:
    return any(each.role == role for each in labels_of(spot))


def _match_columns(label: Label, seen: Sighting) -> Claim:
    """A table is the same with half of its columns, in any order."""
    ours, theirs = ({*map(key_of, (each.text, *each.rivals))} for each in (label, seen))
    if label.role != seen.role or not (shared := len(ours & theirs)):
        return _NONE
    is_most = 2 * shared >= min(len(ours), len(theirs)) and 3 * shared > len(ours)
    return Claim(Verdict.BEARS if is_most else Verdict.POSSIBLE, True, shared)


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
