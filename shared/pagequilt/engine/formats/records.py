"""Which fields tell the records of an array apart, and which of them a person would call one by."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from pagequilt.engine.formats.data import Data, Entry, Path, Rows, child_of, text_of

MOST_FIELDS = 3  # that name a record together
_SAMPLED = 50  # records whose fields are weighed
_MOST_TRIED = 6
_LONGEST_NAME = 300  # characters

# From the best reason to take a field for a record's identity to the weakest.
_ID, _NAME, _INNER_ID, _WORDS, _SERIAL, _NONE = range(6)
_ID_KEYS = re.compile(r"id|uuid|guid|pk|sku|isbn|ean|gtin|slug|key|symbol|ticker|loc")
_NAME_KEYS = re.compile(r"name|title|label|full name|display name|username|login|nom|nombre|titel")
_ID_ENDING = re.compile(
    r".*\b(?:(?:page|rev|rc|row|user|item|obj)?id|uuid|code|key|name|number|no|nr|ref|url|link)"
)
_PASSING = re.compile(
    r"\b(?:updated?|modified|changed|last|seen|checked|etag|status|stock|availab\w+|rank|pos"
    r"|position|index|order|count|total|price|amount|value|score)\b"
)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
_FIGURE = re.compile(r"\W{0,3}\d[\d.,' ]*(?:[eE][-+]?\d+|\W{1,3}|\s\w{1,4})?")
_MOMENT = re.compile(r"\d{4}-\d\d(?:-\d\d.*)?|\d\d?[./]\d\d?[./]\d{4}.*|\d\d?:\d\d.*")


def identifying_fields(records: Sequence[Data]) -> list[Path]:
    """The best first, and each later one tells some more records apart. Empty if none serves."""
    if records and isinstance(records[0], Entry):
        # Entries without a guid may all link to one page.
        is_unique = len({field_of(each, ("id",)) for each in records}) == len(records)
        return [("id",)] if is_unique else [("id",), ("date_published",), ("title",)]
    fields: list[Path] = []
    names: list[tuple[object, ...]] = [()] * len(records)
    told = 1
    for rank, field in _candidates(records)[:_MOST_TRIED]:
        longer = [(*name, field_of(each, field)) for name, each in zip(names, records, strict=True)]
        count = len(set(longer))
        # Figures and words may differ by chance, but an id or a name names even a lone record.
        if (count > told and (rank < _SERIAL or count == len(records))) or (
            rank <= _NAME and not fields
        ):
            fields, names, told = [*fields, field], longer, count
        if (fields and told == len(records)) or len(fields) == MOST_FIELDS:
            break
    return fields


def field_of(record: Data, field: Path) -> str | None:
    for key in field:
        record = record.get(key, ()) if isinstance(record, dict) else child_of(record, key)
    return text_of(record)


def places_with(records: Sequence[Data], field: Path, text: str | None) -> list[int]:
    """Where the records are that have this text in this field. Every check asks it of them all."""
    key = field[0] if len(field) == 1 else None
    texts: Sequence[Data]
    if not isinstance(key, str) or text in (None, "true", "false", "null"):
        texts = [field_of(each, field) for each in records]
    elif isinstance(records, Rows):
        texts = records.column(key)
    else:
        texts = [each.get(key) if isinstance(each, dict) else None for each in records]
    return [at for at, each in enumerate(texts) if each == text]


def name_key(record: Data) -> str | None:
    """The key of its name or title."""
    for key in _naming_keys(tuple(record)) if isinstance(record, dict) else ():
        if isinstance(record[key], str):
            return key
    return None


@lru_cache(maxsize=16)
def _naming_keys(keys: tuple[str, ...]) -> list[str]:
    """The records of a list mostly have the same keys."""
    return sorted(key for key in keys if rank_of_key(key) == _NAME)


def is_moment(text: str) -> bool:
    return bool(_MOMENT.fullmatch(text))


@lru_cache(maxsize=4096)
def place_of_key(key: str) -> tuple[int, str]:
    """For sorting: names, then ids, then the alphabet."""
    return {_NAME: 0, _ID: 1}.get(rank_of_key(key), 2), key


@lru_cache(maxsize=4096)
def rank_of_key(key: str) -> int:
    words = _WORD_BREAK.sub(" ", key).strip().lower()
    if _ID_KEYS.fullmatch(words):
        return _ID
    if _NAME_KEYS.fullmatch(words):
        return _NAME
    if _ID_ENDING.fullmatch(words):
        return _INNER_ID
    return _NONE if _PASSING.search(words) else _WORDS


def _candidates(records: Sequence[Data]) -> list[tuple[int, Path]]:
    sample = records[:_SAMPLED]
    ranked = []
    for place, field in enumerate(dict.fromkeys(f for each in sample[:5] for f in _fields(each))):
        texts = [text for each in sample if (text := field_of(each, field)) and text != "null"]
        if 2 * len(texts) > len(sample) and (rank := _rank(field, texts, place)) != _NONE:
            ranked.append((rank, place, field))
    return [(rank, field) for rank, _, field in sorted(ranked)]


def _fields(record: Data) -> Iterator[Path]:
    if isinstance(record, list) and len(record) > 1:
        yield from ((index,) for index in range(min(len(record), _MOST_TRIED)))
    elif isinstance(record, dict):
        yield from ((key,) for key, value in record.items() if isinstance(value, str))
        for key, value in record.items():
            if isinstance(value, dict):  # such as GraphQL's {"node": {"id": 7}}
                yield from ((key, inner) for inner in value if rank_of_key(inner) <= _NAME)


def _rank(field: Path, texts: list[str], place: int) -> int:
    key = field[-1]
    rank = rank_of_key(key) if isinstance(key, str) else _WORDS
    if len(field) > 1:
        return _INNER_ID
    if rank != _WORDS:
        return rank
    if any(len(text) > _LONGEST_NAME or text in ("true", "false") for text in texts):
        return _NONE
    if 2 * sum(is_moment(text) or not _FIGURE.fullmatch(text) for text in texts) > len(texts):
        return _WORDS
    # A year, a serial number or a timestamp opens its record. A measurement seldom does.
    return _SERIAL if place == 0 and all(map(str.isdecimal, texts)) else _NONE
