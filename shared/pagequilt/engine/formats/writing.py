"""Data as HTML: an array of flat records is a table, and an object a list of its members."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from html import escape
from itertools import chain
from typing import TypeVar

from pagequilt.engine.formats.addresses import record_name
from pagequilt.engine.formats.data import (
    Data,
    Entry,
    Number,
    Ordered,
    Path,
    Row,
    Rows,
    child_of,
    text_of,
)
from pagequilt.engine.formats.records import field_of, identifying_fields, place_of_key
from pagequilt.engine.html.marks import KEY, TITLE, VALUE

T = TypeVar("T")

VALUES = f"td, [{VALUE}]"
MOST_COLUMNS = 30  # JSON records with more keys are easier to read one by one
_SHORT = 30  # characters; a lone value this short is set large, and a cell is not wrapped
_CELLS_PER_VALUE = 3  # outside a table, a value has three elements where a cell has one
_LAST_SHOWN = 3  # of a list that is cut short, as its newest records are often there
_LONGEST_IN_SHORT = 2000  # characters of a string, where lists are cut short
_NEEDS_CARE = re.compile(r"[&<\0]|^https?://").search
_MAY_NEED_CARE = re.compile(r"[&<\0]|://").search
_TEXTS = frozenset({str, Number})
_URL = re.compile(r"https?://\S+")
_NOT_IN_A_CLASS = re.compile(r"\W+")


class TooManyValuesError(Exception):
    pass


class DataWriter:
    def __init__(self, most_values: int, most_items: int | None = None) -> None:
        self.parts: list[str] = []
        self._paths: list[Iterable[Path]] = []
        self._room = most_values
        self._most_items = most_items

    def paths(self) -> Iterator[Path]:
        """Of each element that VALUES selects, in their order. Ask once; a check never does."""
        return chain.from_iterable(self._paths)

    def value(self, data: Data, path: Path, marks: str = "", tag: str = "p") -> None:
        """`tag` is for a single value. It is inside a line, unless it is "p"."""
        self._count(_CELLS_PER_VALUE)
        self._paths.append([path])
        marks = f" {VALUE}{marks}"
        if isinstance(data, Entry):
            self._entry(data, path, marks)
        elif isinstance(data, dict):
            self._object(data, path, marks)
        elif not isinstance(data, list):
            html = self._inline(data)
            marks += ' class="pq-short"' if tag == "p" and len(html) <= _SHORT else ""
            self.parts.append(f"<{tag}{marks}>{html}</{tag}>")
        elif columns := _columns_of(data):
            self._table(data, columns, path, marks)
        else:
            self._list(data, path, marks)

    def _object(self, data: dict[str, Data], path: Path, marks: str) -> None:
        write, above = self.parts.append, _names_in(path)
        write(f"<div{marks}>")
        for key in self._shown(_keys_of(data), "div"):
            child, (name, own_class) = child_of(data, key), _written_key(key)
            if isinstance(child, dict | list):
                write(f'<div class="pq-group"><b>{name}</b>')
                self.value(child, (*path, key), own_class)
            else:
                write(f'<div class="pq-member" {KEY}="{above}/{name}"><b>{name}:</b> ')
                self.value(child, (*path, key), own_class, "span")
            write("</div>")
        write("</div>")

    def _list(self, data: list[Data], path: Path, marks: str) -> None:
        write, fields, above = self.parts.append, identifying_fields(data), _names_in(path)
        write(f"<ul{marks}>")
        for index in self._shown(range(len(data)), "li"):
            write(f"<li{_identity(data[index], fields, above)}>")
            self.value(data[index], (*path, index), tag="span")
            write("</li>")
        write("</ul>")

    def _table(self, data: list[Data], columns: list[str], path: Path, marks: str) -> None:
        write, fields, above = self.parts.append, identifying_fields(data), _names_in(path)
        head = "".join([f"<th>{escape(name)}</th>" for name in columns])
        write(f"<table{marks}><thead><tr>{head}</tr></thead><tbody>")
        rows, steps, blanks = [*data], [(), *zip(columns, strict=True)], [""] * len(columns)
        written = []
        for index in self._shown(range(len(rows)), "tr"):
            self._count(len(steps))
            row = rows[index]
            written.append(index)
            cells = self._cells([*map(row.get, columns, blanks)])
            write(f"<tr {VALUE}{_identity(row, fields, above)}>{cells}</tr>")
        write("</tbody></table>")
        self._paths.append((*path, index, *step) for index in written for step in steps)

    def _cells(self, values: list[Data]) -> str:
        is_short_text = _TEXTS.issuperset(map(type, values)) and max(map(len, values)) <= _SHORT
        if is_short_text and not _MAY_NEED_CARE("".join(values)):
            return f"<td>{'</td><td>'.join(values)}</td>"
        return "".join([cell_html(self._inline(value)) for value in values])

    def _entry(self, entry: Entry, path: Path, marks: str) -> None:
        def field(key: str, tag: str, html: str, more: str = "") -> None:
            if entry.get(key):
                self._paths.append([(*path, key)])
                write(f"<{tag} {VALUE}{more}>{html}</{tag}>")

        write = self.parts.append
        title, link, image, date, summary = (
            escape(str(entry.get(key) or ""))
            for key in ("title", "url", "image", "date_published", "summary")
        )
        write(f"<article{marks}>")
        if image:
            write(f'<img src="{image}" alt="" width="96">')
        linked = f'<a href="{link}">{title or link}</a>' if link else title
        if title:
            field("title", "h3", linked)
        else:
            field("url", "small", linked)
        field("date_published", "time", date.replace("T", " ")[:16], f' datetime="{date}"')
        field("summary", "p", summary)
        write("</article>")

    def _inline(self, value: Data) -> str:
        text = value if isinstance(value, str) else text_of(value) or ""
        if self._most_items and len(text) > _LONGEST_IN_SHORT:
            text = f"{text[:_LONGEST_IN_SHORT]}…"
        if not _NEEDS_CARE(text):
            return text
        written = escape(text.replace("\0", "\ufffd"))
        return f'<a href="{written}">{written}</a>' if _URL.fullmatch(text) else written

    def _shown(self, keys: Sequence[T], tag: str) -> Iterator[T]:
        """All of them, or the first and last with a note written in between."""
        most = self._most_items
        if most is None or len(keys) <= most + _LAST_SHOWN:
            yield from keys
            return
        yield from keys[:most]
        note = f"{len(keys) - most - _LAST_SHOWN:,} more are not shown here."
        note = f'<th colspan="{MOST_COLUMNS}">{note}</th>' if tag == "tr" else note
        self.parts.append(f'<{tag} class="pq-more">{note}</{tag}>')
        yield from keys[-_LAST_SHOWN:]

    def _count(self, more: int) -> None:
        self._room -= more
        if self._room < 0:
            raise TooManyValuesError


def cell_html(html: str, tag: str = "td") -> str:
    opening = tag if len(html) <= _SHORT else f'{tag} class="pq-long"'
    return f"<{opening}>{html}</{tag}>"


def _keys_of(data: dict[str, Data]) -> list[str]:
    """JSON's are sorted, since many servers send them in another order each time."""
    return list(data) if isinstance(data, Ordered) else sorted(data, key=place_of_key)


