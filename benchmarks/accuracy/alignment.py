"""Labels for free: blocks of two real snapshots that are beyond doubt the same, or gone."""

from collections import Counter
from collections.abc import Callable, Hashable

from benchmarks.accuracy.wording import is_label
from pagequilt.engine.following.spot import Spot, spots_of
from pagequilt.engine.page import Page


def spots_with_content(page: Page) -> list[Spot]:
    spots, outline = spots_of(page), page.outline
    inside = range(outline.body + 1, outline.ends[outline.body])
    found = dict.fromkeys(map(spots.at, inside))
    return [spot for spot in found if spot.top > outline.body and (spot.length > 1 or spot.images)]


def _title(spot: Spot) -> str:
    return "" if spot.title is None else spot.survey.phrases[spot.title]


def _label(spot: Spot) -> str:
    """Its title, if that is the kind that lasts."""
    return _title(spot) if len(spot.runs) > 1 and is_label(_title(spot)) else ""


def _by_id(spot: Spot) -> Hashable:
    ids = tuple(filter(None, (spot.outline.attributes[each].get("id") for each in spot.wrappers)))
    return ids and (ids, _label(spot))


def _by_classes(spot: Spot) -> Hashable:
    classes = spot.survey.classes[spot.top]
    return classes and (classes, _label(spot))


def _by_heading(spot: Spot) -> Hashable:
    titled = spot.heading is not None and spot.title == spot.heading and len(spot.runs) > 1
    look = spot.survey.look
    return titled and (_title(spot), look(spot.top), look(spot.outline.parents[spot.top]))


def _by_text(spot: Spot) -> Hashable:
    return 12 < spot.length < 5000 and (spot.outline.text_of(spot.top), bool(spot.images))


def _pairs(
    old: list[Spot], new: list[Spot], key: Callable[[Spot], Hashable]
) -> list[tuple[Spot, Spot]]:
    """Those whose key is unique on both pages."""

    def unique(spots: list[Spot]) -> dict[Hashable, Spot]:
        keys = [key(spot) for spot in spots]
        counts = Counter(keys)
        return {k: spot for k, spot in zip(keys, spots, strict=True) if k and counts[k] == 1}

    theirs = unique(new)
    return [(spot, theirs[k]) for k, spot in unique(old).items() if k in theirs]


def align(old_page: Page, new_page: Page) -> dict[int, int | None]:
    """From elements of one outline to those of another; to None for sections that are gone."""
    old, new = spots_with_content(old_page), spots_with_content(new_page)
    keys = (_by_id, _by_classes, _by_heading, _by_text)
    pairs = dict.fromkeys(pair for key in keys for pair in _pairs(old, new, key))
    for ours, theirs in list(pairs):
        children = [
            [spot.spots.at(child) for child in spot.survey.family(spot.elements[-1])[0]]
            for spot in (ours, theirs)
        ]
        pairs |= dict.fromkeys(_pairs(*children, lambda s: (s.survey.look(s.top), _label(s))))
    claims = Counter(spot for pair in pairs for spot in pair)
    aligned: dict[int, int | None] = {
        ours.top: theirs.top
        for ours, theirs in pairs
        if claims[ours] == claims[theirs] == 1
        and 1 / 6 < (ours.length + 9) / (theirs.length + 9) < 6
    }
    later = spots_of(new_page).survey
    for spot in old:
        is_section = (
            _label(spot) and _by_heading(spot) and len(spot.twins) > 1 and len(spot.runs) > 3
        )
        if is_section and spot not in claims and _title(spot) not in later.text:
            phrases = [spot.survey.phrases[run] for run in spot.runs]
            own = [phrase for phrase in phrases if spot.survey.phrase_count(phrase) == 1]
            if len(own) > 2 and not any(phrase in later.runs_of for phrase in own):
                aligned[spot.top] = None
    return aligned
