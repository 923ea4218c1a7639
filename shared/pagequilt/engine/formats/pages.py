"""The pages that other formats become."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from html import escape
from itertools import islice
from math import isfinite
from urllib.parse import unquote, urlsplit

from selectolax.lexbor import LexborNode

from pagequilt.engine.formats.addresses import Address, Lost, Record, address_of, in_words, path_to
from pagequilt.engine.formats.data import Document, Path, value_at
from pagequilt.engine.formats.offers import offered_paths
from pagequilt.engine.formats.pointers import path_of, pointer_in, pointer_to, selector_for
from pagequilt.engine.formats.writing import VALUES, DataWriter, TooManyValuesError
from pagequilt.engine.html.page import Page, SelectorError
from pagequilt.engine.locales import DecimalMark

Wanted = str | Address  # a selector, or where a followed value is

CONVERTED = "pq-converted"  # the class of <html>, by which tiles and the picker style it
MOST_IN_A_BLOCK = 400_000  # cells; a check of so many stays within the default deadline and cap
MOST_IN_THE_PICKER = 20_000
MOST_OFFERS = 40
_ITEMS_IN_THE_PICKER = (2000, 500, 100, 20, 5, 1)  # of each list: the most that fit
_UNNAMED = "The whole document"
_PART = "data-pq-part"
_TOO_LARGE = f"holds more than {MOST_IN_A_BLOCK:,} cells' worth of values"
_CHILD_STEPS = re.compile(r"(?: > :nth-child\([1-9]\d{0,8}\))*")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")


class ConvertedPage(Page):
    """Of text or a PDF. Only the whole has an address; the matcher follows its parts."""

    decimal_mark: DecimalMark | None = None

    def __init__(self, content: str, url: str, title: str = "") -> None:
        self.name = " ".join(title.split()) or unquote(urlsplit(url).path.rpartition("/")[2])
        html = (
            f'<!doctype html><html class="{CONVERTED}"><head><title>{escape(self.name)}</title>'
            f"</head><body><main>{content}</main></body></html>"
        )
        # No stylesheet has a say in what it shows, just as when the browser has judged a page.
        super().__init__(html, url, rendered=True)

    def offers(self) -> list[LexborNode]:
        """The blocks to offer, best first."""
        whole = self.select("main")
        parts = (each for each in whole.css("section, table") if each.text() != whole.text())
        return [whole, *islice(parts, MOST_OFFERS)]

    def is_whole(self, node: LexborNode) -> bool:
        return node.tag in ("html", "body", "main")

    def address_of(self, node: LexborNode, *, by_place: bool | None = None) -> Address | None:
        return () if self.is_whole(node) else None

    def node_at(self, address: Address) -> LexborNode | Lost:
        return Lost("the source no longer has the same format") if address else self.select("main")

    def title_of(self, node: LexborNode) -> str | None:
        return (self.name or _UNNAMED) if self.is_whole(node) else None

    def number_in(self, node: LexborNode) -> str | None:
        """The element's text, if it is a number as programs write them."""
        return None


