"""Labels for free: blocks of two real snapshots that are beyond doubt the same, or gone."""

from collections import Counter
from collections.abc import Callable, Hashable

from benchmarks.accuracy.wording import is_label
from pagequilt.engine.following.spot import Spot, spots_of
from pagequilt.engine.html.page import Page


def spots_with_content(page: Page) -> list[Spot]:
    spots, outline = spots_of(page), page.outline
    inside = range(outline.body + 1, outline.ends[outline.body])
    found = dict.fromkeys(map(spots.at, inside))
    return [spot for spot in found if spot.top > outline.body and (spot.length > 1 or spot.images)]


def _title(spot: Spot) -> str:
    return "" if spot.title is None else spot.survey.phrases[spot.title]


def lasting_labels(pages: list[Page]) -> set[str]:
    """Short phrases that a site keeps for months, as it does not keep a story's kicker."""
    counts = Counter(phrase for page in pages for phrase in spots_of(page).survey.runs_of)
    return {phrase for phrase, count in counts.items() if count > 3 and is_label(phrase)}


def _by_id(spot: Spot) -> Hashable:
    return tuple(filter(None, (spot.outline.attributes[each].get("id") for each in spot.wrappers)))


def _by_classes(spot: Spot) -> Hashable:
    """Its classes, if one of them names it rather than varies a common look."""
    survey, classes = spot.survey, spot.survey.classes[spot.top]
    named = any(survey.mark_count(mark) == 1 for mark in classes)
    return named and (classes, survey.look(spot.outline.parents[spot.top]))


def _by_heading(spot: Spot) -> Hashable:
    titled = spot.heading is not None and spot.title == spot.heading and len(spot.runs) > 1
    look = spot.survey.look
    return titled and (_title(spot), look(spot.top), look(spot.outline.parents[spot.top]))


def _by_section(spot: Spot) -> Hashable:
    """A named section among its like, whatever its markup: these outlive redesigns."""
    opening = "" if spot.opening is None else spot.survey.phrases[spot.opening]
    has_stories = len(spot.runs) > 5 and spot.length > 15 * len(spot.runs)
    peers = [peer for peer in spot.title_peers if spot.top <= peer < spot.end]
    alone = len(peers) == 1 < len(spot.title_peers)
    return has_stories and alone and len(spot.twins) > 2 and is_label(opening) and opening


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


def align(old_page: Page, new_page: Page, lasting: set[str]) -> dict[int, int | None]:
    """From elements of one outline to those of another; to None for sections that are gone."""

    def label(spot: Spot) -> str:
        return _title(spot) if len(spot.runs) > 1 and _title(spot) in lasting else ""

    old, new = spots_with_content(old_page), spots_with_content(new_page)
    keys = (_by_id, _by_classes, _by_heading, _by_section, _by_text)
    found = (pair for key in keys for pair in _pairs(old, new, key))
    # Markup that now has another section's name has been reused.
    pairs = {pair: None for pair in found if len({*map(label, pair)} - {""}) < 2}
    for ours, theirs in list(pairs):
        children = [
            [spot.spots.at(child) for child in spot.survey.family(spot.elements[-1])[0]]
            for spot in (ours, theirs)
        ]
        pairs |= dict.fromkeys(_pairs(*children, lambda s: (s.survey.look(s.top), label(s))))
    claims = Counter(spot for pair in pairs for spot in pair)
    aligned: dict[int, int | None] = {}
    for ours, theirs in pairs:
        if (
            claims[ours] == claims[theirs] == 1
            and 0.1 < (ours.length + 9) / (theirs.length + 9) < 10
        ):
            looks = [[*map(spot.survey.look, spot.elements)] for spot in (ours, theirs)]
            depth = len(ours.elements) if looks[0] == looks[1] else 1
            aligned |= dict(zip(ours.elements[:depth], theirs.elements, strict=False))
    later = spots_of(new_page).survey
    for spot in old:
        is_section = (
            label(spot) and _by_heading(spot) and len(spot.twins) > 1 and len(spot.runs) > 3
        )
        if is_section and spot not in claims and _title(spot) not in later.text:
            phrases = [spot.survey.phrases[run] for run in spot.runs]
            own = [phrase for phrase in phrases if spot.survey.phrase_count(phrase) == 1]
            if len(own) > 2 and not any(phrase in later.runs_of for phrase in own):
                aligned[spot.top] = None
    return aligned
