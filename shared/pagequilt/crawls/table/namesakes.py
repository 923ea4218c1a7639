"""Items that share a name and have no link, such as a timetable's rows for one day.

Their keys count them in order, so one that goes would pass its key on to the next.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from msgspec.structs import replace

from pagequilt.crawls.table.model import Row

_COUNTED = "\0"  # between a name and its count; no page's text has it
_MOST_PAIRS = 10_000  # that are weighed for one name


def nth_key(key: str, nth: int) -> str:
    return f"{key}{_COUNTED}{nth}"


def rekeyed(before: Mapping[str, Row], now: Mapping[str, Row]) -> dict[str, Row]:
    """The earlier rows, each under the key of the namesake that is most like it now."""
    present, rows = _by_name(now), dict[str, Row]()
    for name, olds in _by_name(before).items():
        news = present.get(name, [])
        keys = {old.key: new.key for old, new in _pairs(olds, news)}
        for nth, old in enumerate(olds, len(news) + 1):
            key = keys.get(old.key) or (nth_key(name, nth) if news else old.key)
            rows[key] = old if key == old.key else replace(old, key=key)
    return rows


def _by_name(rows: Mapping[str, Row]) -> dict[str, list[Row]]:
    named = defaultdict(list)
    for key, row in rows.items():
        named[key.partition(_COUNTED)[0]].append(row)
    return named


def _pairs(olds: Sequence[Row], news: Sequence[Row]) -> Iterator[tuple[Row, Row]]:
    """Equal rows first, then those with the most equal cells."""
    if len(olds) == len(news) == 1:
        yield olds[0], news[0]
        return
    waiting, changed = defaultdict(list), []
    for new in reversed(news):
        waiting[frozenset(new.cells.items())].append(new)
    for old in olds:
        if equal := waiting.get(frozenset(old.cells.items())):
            yield old, equal.pop()
        else:
            changed.append(old)
    left = {row.key for rows in waiting.values() for row in rows}
    fresh = [new for new in news if new.key in left]
    if len(changed) * len(fresh) > _MOST_PAIRS:
        yield from zip(changed, fresh, strict=False)
        return
    paired = set[str]()
    for old, new in sorted(product(changed, fresh), key=_equal_cells, reverse=True):
        if old.key not in paired and new.key in left:
            paired.add(old.key)
            left.remove(new.key)
            yield old, new


def _equal_cells(pair: tuple[Row, Row]) -> int:
    return len(pair[0].cells.items() & pair[1].cells.items())
