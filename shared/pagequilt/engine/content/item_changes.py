"""Which items came, went, changed or moved."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from pagequilt.engine.content.aligning import unique_pairs
from pagequilt.engine.content.gist import Gists
from pagequilt.engine.content.model import Content, Item, Line
from pagequilt.engine.content.targets import link_target, picture_target

_NUMBER = re.compile(r"[-+−]?\d[\d.,]*")


@dataclass(frozen=True)
class ItemChanges:
    added: list[Item]
    removed: list[Item]
    changed: list[tuple[Item, Item]]
    reordered: bool


def compare_items(old: Content, new: Content, gists: Gists) -> ItemChanges:
    pairs: dict[int, int] = {}  # from the new item's place to the old one's
    before, after = ([_lines(side, item) for item in side.items] for side in (old, new))

    def pair_equals(key: Callable[[tuple[Line, ...]], Hashable]) -> None:
        taken = set(pairs.values())
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for place, lines in enumerate(before):
            if place not in taken:
                waiting[key(lines)].append(place)
        for place, lines in enumerate(after):
            if place not in pairs and waiting and (equals := waiting.get(key(lines))):
                pairs[place] = equals.popleft()

    pair_equals(lambda lines: lines)
    pair_equals(gists.of_all)
    for key in _SAME_ITEM:
        if len(pairs) < min(len(before), len(after)):
            _pair_by(key, old.items, new.items, pairs)

    kept = sorted(pairs.items())
    taken = set(pairs.values())
    added = [item for place, item in enumerate(new.items) if place not in pairs]
    removed = [item for place, item in enumerate(old.items) if place not in taken]
    return ItemChanges(
        added=_not_loose_in(old, added, new, gists),
        removed=_not_loose_in(new, removed, old, gists),
        changed=[
            (old.items[was], new.items[place])
            for place, was in kept
            if not gists.read_the_same(before[was], after[place])
        ],
        reordered=any(first[1] > second[1] for first, second in pairwise(kept)),
    )


def _lines(content: Content, item: Item) -> tuple[Line, ...]:
    return content.lines[item.start : item.end]


# What shows two unequal items to be one, in order. None where an item has nothing of the kind.
_SAME_ITEM: tuple[Callable[[Item], Hashable], ...] = (
    lambda item: item.link and (link_target(item.link), item.title),
    lambda item: item.link and link_target(item.link),  # a headline was edited
    lambda item: item.cells or (item.image and picture_target(item.image)),  # a link was
    lambda item: None if item.link else item.title or None,  # a row's figures were
    lambda item: None if item.link else _label_of(item),  # "Gold: 12" became "Gold: 13"
)


def _label_of(item: Item) -> str | None:
    label = _NUMBER.sub("", item.title)
    is_name = label.replace(" ", "").isalnum() and not _NUMBER.match(item.title)  # "Release 2"
    return None if is_name else label


def _pair_by(
    key: Callable[[Item], Hashable], old: Sequence[Item], new: Sequence[Item], pairs: dict[int, int]
) -> None:
    taken = set(pairs.values())
    keys = [key(item) for item in old]
    for was, place in unique_pairs(keys, [key(item) for item in new]):
        if keys[was] and place not in pairs and was not in taken:
            pairs[place] = was


def _not_loose_in(other: Content, items: list[Item], own: Content, gists: Gists) -> list[Item]:
    """Leave out items that the other version has too, though not as items.

    A lone card is not known for an item until a second joins it.
    """
    if not items:
        return items
    inside = {at for item in other.items for at in range(item.start, item.end)}

    def key(line: Line) -> Hashable:
        return gists.of(line).letters or gists.of(line)

    loose = {key(line) for at, line in enumerate(other.lines) if at not in inside}
    return [item for item in items if not all(key(line) in loose for line in _lines(own, item))]
