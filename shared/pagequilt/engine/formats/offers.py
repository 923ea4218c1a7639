"""Which parts of some data are offered as components."""

from collections.abc import Iterator

from pagequilt.engine.formats.data import Data, Document, Path, child_of

_DEEPEST = 5  # keys
_MOST_KEYS = 200  # of an object, that are looked at
_FEW_VALUES = 20  # members, which are then offered one by one too


def offered_paths(document: Document) -> list[Path]:
    """Best first: the lists of records by their length, then the whole, then other members."""
    if document.is_feed:
        return [("items",)]
    members = sorted(_members(document.data, ()), key=lambda each: len(each[0]))
    lists = [(path, data) for path, data in members if _is_list_of_records(data)]
    longest = [path for path, _ in sorted(lists, key=lambda each: -len(each[1]))]
    groups = [path for path, data in members if data and isinstance(data, dict | list)]
    values = [path for path, data in members if data != "" and not isinstance(data, dict | list)]
    return [
        *dict.fromkeys([*longest, (), *groups, *(values if len(values) <= _FEW_VALUES else ())])
    ]


def _members(data: Data, path: Path) -> Iterator[tuple[Path, Data]]:
    """Records are left out, since they come and go; but not a lone one, as XML wraps all in."""
    if isinstance(data, list) and len(data) == 1 and isinstance(data[0], dict):
        inner = [each for each in _members(data[0], (*path, 0)) if isinstance(each[1], list)]
        yield from inner or [(path, data)]
        return
    yield path, data
    if isinstance(data, dict) and len(path) - path.count(0) < _DEEPEST:
        for key in [*data][:_MOST_KEYS]:
            yield from _members(child_of(data, key), (*path, key))


def _is_list_of_records(data: Data) -> bool:
    return isinstance(data, list) and bool(data) and isinstance(data[0], dict | list)
