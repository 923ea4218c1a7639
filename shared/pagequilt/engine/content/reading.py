"""Read a block as a visitor would."""

import re
from collections.abc import Container, Iterator
from html import unescape

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from pagequilt.engine.content.item_titles import Label, controls_among, is_title_class
from pagequilt.engine.content.items import (
    Box,
    entries_in,
    items_of,
    mark_furniture,
)
from pagequilt.engine.content.lines import LineWriter, joined, tidy, tidy_row
from pagequilt.engine.content.model import CELL, Content, Line, plain
from pagequilt.engine.content.pictures import picture_of
from pagequilt.engine.content.states import HIDDEN, STRUCK, control_state, icon_label
from pagequilt.engine.content.tables import BLANK, Grid, Place, cells_in, column_names, span_of
from pagequilt.engine.html.images import Attributes
from pagequilt.engine.html.outline import HEADINGS
from pagequilt.engine.html.page import Page
from pagequilt.engine.html.plain_rows import attributes_in, plain_rows
from pagequilt.engine.html.visibility import Visibility
from pagequilt.web.urls import resolve

_BLOCK_NAMES = (
    "address article aside blockquote body button caption center dd details dialog dir div dl dt "
    "fieldset figcaption figure footer form header hgroup hr html legend li main menu nav ol "
    "optgroup option p pre search section select summary table tbody td text textarea tfoot th "
    "thead tr ul"
)
_BLOCKS = HEADINGS | frozenset(_BLOCK_NAMES.split())
_FALLBACK_INSIDE = frozenset({"audio", "iframe", "video"})
_HOLDS_PROSE = HEADINGS | {"p", "li", "td", "th", "dd", "dt", "span"}
_LEAVES = frozenset({"td", "th", "li", "p", "div", "dd", "dt"})
_SILENT_ATTRIBUTES = frozenset({"class", "id", "align", "width", "scope", "colspan", "rowspan"})
_CELL_TEXT = re.compile(r">([^<]*)(?:</td>|</a>[^<]*</td>)")
_CELL_LINK = re.compile(r"<a( [^>]*)>([^<]*)")
_LONGEST_TIME = 60  # characters
_MOST_LINES_IN_A_CELL = 6  # with more, the table lays out a page rather than data


def read_content(page: Page, node: LexborNode, ignored: Container[int] = ()) -> Content:
    """`ignored` has the `mem_id`s of elements to leave out."""
    reader = Reader(page.base_url, page.visibility)
    root = reader.read(node, ignored)
    lines = reader.writer.lines
    return Content(
        text=plain("\n".join([(ln.whole or ln).text for ln in lines if ln.text.strip(CELL)])),
        items=items_of(root, lines, reader.anchors, reader.headings),
        columns=reader.columns,
        lines=tuple(lines),
        controls=controls_among(reader.anchors),
    )


class _Inline:
    """A link or a <time> whose text is still being read."""

    __slots__ = ("attributes", "is_link", "mark", "value")

    def __init__(self, value: str, mark: tuple[int, int], *, is_link: bool) -> None:
        self.value = value
        self.mark = mark
        self.is_link = is_link
        self.attributes: Attributes = {}


_State = tuple[str, tuple[int, int]]  # and the writer's mark at which it began
# An open element: its children still to read, its tag, whether it is a block, and what it began.
Opened = tuple[Iterator[LexborNode], str, bool, _Inline | None, _State | None]


