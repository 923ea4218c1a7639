"""A value's lasting address: its keys, and in each array the fields that identify its record."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from pagequilt.engine.formats.data import ABSENT, Data, Path, child_of
from pagequilt.engine.formats.records import (
    field_of,
    identifying_fields,
    is_moment,
    name_key,
    places_with,
)
from pagequilt.engine.shortening import shorten

_MOST_QUOTED = 60  # characters
_LEAST_IN_A_LOG = 8  # records, from which the last is taken to mean the newest


class Record(Struct, frozen=True, omit_defaults=True):
    """The record of an array that has these values in these fields."""

    fields: tuple[Path, ...]
    values: tuple[str | None, ...]
    name: str  # for people
    twins: int = 1  # how many had them
    which: int = 0


# A step is a key, a place in an array (-1 is the last), or a record.
Address = tuple[str | int | Record, ...]


class Lost(NamedTuple):
    reason: str


def address_of(data: Data, path: Path, *, by_place: bool | None = None) -> Address:
    """`by_place` is for the innermost array. Left out, it holds for the end of a log."""
    steps: list[str | int | Record] = []
    innermost = max((at for at, key in enumerate(path) if isinstance(key, int)), default=None)
    for at, key in enumerate(path):
        if isinstance(key, str):
            steps.append(key)
        else:
            steps.append(_step_to(data, key, by_place if at == innermost else False))
        data = child_of(data, key)
    return tuple(steps)


def is_a_place(address: Address) -> bool:
    return isinstance(next((s for s in address[::-1] if not isinstance(s, str)), None), int)


def path_to(data: Data, address: Address) -> Path | Lost:
    path: Path = ()
    for step in address:
        key = _index_of(data, step) if isinstance(step, Record) else step
        if isinstance(key, Lost):
            return key
        if key == -1 and isinstance(data, list):
            key = len(data) - 1
        if (data := child_of(data, key)) is ABSENT:
            is_key = isinstance(key, str)
            return Lost(f"there is no “{key}” any more" if is_key else "its list has no such place")
        path = (*path, key)
    return path


def in_words(address: Address) -> str:
    """Such as "“price” of Dune". Empty for the whole."""
    words: list[str] = []
    for step in address[::-1]:
        if isinstance(step, Record):
            return " of ".join([*words[:2], step.name])
        if isinstance(step, str):
            words.append(f"“{shorten(step, _MOST_QUOTED)}”")
        else:
            words.append({0: "the first item", -1: "the last item"}.get(step, f"item {step + 1}"))
    return " of ".join(words[:3])


def _step_to(records: list[Data], index: int, by_place: bool | None) -> int | Record:
    is_last = index == len(records) - 1 > 1
    record = None if by_place else _record_at(records, index)
    if record is None:
        return -1 if by_place and is_last else index
    if by_place is None and is_moment(record.values[0] or "") and len(records) > 1:
        if index == 0:
            return 0
        if is_last and len(records) >= _LEAST_IN_A_LOG:
            return -1
    return record


def _record_at(records: list[Data], index: int) -> Record | None:
    """By no more fields than it needs, so that an edit of another does not lose it."""
    record, alike = records[index], list(range(len(records)))
    fields: list[Path] = []
    for field in identifying_fields(records):
        fields.append(field)
        value = field_of(record, field)
        if len(alike := [at for at in alike if field_of(records[at], field) == value]) == 1:
            break
    texts = (field_of(record, field) for field in fields)
    values = tuple(None if text is None else str(text) for text in texts)  # no Number is stored
    if not any(values):
        return None
    name = shorten(" ".join(record_name(record, fields, values).split()), _MOST_QUOTED)
    return Record(tuple(fields), values, name, len(alike), alike.index(index))


def record_name(record: Data, fields: list[Path], values: Sequence[str | None]) -> str:
    """`values` are those of its identifying `fields`."""
    if (key := name_key(record)) and record[key] and (key,) not in fields:
        return str(record[key])
    return ", ".join(map(_named_value, fields, values))


def _named_value(field: Path, value: str | None) -> str:
    is_number = value and value.isdecimal() and isinstance(field[-1], str)
    return f"{field[-1]} {value}" if is_number else value or ""


def _index_of(records: Data, wanted: Record) -> int | Lost:
    known = [*zip(wanted.fields, wanted.values, strict=False)]
    alike = places_with(records, *known[0]) if known and isinstance(records, list) else []
    for field, value in known[1:]:
        alike = [at for at in alike if field_of(records[at], field) == value]
    if len(alike) == wanted.twins:
        return alike[wanted.which]
    if alike:
        return Lost(f"the records called {wanted.name} cannot be told apart")
    return Lost(f"{wanted.name} is no longer in its list")
