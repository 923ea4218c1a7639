"""Two versions cut into parts that correspond, so that an item is compared only with itself."""

from collections.abc import Callable, Hashable, Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from pagequilt.engine.content.aligning import align
from pagequilt.engine.content.comparing import Difference
from pagequilt.engine.content.gist import Gists
from pagequilt.engine.content.model import Content, Item

_NONE = range(0)


class Counterparts(NamedTuple):
    """Places of lines in each version: one item's, or some that are of no item."""

    old: range
    new: range
    item: Item | None = None
    # An item that came, went or moved stands here in one version only. A moved one comes twice.
    only_in: Literal["old", "new"] | None = None


class _Unit(NamedTuple):
    key: Hashable  # the same in both versions
    lines: range
    item: Item | None = None
    other: range = _NONE  # the item's lines in the other version


def counterparts(found: Difference) -> Iterator[Counterparts]:
    """In reading order. Together they hold each line of both versions."""
    old, new, gists, changes = found.old, found.new, found.gists, found.items
    was = {old.items[before]: new.items[now] for now, before in changes.pairs.items()}
    now = {item: before for before, item in was.items()}
    if not (was or changes.added or changes.removed):
        yield Counterparts(range(len(old.lines)), range(len(new.lines)))
        return
    before = [_Unit(b.start, _lines(a), a, _lines(b)) for a, b in was.items()]
    before += [_Unit(("old", item.start), _lines(item), item) for item in changes.removed]
    after = [_Unit(b.start, _lines(b), b, _lines(a)) for b, a in now.items()]
    after += [_Unit(("new", item.start), _lines(item), item) for item in changes.added]
    before, after = _with_loose_lines(before, old, gists), _with_loose_lines(after, new, gists)
    yield from _merged(before, after, lambda a, b: _merged(_runs(a), _runs(b), _unmatched))


def _lines(item: Item) -> range:
    return range(item.start, item.end)


def _with_loose_lines(items: list[_Unit], content: Content, gists: Gists) -> list[_Unit]:
    inside = {at for unit in items for at in unit.lines}
    loose = [
        _Unit(gists.of(line), range(at, at + 1))
        for at, line in enumerate(content.lines)
        if at not in inside
    ]
    return sorted(items + loose, key=lambda unit: unit.lines.start)


def _runs(units: list[_Unit]) -> list[_Unit]:
    """Loose lines that stand together become one unit, which lines up with any other such."""
    joined: list[_Unit] = []
    for is_loose, group in groupby(units, lambda unit: unit.item is None):
        run = list(group)
        if is_loose:
            joined.append(_Unit("loose", range(run[0].lines.start, run[-1].lines.stop)))
        else:
            joined += run
    return joined


def _merged(
    old: list[_Unit],
    new: list[_Unit],
    between: Callable[[list[_Unit], list[_Unit]], Iterator[Counterparts]],
) -> Iterator[Counterparts]:
    """The units that line up, and what `between` makes of the others."""
    left = right = 0
    pairs = align([unit.key for unit in old], [unit.key for unit in new])
    for here, there in [*pairs, (len(old), len(new))]:
        if left < here or right < there:
            yield from between(old[left:here], new[right:there])
        if here < len(old):
            yield Counterparts(old[here].lines, new[there].lines, new[there].item)
        left, right = here + 1, there + 1


def _unmatched(old: list[_Unit], new: list[_Unit]) -> Iterator[Counterparts]:
    yield from (Counterparts(unit.lines, unit.other, unit.item, "old") for unit in old)
    yield from (Counterparts(unit.other, unit.lines, unit.item, "new") for unit in new)