class Reader:
    """One pass without recursion, since pages nest deeper than Python does."""

    def __init__(self, base_url: str, visibility: Visibility) -> None:
        self.writer = LineWriter()
        self.anchors: list[Label] = []
        self.headings: list[Label] = []
        self.columns: tuple[str, ...] = ()
        self._base_url = base_url
        self._visibility = visibility
        self._boxes: list[Box] = []  # the open blocks
        self._link: str | None = None
        self._preformatted = 0
        self._ignores = False
        self._header_end = 0  # the line after the rows that name the columns

    def read(self, root: LexborNode, ignored: Container[int]) -> Box:
        self._open_box("", {})
        self._ignores = bool(ignored)
        if root.is_text_node:
            self.writer.write(root.text_content or "")
            return self._close_box()
        # The picked element is read even if it is hidden: somebody asked for it.
        stack = [self._open(root, root.tag or "", root.attributes, is_picked=True)]
        if not self._visibility.is_shown(root):
            stack[0] = (*stack[0][:4], (HIDDEN, self.writer.mark()))
        elif self._visibility.is_struck(root):
            stack[0] = (*stack[0][:4], (STRUCK, self.writer.mark()))
        write, hides = self.writer.write, self._visibility.hides
        while stack:
            for node in stack[-1][0]:
                if text := node.text_content:
                    if self._preformatted:
                        self._write_preformatted(text)
                    else:
                        write(text)
                elif node.is_element_node and not hides(node):
                    if (tag := node.tag or "") == "br":
                        self._break_line()
                    elif ignored and node.mem_id in ignored:
                        self._skip(tag, node.attributes)
                    elif tag not in _LEAVES or not self._read_leaf(node, tag):
                        stack.append(self._open(node, tag, node.attributes))
                        break
            else:
                _, tag, is_block, inline, state = stack.pop()
                if state:
                    self.writer.add_state(*state)
                if inline:
                    self._close_inline(inline)
                if is_block:
                    self._close_box()
                else:
                    self.writer.closed = tag
        return self._close_box()

    def _open(
        self, node: LexborNode, tag: str, attributes: Attributes, *, is_picked: bool = False
    ) -> Opened:
        writer, inline, state = self.writer, None, None
        is_block = tag in _BLOCKS or "-" in tag or tag == "a"
        if is_block and tag not in _BLOCKS:
            is_block = self._stands_alone(node)
        if is_block:
            self._open_box(tag, attributes)
        elif writer.closed:
            writer.abutting = writer.abutting or (writer.closed, tag)
        if self._visibility.strikes(node):
            state = STRUCK, writer.mark()
        if attributes or tag in ("svg", "img"):
            if name := control_state(tag, attributes):
                state = name, writer.mark()
            elif label := icon_label(node, tag, attributes):
                writer.states.append(tidy(label))
            if picture := picture_of(node, tag, attributes, self._base_url):
                writer.images.append(picture)
            if tag == "a" and (link := self._target_of(attributes.get("href"))):
                inline = _Inline(link, writer.mark(), is_link=True)
                inline.attributes = attributes
                writer.links.append(link)
                writer.open_links += 1
                self._link = link
            elif tag not in ("ins", "del") and (moment := attributes.get("datetime")):
                inline = _Inline(moment.strip(), writer.mark(), is_link=False)
            elif tag in ("input", "meter", "progress") and (value := _value_of(node, attributes)):
                writer.write(f" {value} ")
        children = iter(()) if tag in _FALLBACK_INSIDE else node.iter(include_text=True)
        if tag == "details" and not is_picked and self._visibility.folds(node):
            children = (child for child in children if child.tag == "summary")
        elif tag == "tbody" and not (self._ignores or self._preformatted):
            rows = plain_rows(node, self._visibility)
            children = self._past_plain_rows(children, rows) if rows else children
        return children, tag, is_block, inline, state

    def _past_plain_rows(
        self, children: Iterator[LexborNode], rows: dict[int, str]
    ) -> Iterator[LexborNode]:
        """Reads the plain rows itself, and gives each other child when its turn has come."""
        writer, body = self.writer, self._boxes[-1]
        for child in children:
            html = rows.get(child.mem_id)
            if not html or writer.is_mid_line or (body.grid and body.grid.hanging):
                yield child
                continue
            cells = _CELL_TEXT.findall(html)
            text = tidy_row([*map(unescape, cells)] if "&" in html else cells)
            links = _links_in(html) if "</a>" in html else ()
            size = len(text) - len(cells) + 1
            if not size or (links and not all(words for _, words in links)):
                yield child
                continue
            attributes, start = child.attributes, len(writer.lines)
            row = Box(
                "tr", attributes.get("class"), start, 0, len(self.anchors), len(self.headings)
            )
            row.attributes, row.cells, row.size, row.end = attributes, len(cells), size, start + 1
            body.children.append(row)
            for named, words in links:
                if link := self._target_of(named.get("href")):
                    self._add_anchor(words, link, named)
                    writer.links.append(link)
            row.end_anchor = len(self.anchors)
            writer.add_row(text, size)

    def _read_leaf(self, node: LexborNode, tag: str) -> bool:
        """A shortcut for a block that is only a run of text, as most of a table's cells are."""
        child, writer = node.first_child, self.writer
        if child is None or child.next is not None or self._preformatted:
            return False
        text, attributes = child.text_content, node.attributes
        if not text or text.isspace() or not attributes.keys() <= _SILENT_ATTRIBUTES:
            return False
        if self._visibility.strikes(node):
            return False
        box = self._begin_box(tag, attributes)
        writer.add_line(text)
        box.close(len(writer.lines), writer.size, box.first_anchor, box.first_heading)
        self._boxes[-1].children.append(box)
        return True

    def _skip(self, tag: str, attributes: Attributes) -> None:
        """A block that is left out still ends its line, and a cell still fills its column."""
        if tag in _BLOCKS:
            self._open_box(tag, attributes)
            self._close_box()

    def _stands_alone(self, node: LexborNode) -> bool:
        """Whether a link or custom element is a card, or one of a run that CSS makes a list of."""
        if self.writer.parts:
            return False
        if any(child.tag in _BLOCKS for child in node.iter()):
            return True
        if self._boxes[-1].tag in _HOLDS_PROSE:
            return False
        before, after = _beside(node, "prev"), _beside(node, "next")
        return node.tag in (before, after) and after != "-text"

    def _target_of(self, href: str | None) -> str | None:
        link = resolve(self._base_url, href) or href.strip() if href and href != "#" else None
        return None if not link or link.startswith(("javascript:", "data:")) else link

    def _close_inline(self, inline: _Inline) -> None:
        text = self.writer.text_since(inline.mark)
        if inline.is_link:
            self.writer.open_links -= 1
            self._add_anchor(plain(text), inline.value, inline.attributes)
        elif 0 < len(text) <= _LONGEST_TIME:
            self.writer.times.append((text, inline.value))

    def _add_anchor(self, text: str, link: str, attributes: Attributes) -> None:
        self._link = None
        is_title = is_title_class(attributes.get("class") or "")
        self.anchors.append(Label(text, link, is_title, attributes.get("title") or ""))

    def _open_box(self, tag: str, attributes: Attributes) -> None:
        self._preformatted += tag == "pre"
        self._boxes.append(self._begin_box(tag, attributes))

    def _begin_box(self, tag: str, attributes: Attributes) -> Box:
        writer = self.writer
        writer.end_line()
        counts = len(writer.lines), writer.size, len(self.anchors), len(self.headings)
        box = Box(tag, attributes.get("class"), *counts)
        box.attributes = attributes
        return box

    def _close_box(self) -> Box:
        box, writer = self._boxes[-1], self.writer
        if box.children and box.children[-1].tag == "br":
            self._break_line()
        self._boxes.pop()
        writer.end_line()
        tag = box.tag
        self._preformatted -= tag == "pre"
        if tag in HEADINGS and (text := writer.text_since((box.start, 0))):
            inside = self.anchors[box.first_anchor :]
            link = max(inside, key=lambda anchor: len(anchor.text)).link if inside else self._link
            self.headings.append(Label(plain(text), link))
        elif tag == "tr":
            self._close_row(box)
        box.close(len(writer.lines), writer.size, len(self.anchors), len(self.headings))
        if box.children:
            box.entries = [] if box.cells else entries_in(box.children)
            mark_furniture(box, writer.lines)
            box.children = []
        if self._boxes and (box.end > box.start or tag in ("td", "th")):
            self._boxes[-1].children.append(box)
        return box

    def _close_row(self, row: Box) -> None:
        cells, writer = row.children, self.writer
        places = self._places_in(row)
        if len(writer.lines) == row.start or any(
            cell.end - cell.start > _MOST_LINES_IN_A_CELL
            or (cell.entries and any(entry.tag == "tr" for entry in cell.entries))
            for cell in cells
        ):
            row.tag = "div"
        elif cells:
            writer.join_cells([(cell.start, cell.end) for cell in cells])
            row.cells = len(cells)
            if self._boxes[-1].tag == "thead" or {cell.tag for cell in cells} == {"th"}:
                row.tag = "thead"
                self._name_columns(row, places)
            elif places and len(whole := cells_in(places)) > len(cells):
                writer.lines[-1] = replace(writer.lines[-1], whole=joined(whole, CELL))
                row.cells += sum(place.is_from_above and bool(place.cell.text) for place in places)

    def _places_in(self, row: Box) -> list[Place]:
        """Empty for the usual row, in which nothing spans."""
        group, spans = self._boxes[-1], [span_of(cell.attributes) for cell in row.children]
        if not (any(spans) or (group.grid and group.grid.hanging)):
            return []
        group.grid = group.grid or Grid()
        cells = [
            self.writer.cell(cell.start, cell.end)
            if cell.end - cell.start <= _MOST_LINES_IN_A_CELL
            else BLANK
            for cell in row.children
        ]
        return group.grid.add_row(list(zip(cells, spans, strict=True)))

    def _name_columns(self, row: Box, places: list[Place]) -> None:
        if not self.columns or row.start == self._header_end:
            texts = self.writer.lines[-1].text.split(CELL)
            self.columns = column_names(self.columns, places or [Place(Line(t)) for t in texts])
            self._header_end = row.start + 1

    def _break_line(self) -> None:
        """End a line, and keep it as a box: old pages make their lists with <br>."""
        parent, writer = self._boxes[-1], self.writer
        last = parent.children[-1] if parent.children else None
        start, first_anchor = (
            (last.end, last.end_anchor) if last else (parent.start, parent.first_anchor)
        )
        line = Box("br", None, start, writer.size, first_anchor, len(self.headings))
        writer.end_line()
        line.close(len(writer.lines), writer.size, len(self.anchors), len(self.headings))
        if line.end > line.start:
            parent.children.append(line)

    def _write_preformatted(self, text: str) -> None:
        for number, line in enumerate(text.split("\n")):
            if number:
                self.writer.end_line()
            if line:
                self.writer.write(line)


def _links_in(row: str) -> list[tuple[Attributes, str]]:
    """The attributes and the text of each link in a plain row."""
    return [(attributes_in(tag), tidy(unescape(text))) for tag, text in _CELL_LINK.findall(row)]


def _beside(node: LexborNode, direction: str) -> str | None:
    """The tag of the nearest sibling that is not blank."""
    sibling: LexborNode | None = getattr(node, direction)
    while sibling is not None and (sibling.is_comment_node or sibling.is_empty_text_node):
        sibling = getattr(sibling, direction)
    return None if sibling is None else sibling.tag


def _value_of(control: LexborNode, attributes: Attributes) -> str | None:
    kind = (attributes.get("type") or "").lower()
    if kind in ("checkbox", "radio"):
        return "☑" if "checked" in attributes else None
    if kind in ("hidden", "password", "image") or control.first_child is not None:
        return None
    return attributes.get("value")
