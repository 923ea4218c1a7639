"""Items: the cards, tiles and entries that a list repeats, and what each is called."""

import re
from functools import lru_cache
from itertools import islice

from pagequilt.engine.following.names.sightings import (
    Sighting,
    can_be_label,
    form_of,
    phrase_at,
)
from pagequilt.engine.following.spot import Spot, read_once
from pagequilt.engine.html.outline import HEADINGS

MAX_ITEM_RUNS = 80
MAX_HEADING_RUNS = 6  # with its "[edit]"
NEIGHBOURS = 3  # on each side, with which an item is compared

_TITLE_CLASS = re.compile(r"(?i)title|name|head|label")

Slot = tuple[str, ...]  # the looks on the way from an item down to a text


def title_of_item(item: Spot, value: Spot) -> Sighting | None:
    """What tells an item from its like: the text in a slot that each fills differently."""
    if len(item.runs) < 2 or is_headed_list(item) or not (others := _neighbours(item)):
        return None
    texts, ours = item.outline.texts, _slots(item)
    if value is not item:
        place, figure = _tags(ours[value.runs.start]), form_of(value) in ("price", "figure")
        others = [
            other
            for other in others
            if any(
                _tags(slot)[:-1] == place[:-1] and (not figure or _has_digit(texts[run]))
                for run, slot in _slots(other).items()
            )
        ]
    theirs: dict[Slot, list[int]] = {}
    for other in others:
        for slot, run in {slot: run for run, slot in [*_slots(other).items()][::-1]}.items():
            theirs.setdefault(slot, []).append(run)
    slotted = (
        run for run in ours if ours[run] in theirs and (value is item or run not in value.runs)
    )
    ranked = sorted((-_prominence(ours[run]), run) for run in slotted)
    for prominence, run in islice((each for each in ranked if can_be_label(value, each[1])), 4):
        text = phrase_at(item, run, range(0) if value is item else value.runs)
        rivals = tuple(phrase_at(item, each) for each in theirs[ours[run]])
        is_shared = 2 * rivals.count(text) > len(rivals)
        if not is_shared and (prominence or run < item.runs.start + 3 or len(item.runs) < 6):
            outranked = value is not item and _prominence(ours[value.runs.start]) > max(
                2, -prominence
            )
            return None if outranked else Sighting("item", text, run, rivals, item)
    return None


def is_headed_list(spot: Spot) -> bool:
    """A list under a heading is a section, and not an item beside the other sections' lists."""
    if spot.outline.tags[spot.top] not in ("ul", "ol") or not (above := spot.sibling(-1)):
        return False
    return above.heading == above.runs.start and len(above.runs) <= MAX_HEADING_RUNS


def peers_of(item: Spot) -> list[int]:
    """The siblings of its kind, and itself."""
    return [each for each in item.siblings if _is_alike(item, each)]


def _neighbours(item: Spot) -> list[Spot]:
    near = item.siblings[max(0, item.place - NEIGHBOURS) : item.place + NEIGHBOURS + 1]
    alike = (item.spots.at(each) for each in near if each != item.top and _is_alike(item, each))
    return [each for each in alike if 1 < len(each.runs) <= MAX_ITEM_RUNS]


def _is_alike(item: Spot, other: int) -> bool:
    tags, classes = item.outline.tags, item.survey.classes
    ours, theirs = classes[item.top], classes[other]
    return tags[other] == tags[item.top] and (
        not ours or not theirs or tags[other] == "li" or not {*ours}.isdisjoint(theirs)
    )


@read_once
def _slots(item: Spot) -> dict[int, Slot]:
    outline, look = item.outline, item.survey.look
    ways: dict[int, Slot] = {item.top: ()}
    for index in range(item.top + 1, item.end):
        if outline.text_ends[index] > outline.text_starts[index]:
            ways[index] = (*ways[outline.parents[index]][-12:], look(index))
    return {run: ways[outline.text_owners[run]] for run in item.runs}


def _tags(slot: Slot) -> list[str]:
    return [look.partition(".")[0] for look in slot]


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


@lru_cache(1024)
def _prominence(slot: Slot) -> int:
    tags = _tags(slot)
    if not HEADINGS.isdisjoint(tags):
        return 3
    return 2 if _TITLE_CLASS.search("".join(slot[-2:])) else 0
