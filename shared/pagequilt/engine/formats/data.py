"""What JSON, feeds, XML and CSV are all read into: JSON's own kinds of value."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any, Final, SupportsIndex

from pagequilt.engine.locales import DecimalMark

Data = Any  # a dict, a list, a str, a bool or None
Path = tuple[str | int, ...]  # keys and indexes, from the top

ABSENT: Final = object()
_BLANKS = repeat("")
_COLUMN_KEYS = ("columns", "fields", "header", "headers")


class Number(str):
    """A JSON number, as it was written."""

    __slots__ = ()


class Ordered(dict[str, Data]):
    """An object whose keys have an order, which those of JSON do not."""

    __slots__ = ()


class Row(Ordered):
    """A table's cells, by the names of their columns."""

    __slots__ = ()


class Rows(list[Data]):
    """A CSV's rows. Each is made from its cells when it is first read, as most checks read one."""

    def __init__(self, names: list[str], cells: list[list[str]]) -> None:
        super().__init__(cells)
        self.names, self._cells = names, cells
        self._are_made = False

    def __getitem__(self, at: SupportsIndex | slice) -> Data:
        if isinstance(at, slice):
            return [self[each] for each in range(len(self))[at]]
        row = super().__getitem__(at)
        if type(row) is list:
            row = self[at] = self._row_of(row)
        return row

    def __iter__(self) -> Iterator[Data]:
        if not self._are_made:
            self[:], self._are_made = map(self._row_of, self._cells), True
        return super().__iter__()

    def _row_of(self, cells: list[str]) -> Row:
        return Row(zip(self.names, chain(map(str.strip, cells), _BLANKS), strict=False))

    def column(self, name: str) -> list[str]:
        """Empty if there is none."""
        if name not in self.names:
            return []
        at = self.names.index(name)
        return [row[at].strip() if at < len(row) else "" for row in self._cells]


class Entry(Ordered):
    """An entry of a feed, with the names of JSON Feed. Its summary is plain text."""

    __slots__ = ()


@dataclass(frozen=True)
class Document:
    data: Data
    title: str = ""
    decimal_mark: DecimalMark | None = "."
    is_feed: bool = False


def child_of(parent: Data, key: str | int) -> Data:
    """ABSENT if there is none."""
    if isinstance(parent, list):
        return parent[key] if isinstance(key, int) and 0 <= key < len(parent) else ABSENT
    child = parent.get(key, ABSENT) if isinstance(parent, dict) else ABSENT
    if type(child) is list and child and type(child[0]) is list:
        child = parent[key] = _as_rows(parent, child)
    return child


def value_at(data: Data, path: Path) -> Data:
    for key in path:
        data = child_of(data, key)
    return data


def text_of(value: Data) -> str | None:
    """None for an object or an array."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    return "null" if value is None else None


def distinct(names: Iterable[str]) -> list[str]:
    """Names for columns, of which none is blank or repeated."""
    found: dict[str, None] = {}
    for place, written in enumerate(names, 1):
        name = " ".join(written.split()) or f"Column {place}"
        first, count = name, 1
        while name in found:
            name = f"{first} ({(count := count + 1)})"
        found[name] = None
    return list(found)


def _as_rows(parent: dict[str, Data], arrays: list[Data]) -> list[Data]:
    """Many APIs send a table as arrays, with the names of its columns beside them."""
    for names in map(parent.get, _COLUMN_KEYS):
        is_header = type(names) is list and all(type(name) is str for name in names)
        if names and is_header and all(type(e) is list and len(e) == len(names) for e in arrays):
            columns = distinct(names)
            return [Row(zip(columns, each, strict=True)) for each in arrays]
    return arrays
