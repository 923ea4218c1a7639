"""What Chromium's DOMSnapshot.captureSnapshot returns: a page's nodes, boxes and styles.

Nodes come in document order, with shadow roots already in place of their hosts' children. Every
string is an index into one table.
"""

import re
from collections.abc import Iterator
from functools import cached_property

import msgspec
from msgspec import Struct, field

from pagequilt.web.urls import resolve
from pagequilt_fetcher.browser.sight.boxes import Box

TEXT = "#text"

_PLAIN_ANCHOR = re.compile(r"([^#]*+#)([\w.-]+)", re.ASCII)  # one that a URL keeps as it is


class _Rare(Struct, gc=False):
    """A property that few nodes have."""

    index: list[int] = field(default_factory=list)
    value: list[int] = field(default_factory=list)


class _Nodes(Struct, rename="camel", gc=False):
    parent_index: list[int]
    node_name: list[int]
    node_type: list[int]
    node_value: list[int]
    attributes: list[tuple[int, ...]]
    backend_node_id: list[int] = field(default_factory=list)
    content_document_index: _Rare = field(default_factory=_Rare)
    shadow_root_type: _Rare = field(default_factory=_Rare)
    is_clickable: _Rare = field(default_factory=_Rare)
    input_checked: _Rare = field(default_factory=_Rare)
    option_selected: _Rare = field(default_factory=_Rare)


class _Layout(Struct, rename="camel", gc=False):
    node_index: list[int]
    styles: list[msgspec.Raw]  # few differ, so each is decoded only once
    bounds: list[Box]
    paint_orders: list[int]
    stacking_contexts: _Rare


class _Document(Struct, rename="camel", gc=False):
    url: int = field(name="documentURL")
    base_url: int = field(name="baseURL")
    title: int
    public_id: int
    system_id: int
    nodes: _Nodes
    layout: _Layout
    scroll_offset_x: float = 0
    scroll_offset_y: float = 0
    content_width: float = 0
    content_height: float = 0


class _Snapshot(Struct, gc=False):
    documents: list[_Document]
    strings: list[str]


_decode = msgspec.json.Decoder(_Snapshot).decode
_decode_indexes = msgspec.json.Decoder(list[int]).decode


def read_snapshot(data: bytes) -> "Document":
    snapshot = _decode(data)
    snapshot.strings.append("")  # an absent string has the index -1
    return Document(snapshot, 0)


class Document:
    """The page or one of its frames. A node is an index into the lists here; 0 is the document."""

    def __init__(self, snapshot: _Snapshot, number: int) -> None:
        self._snapshot = snapshot
        self._raw = raw = snapshot.documents[number]
        self.strings = strings = snapshot.strings
        self.url = strings[raw.url]
        self.base_url = strings[raw.base_url]
        self.title = strings[raw.title]
        self.doctype_ids = strings[raw.public_id], strings[raw.system_id]
        self.scrolled = raw.scroll_offset_x, raw.scroll_offset_y
        self.size = raw.content_width, raw.content_height
        self.parents = raw.nodes.parent_index
        self.node_ids = raw.nodes.backend_node_id  # by which the browser can be told to act on them
        self.values = raw.nodes.node_value
        self.attributes = raw.nodes.attributes
        self.clickable = set(raw.nodes.is_clickable.index)
        self.chosen = {*raw.nodes.input_checked.index, *raw.nodes.option_selected.index}
        self.layout = raw.layout
        kinds = dict(zip(raw.nodes.node_name, raw.nodes.node_type, strict=True))
        names = {name: _tag(strings[name], kind) for name, kind in kinds.items()}
        # Besides elements' names: "#text", "#comment", "#doctype", "::before" and the like.
        self.tags = [names[name] for name in raw.nodes.node_name]
        # A node's place in the layout lists, or -1 if it has no box. Its first box is its own.
        self.places = [-1] * len(self.tags)
        for place in range(len(raw.layout.node_index) - 1, -1, -1):
            self.places[raw.layout.node_index[place]] = place
        self._resolved: dict[str, str | None] = {}

    @cached_property
    def ends(self) -> list[int]:
        """For each node, the first node after its subtree."""
        parents = self.parents
        ends = list(range(1, len(parents) + 1))
        for node in range(len(parents) - 1, 0, -1):
            if ends[node] > ends[parents[node]]:
                ends[parents[node]] = ends[node]
        return ends

    @cached_property
    def frames(self) -> dict[int, "Document"]:
        """The document in each frame, unless that is the browser's own error page."""
        rare = self._raw.nodes.content_document_index
        inner = (Document(self._snapshot, number) for number in rare.value)
        return {
            node: document
            for node, document in zip(rare.index, inner, strict=True)
            if not document.url.startswith("chrome")
        }

    @cached_property
    def shadow_hosts(self) -> set[int]:
        """The outermost ones."""
        inside = set(self._raw.nodes.shadow_root_type.index)
        return {self.parents[node] for node in inside} - inside

    def style_values(self, encoded: bytes | msgspec.Raw) -> list[str]:
        """For one of the layout's `styles`."""
        return [self.strings[index] for index in _decode_indexes(encoded)]

    def children(self, node: int) -> Iterator[int]:
        child = node + 1
        while child < self.ends[node]:
            yield child
            child = self.ends[child]

    def text(self, node: int) -> str:
        return self.strings[self.values[node]]

    def attributes_of(self, node: int) -> dict[str, str]:
        items = map(self.strings.__getitem__, self.attributes[node])
        return dict(zip(items, items, strict=True))

    def absolute(self, reference: str) -> str | None:
        # A table of contents names a few pages with thousands of anchors.
        plain = _PLAIN_ANCHOR.fullmatch(reference)
        page, anchor = plain.groups() if plain else (reference, "")
        if page not in self._resolved:
            self._resolved[page] = resolve(self.base_url, page)
        url = self._resolved[page]
        return url and url + anchor


def _tag(name: str, kind: int) -> str:
    if kind == 1:
        return name.lower()
    return {3: TEXT, 4: TEXT, 10: "#doctype"}.get(kind, "#comment")