def _columns_of(records: list[Data]) -> list[str]:
    """Empty unless they make a table."""
    if isinstance(records, Rows):
        return records.names if records else []
    kinds = set(map(type, records))
    if kinds not in ({dict}, {Ordered}, {Row}):
        return []
    if not {dict, Ordered, list}.isdisjoint(
        map(type, chain.from_iterable(map(dict.values, records)))
    ):
        return []
    columns = _keys_of(records[0].__class__.fromkeys(chain.from_iterable(records)))
    return columns if kinds == {Row} or len(columns) <= MOST_COLUMNS else []


def _names_in(path: Path) -> str:
    return escape("/".join([key for key in path if isinstance(key, str)]))


def _identity(record: Data, fields: list[Path], above: str) -> str:
    """The marks by which the item is known in events and feeds."""
    values = [field_of(record, field) or "" for field in fields]
    key = "\t".join(values)
    if not key.strip():
        return f' {KEY}=""'
    marks = f' {KEY}="{above}/{_quoted(key)}"'
    if isinstance(record, Entry):
        return marks
    return f'{marks} {TITLE}="{_quoted(record_name(record, fields, values))}"'


def _quoted(text: str) -> str:
    return text.replace("&", "&amp;").replace('"', "&quot;")


@lru_cache(maxsize=4096)
def _written_key(key: str) -> tuple[str, str]:
    """Its text, and a class by which a part that is to be ignored is found again."""
    return escape(key), f' class="pq-key-{_NOT_IN_A_CLASS.sub("-", key[:60])}"'
