"""Which elements of a block show what differs from another version."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborNode

from pagequilt.engine.content.aligning import align, stretches
from pagequilt.engine.content.comparing import difference
from pagequilt.engine.content.counterparts import Counterparts, counterparts
from pagequilt.engine.content.diffing import hunks
from pagequilt.engine.content.gist import Gists
from pagequilt.engine.content.items import Box
from pagequilt.engine.content.model import CELL, Content, Line, plain
from pagequilt.engine.content.reading import Opened, Reader
from pagequilt.engine.html.images import Attributes
from pagequilt.engine.html.page import Page
from pagequilt.engine.html.visibility import Visibility

Side = Literal["old", "new"]
# An item is added, removed, changed or moved. A value is the line or the cell that differs.
MarkKind = Literal["added", "removed", "changed", "moved", "value"]


class Spot(NamedTuple):
    """What to mark, in terms of one version's lines."""

    kind: MarkKind
    lines: range
    cell: int | None = None


class Mark(NamedTuple):
    kind: MarkKind
    element: int  # its place in document order; 0 is the block
    text: str = ""  # only these words of the element, if it holds other lines too
    repeat: int = 0  # how often the element has them earlier


def spots(old: Content, new: Content) -> dict[Side, list[Spot]]:
    found: dict[Side, list[Spot]] = {"old": [], "new": []}
    if differing := difference(old, new):
        for parts in counterparts(differing):
            for side in [parts.only_in] if parts.only_in else found:
                found[side] += _spots_in(
                    parts, differing.old.lines, new.lines, side, differing.gists
                )
    return found


def _spots_in(
    parts: Counterparts, old: Sequence[Line], new: Sequence[Line], side: Side, gists: Gists
) -> Iterator[Spot]:
    own, other = (parts.old, parts.new) if side == "old" else (parts.new, parts.old)
    if parts.item and not other:
        yield Spot("removed" if side == "old" else "added", own)
        return
    before, after = old[parts.old.start : parts.old.stop], new[parts.new.start : parts.new.stop]
    differing = hunks(before, after, gists)
    if parts.item and (differing or parts.only_in):
        yield Spot("changed" if differing else "moved", own)
    for left, right in differing:
        places = left if side == "old" else right
        for step, at in enumerate(places):
            cells: list[int] = []
            if len(left) == len(right):
                cells = _differing_cells(before[left[step]], after[right[step]], gists)
            line = own[at : at + 1]
            yield from [Spot("value", line, cell) for cell in cells] or [Spot("value", line)]


def _differing_cells(old: Line, new: Line, gists: Gists) -> list[int]:
    if CELL not in new.text:
        return []
    pairs = zip_longest(old.text.split(CELL), new.text.split(CELL), fillvalue="")
    return [at for at, (a, b) in enumerate(pairs) if not gists.read_the_same([Line(a)], [Line(b)])]


def locate(page: Page, block: LexborNode, content: Content, wanted: Sequence[Spot]) -> list[Mark]:
    """`content` is the block's as it was stored, and may leave out parts that don't count."""
    if not wanted:
        return []
    reader = _Locator(page.base_url, page.visibility)
    reader.read(block, ())
    lines = reader.writer.lines
    places = _places_among(content.lines, lines)
    elements = (node for node in block.traverse() if node.is_element_node)
    numbers = {node.mem_id: number for number, node in enumerate(elements)}
    # Inner boxes close first, so the innermost element takes each range and each line.
    whole = {range(box.start, box.end): node for box, node in reversed(reader.closed)}
    holders: dict[int, tuple[range, LexborNode]] = {}
    for box, node in reader.closed:
        span = range(box.start, box.end)
        holders |= {at: (span, node) for at in span if at not in holders}

    def of_line(kind: MarkKind, at: int) -> Iterator[Mark]:
        span, node = holders.get(at, (range(len(lines)), block))
        if len(span) == 1:
            yield Mark(kind, numbers[node.mem_id])
        elif text := plain(lines[at].text):
            repeat = sum(plain(each.text).count(text) for each in lines[span.start : at])
            yield Mark(kind, numbers[node.mem_id], text, repeat)

    marks: list[Mark] = []
    for kind, span, cell in wanted:
        if not (found := [places[at] for at in span if at in places]):
            continue
        span = range(found[0], found[-1] + 1)
        if cell is not None and cell < len(cells := reader.cells.get(span.start, ())):
            marks.append(Mark(kind, numbers[cells[cell].mem_id]))
        elif span in whole:
            marks.append(Mark(kind, numbers[whole[span].mem_id]))
        elif kind != "changed":  # an item with no element of its own has its values marked
            marks += [mark for at in span for mark in of_line(kind, at)]
    return list(dict.fromkeys(marks))


def _places_among(stored: Sequence[Line], read: Sequence[Line]) -> dict[int, int]:
    """Where each stored line is among those that were just read."""
    pairs = align(*([plain(line.text) for line in side] for side in (stored, read)))
    places = dict(pairs)
    for left, right in stretches(pairs, (len(stored), len(read))):
        free = iter(right)
        for at in left:
            # A line that has lost an ignored part still has the rest of its letters, in order.
            letters = plain(stored[at].text).replace(" ", "")
            holding = (each for each in free if _is_within(letters, read[each].text))
            if (place := next(holding, None)) is not None:
                places[at] = place
    return places


def _is_within(letters: str, text: str) -> bool:
    rest = iter(text)
    return all(letter in rest for letter in letters)


class _Locator(Reader):
    """Also notes which element each box is."""

    def __init__(self, base_url: str, visibility: Visibility) -> None:
        super().__init__(base_url, visibility)
        self.closed: list[tuple[Box, LexborNode]] = []
        self.cells: dict[int, list[LexborNode]] = {}  # by the line of their row
        self._nodes: dict[Box, tuple[LexborNode, int]] = {}  # and how many had closed before it

    def _read_leaf(self, node: LexborNode, tag: str) -> bool:
        return False  # so that each box is opened and closed

    def _open(
        self, node: LexborNode, tag: str, attributes: Attributes, *, is_picked: bool = False
    ) -> Opened:
        depth = len(self._boxes)
        opened = super()._open(node, tag, attributes, is_picked=is_picked)
        if len(self._boxes) > depth:
            self._nodes[self._boxes[-1]] = node, len(self.closed)
        return opened

    def _close_box(self) -> Box:
        children = self._boxes[-1].children
        box = super()._close_box()
        if box in self._nodes:
            node, first_inside = self._nodes[box]
            if box.cells:  # its lines have been joined, so those of its boxes are no more
                del self.closed[first_inside:]
                self.cells[box.start] = [self._nodes[c][0] for c in children if c in self._nodes]
            self.closed.append((box, node))
        return box
