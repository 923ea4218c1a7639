"""Which items came, went, changed or moved."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import filterfalse, pairwise, product

from pagequilt.engine.content.ages import without_ages
from pagequilt.engine.content.aligning import align, stretches, unique_pairs
from pagequilt.engine.content.gist import Gists
from pagequilt.engine.content.item_ids import ItemIds, dates_in, departed
from pagequilt.engine.content.item_titles import naming_cells
from pagequilt.engine.content.model import Content, Item, Line
from pagequilt.engine.content.targets import link_target, picture_target
from pagequilt.engine.content.typos import is_correction, words_of

_NUMBER = re.compile(r"[-+−]?\d[\d.,]*")
_MOST_NAMING_CELLS = 3
_MOST_TRIES = 400  # pairs of items in one gap that are searched for a correction

Lines = tuple[Line, ...]
Pairs = dict[int, int]  # from the new item's place to the old one's


@dataclass(frozen=True)
class ItemChanges:
    added: list[Item]
    returned: set[Item]  # those of the added that were in the list earlier
    removed: list[Item]
    changed: list[tuple[Item, Item]]
    reordered: bool
    old_ids: ItemIds
    new_ids: ItemIds
    pairs: Pairs

    @property
    def new(self) -> list[Item]:
        return [item for item in self.added if item not in self.returned]

    def departed(self) -> bytes:
        return self.old_ids.memory_after(self.removed, self.returned, self.new_ids)


def compare_items(old: Content, new: Content, gists: Gists) -> ItemChanges:
    pairs: Pairs = {}
    written = _lines_by_item(new.lines, new.items)
    before, after = _whole_lines(old), _whole_lines(new, written)
    _pair_keys(old.items, new.items, pairs)
    _pair_equals(tuple, before, after, pairs)
    _pair_equals(gists.of_all, before, after, pairs)
    # Clips of format 1 have their rows only as written, without the cells that span into them.
    if written != after:
        _pair_equals(gists.of_all, before, written, pairs)
    if len(pairs) < min(len(before), len(after)):
        guessed = dict(pairs)
        _pair_edited(old.items, new.items, guessed)
        for place, was in guessed.items():
            # Items with two keys are two items, however alike they read.
            if len({old.items[was].key, new.items[place].key} - {""}) < 2:
                pairs[place] = was

    kept = sorted(pairs.items())
    taken = set(pairs.values())
    added = [item for place, item in enumerate(new.items) if place not in pairs]
    added = _not_loose_in(old, added, new, gists)
    removed = [item for place, item in enumerate(old.items) if place not in taken]
    new_ids, gone = ItemIds(new), set(departed(old))
    return ItemChanges(
        added=added,
        returned={item for item in added if gone and new_ids.is_among(item, gone)},
        removed=_not_loose_in(new, removed, old, gists),
        changed=[
            (old.items[was], new.items[place])
            for place, was in kept
            if before[was] != after[place]
            and not any(gists.read_the_same(before[was], now[place]) for now in (after, written))
        ],
        reordered=any(first[1] > second[1] for first, second in pairwise(kept)),
        old_ids=ItemIds(old),
        new_ids=new_ids,
        pairs=pairs,
    )


def _lines_by_item(lines: Lines, items: Sequence[Item]) -> list[Lines]:
    return [lines[item.start : item.end] for item in items]


def _whole_lines(content: Content, written: list[Lines] | None = None) -> list[Lines]:
    lines = tuple([line.whole or line for line in content.lines])
    return written if written and lines == content.lines else _lines_by_item(lines, content.items)


def _pair_keys(old: Sequence[Item], new: Sequence[Item], pairs: Pairs) -> None:
    if not any(item.key for item in old):
        return
    keys = ([item.key for item in side] for side in (old, new))
    pairs |= {place: was for was, place in unique_pairs(*keys) if old[was].key}


def _pair_equals(
    key: Callable[[Lines], Hashable], old: Sequence[Lines], new: Sequence[Lines], pairs: Pairs
) -> None:
    gone, come = _unpaired(len(old), len(new), pairs)
    waiting: dict[Hashable, list[int]] = defaultdict(list)
    for was in reversed(gone if come else []):
        waiting[key(old[was])].append(was)
    for place in come if gone else ():
        if equals := waiting.get(key(new[place])):
            pairs[place] = equals.pop()


def _unpaired(old: int, new: int, pairs: Pairs) -> tuple[list[int], list[int]]:
    """The places on each side, given how many it has."""
    taken = set(pairs.values())
    gone = filterfalse(taken.__contains__, range(old))
    return [*gone], [*filterfalse(pairs.__contains__, range(new))]


def _pair_edited(old: Sequence[Item], new: Sequence[Item], pairs: Pairs) -> None:
    targets = {link: link_target(link) if link else "" for link in {e.link for e in (*old, *new)}}
    links = [[targets[item.link] for item in side] for side in (old, new)]
    shared = {""} | {link for side in links for link, count in Counter(side).items() if count > 1}
    gone, come = _unpaired(len(old), len(new), pairs)
    for key in _keys(shared):
        before = {was: key(old[was], links[0][was]) for was in gone}
        after = {place: key(new[place], links[1][place]) for place in come}
        # Only then is it worth asking, of a long list, whether no other item has that key.
        if not any(set(before.values()).intersection(after.values())):
            continue
        rivals = _repeated(map(key, old, links[0]), before) | _repeated(
            map(key, new, links[1]), after
        )
        places = {each: place for place, each in after.items() if each and each not in rivals}
        pairs |= {places[each]: was for was, each in before.items() if each in places}
        if len(pairs) == min(len(old), len(new)):
            return
        gone, come = _unpaired(len(old), len(new), pairs)
    for was, place in _corrections(old, new, pairs):
        if links[0][was] == links[1][place]:
            pairs[place] = was


def _repeated(keys: Iterable[Hashable], among: dict[int, Hashable]) -> set[Hashable]:
    counts = Counter(filter(set(among.values()).__contains__, keys))
    return {key for key, count in counts.items() if count > 1}


def _keys(shared: set[str]) -> Iterator[Callable[[Item, str], Hashable]]:
    """What shows two unequal items to be one, in order. Empty where an item has no such thing."""

    def by_words(key: Callable[[Item], Hashable]) -> Callable[[Item, str], Hashable]:
        """For items whose link is no help, since they have none or share it."""
        return lambda item, link: (words, link) if link in shared and (words := key(item)) else None

    yield lambda item, link: link and (link, item.title)
    yield lambda _, link: link  # a headline was edited
    yield lambda item, _: item.cells or (item.image and picture_target(item.image))  # a link was
    yield by_words(lambda item: item.title if not item.link else None)  # a row's figures were
    for count in range(1, _MOST_NAMING_CELLS + 1):  # "Monday" and "09:00" name a row together
        yield by_words(partial(_first_cells, count=count))
    yield by_words(_label_of)  # "Gold: 12" became "Gold: 13"


def _first_cells(item: Item, count: int) -> Hashable:
    cells = naming_cells(item.cells)
    # Rows that share a link and a date may each be titled by a later cell.
    return (item.link and item.title, *cells[:count]) if len(cells) > count else None


def _label_of(item: Item) -> str | None:
    label = _NUMBER.sub("", item.title)
    is_name = label.replace(" ", "").isalnum() and not _NUMBER.match(item.title)  # "Release 2"
    return label if words_of(label) and not (is_name or dates_in(item.title)) else None


def _corrections(old: Sequence[Item], new: Sequence[Item], pairs: Pairs) -> list[tuple[int, int]]:
    """Items that stand between the same neighbours, and whose titles or texts differ by a slip."""
    found: Pairs = {}
    taken = set(pairs.values())
    in_order = align(range(len(old)), [pairs.get(place, -1 - place) for place in range(len(new))])
    for left, right in stretches(in_order, (len(old), len(new))):
        gone = [was for was in left if was not in taken]
        come = [place for place in right if place not in pairs]
        few = len(gone) * len(come) <= _MOST_TRIES
        for was, place in product(gone, come) if few else ():
            if was not in taken and place not in found and _is_corrected(old[was], new[place]):
                found[place] = was
                taken.add(was)
    return [(was, place) for place, was in found.items()]


def _is_corrected(old: Item, new: Item) -> bool:
    # Rows with one title are told apart by the rest. Under a corrected title, figures may move too.
    texts = (" ".join(item.cells) if old.title == new.title else item.title for item in (old, new))
    return is_correction(*(words_of(without_ages(text)[0]) for text in texts))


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
    return [
        item
        for item in items
        if not all(key(line) in loose for line in own.lines[item.start : item.end])
    ]