class DataPage(ConvertedPage):
    """Of JSON, a feed, XML or CSV.

    Made for `only` some parts, it has each of them whole and by itself, and nothing else, so a
    check costs what is followed and not what is sent. Otherwise it is an overview to pick from, in
    which long lists are cut short.
    """

    def __init__(self, document: Document, url: str, only: Sequence[Wanted] | None = None) -> None:
        self._document, self._data = document, document.data
        self.decimal_mark = document.decimal_mark
        self._picks: dict[str, Path | SelectorError] = {}
        self._found: dict[Address, Path | Lost] = {}
        self._parts: dict[Path, int] = {}  # by its path, a part's place in the next list
        self._written_paths: list[tuple[Path, Iterator[Path]]] = []  # and those of its values
        self._is_overview = only is None
        content = self._overview() if only is None else "".join(self._write_parts(only))
        super().__init__(content, url, document.title)

    def offers(self) -> list[LexborNode]:
        paths = offered_paths(self._document)
        return [*islice((self._nodes[p][0] for p in paths if p in self._nodes), MOST_OFFERS)]

    def is_whole(self, node: LexborNode) -> bool:
        return not self._path_of(node)

    def address_of(self, node: LexborNode, *, by_place: bool | None = None) -> Address:
        """Dear in a long list, where it seeks the fields that tell the records apart."""
        return address_of(self._data, self._path_of(node), by_place=by_place)

    def node_at(self, address: Address) -> LexborNode | Lost:
        path = self._find(address)
        if isinstance(path, Lost):
            return path
        return self._node(path) or Lost(f"it {_TOO_LARGE}")

    def title_of(self, node: LexborNode) -> str:
        address = self.address_of(node)
        if not address or (self._document.is_feed and len(address) == 1):
            return self.name or _UNNAMED
        is_in_a_record = any(isinstance(step, Record) for step in address)
        if isinstance(address[-1], str) and node.tag in ("table", "ul") and not is_in_a_record:
            return address[-1] or _UNNAMED
        return re.sub("[“”]", "", in_words(address))

    def number_in(self, node: LexborNode) -> str | None:
        value = value_at(self._data, self._path_of(node))
        is_number = isinstance(value, str) and self.decimal_mark == "." and _NUMBER.fullmatch(value)
        return str(value) if is_number and isfinite(float(value)) else None

    def select(self, selector: str) -> LexborNode:
        """A key, a link or a header stands for the value that it belongs to."""
        path = self._picks.get(selector)
        if isinstance(path, SelectorError):
            raise path
        path = self._path_named(selector) if path is None else path
        if (node := self._node(path)) is None:
            raise SelectorError(f"This {_TOO_LARGE}, too many for one block. Pick a part.")
        return node

    def select_all(self, selector: str) -> list[LexborNode]:
        if (found := pointer_in(selector)) is None:
            return super().select_all(selector)
        pointer, rest = found
        nodes = self._nodes.get(path_of(self._data, pointer), [])
        if rest.startswith(")"):  # its key, or the line that holds both
            return nodes
        if not _CHILD_STEPS.fullmatch(rest):
            places = [self._parts.get(self._path_of(node)) for node in nodes[:1]]
            return super().select_all(f'[{_PART}="{places[0]}"]{rest}') if places else []
        for place in map(int, re.findall(r"\d+", rest)):
            nodes = [child for node in nodes for child in [*node.iter()][place - 1 : place]]
        return nodes

    def selector_of(self, node: LexborNode) -> str:
        if (path := self._own_path(node)) is not None:
            return selector_for(pointer_to(path))
        if node.parent is None or node.tag in ("html", "body", "main"):
            return ":root" if node.tag == "html" else node.tag or ""
        if (value := self._value_beside(node)) is not None:
            step = "+" if node.tag == "b" else ">"
            return f"{node.tag}:has({step} {self.selector_of(value)})"
        place = 1 + [child.mem_id for child in node.parent.iter()].index(node.mem_id)
        return f"{self.selector_of(node.parent)} > :nth-child({place})"

    def _overview(self) -> str:
        for most_items in (None, *_ITEMS_IN_THE_PICKER):
            is_last_try = most_items == _ITEMS_IN_THE_PICKER[-1]
            writer = DataWriter(MOST_IN_A_BLOCK if is_last_try else MOST_IN_THE_PICKER, most_items)
            path: Path = ("items",) if self._document.is_feed else ()
            with suppress(TooManyValuesError):
                writer.value(value_at(self._data, path), path)
                self._written_paths.append((path, writer.paths()))
                title = escape(self._document.title)
                return (title and f"<h1>{title}</h1>") + "".join(writer.parts)
        raise SelectorError(f"This {_TOO_LARGE}, even with its lists cut short.")

    def _write_parts(self, only: Sequence[Wanted]) -> Iterator[str]:
        for wanted in only:
            path = self._pick(wanted) if isinstance(wanted, str) else self._find(wanted)
            if isinstance(path, Lost | SelectorError) or path in self._parts:
                continue
            writer, place = DataWriter(MOST_IN_A_BLOCK), len(self._written_paths)
            with suppress(TooManyValuesError):
                writer.value(value_at(self._data, path), path, f' {_PART}="{place}"')
                self._parts[path] = place
                self._written_paths.append((path, writer.paths()))
                yield "".join(["<div>", *writer.parts, "</div>"])

    def _find(self, address: Address) -> Path | Lost:
        if address not in self._found:
            self._found[address] = path_to(self._data, address)
        return self._found[address]

    def _pick(self, selector: str) -> Path | SelectorError:
        try:
            self._picks[selector] = self._path_named(selector)
        except SelectorError as error:
            self._picks[selector] = error
        return self._picks[selector]

    def _path_named(self, selector: str) -> Path:
        """Any other selector than a pointer's is read on the overview."""
        if found := pointer_in(selector):
            return path_of(self._data, found[0])
        overview = self if self._is_overview else self._whole
        return overview._path_of(Page.select(overview, selector))

    def _path_of(self, node: LexborNode) -> Path:
        at: LexborNode | None = node
        while at is not None:
            if (path := self._own_path(self._value_beside(at) or at)) is not None:
                return path
            at = at.parent
        return self._written_paths[0][0] if self._is_overview else ()

    def _own_path(self, node: LexborNode) -> Path | None:
        """A check asks only about whole parts, and is spared the listing of all their values."""
        place = node.attributes.get(_PART)
        return self._written_paths[int(place)][0] if place else self._values.get(node.mem_id)

    def _value_beside(self, node: LexborNode) -> LexborNode | None:
        """The value that a key names, or that a line or a list's item holds."""
        if node.tag not in ("b", "div", "li") or self._own_path(node) is not None:
            return None
        value = node.next if node.tag == "b" else node.last_child
        return value if value is not None and value.mem_id in self._values else None

    def _node(self, path: Path) -> LexborNode | None:
        if self._is_overview:
            return next(iter(self._nodes.get(path, ())), None)
        if path in self._parts:
            return self.dom.css_first(f'main > div > [{_PART}="{self._parts[path]}"]')
        is_in_a_part = any(path[:length] in self._parts for length in range(len(path)))
        return next(iter(self._nodes.get(path, ())), None) if is_in_a_part else None

    @cached_property
    def _whole(self) -> "DataPage":
        return DataPage(self._document, "")

    @cached_property
    def _paths(self) -> list[Path]:
        return [path for _, paths in self._written_paths for path in paths]

    @cached_property
    def _elements(self) -> list[LexborNode]:
        return self.dom.css(VALUES)

    @cached_property
    def _values(self) -> dict[int, Path]:
        return dict(zip([each.mem_id for each in self._elements], self._paths, strict=True))

    @cached_property
    def _nodes(self) -> dict[Path, list[LexborNode]]:
        """A value is there twice if it is followed by itself and inside another."""
        nodes: dict[Path, list[LexborNode]] = defaultdict(list)
        for path, node in zip(self._paths, self._elements, strict=True):
            nodes[path].append(node)
        return dict(nodes)
