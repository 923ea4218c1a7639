"""Which declared index serves a query. Both adapters refuse the same queries."""

from collections.abc import Collection

from pagequilt.store.port import Key, Record

Index = tuple[str, ...]


def indexes_of(kind: type[Record]) -> list[Index]:
    """The declared indexes, each ending in the id."""
    return [(*(name for name in index if name != "id"), "id") for index in kind.indexes]


def indexed_fields(kind: type[Record]) -> list[str]:
    return sorted({name for index in kind.indexes for name in index} - {"id"})


def index_for(kind: type[Record], equal: Collection[str], order: str | None) -> Index:
    """The index that leads with the fields `equal` and goes on with `order`, if there is one."""
    ending = ("id",) if order == "id" else (order, "id")
    for index in (("id",), *indexes_of(kind)):
        leading, rest = index[: len(equal)], index[len(equal) :]
        if set(leading) == set(equal) and (order is None or rest == ending):
            return index
    raise ValueError(f"No index of {kind.__name__} serves {sorted(equal)} ordered by {order}.")


def index_holding(
    kind: type[Record], equal: Collection[str], order: str, tested: Collection[str]
) -> Index:
    """The same, for an index that goes on with the `tested` fields."""
    for index in indexes_of(kind):
        leading, rest = index[: len(equal)], index[len(equal) :]
        if set(leading) == set(equal) and rest[:1] == (order,) and set(rest) >= set(tested):
            return index
    raise ValueError(f"No index of {kind.__name__} by {order} holds {sorted(tested)}.")


def comparable(value: Key) -> Key:
    """Both stores stop at 64 bits, and a bound typed into a URL does not."""
    return max(-(2**63), min(value, 2**63 - 1)) if type(value) is int else value


def after_prefix(prefix: str) -> str:
    """A key above all that start with `prefix`."""
    return prefix + "\U0010ffff"
