"""The columns and rows that suit a block, estimated from its markup.

No browser is at hand when a tile is added. The estimate need not be exact: a clip is fitted to
whatever size its tile has.
"""

import math
import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagequilt.engine.html.images import pixels_in

# Pixels, in a window 1280 wide.
COLUMN, ROW = 312, 176
FRAME_WIDTH, FRAME_HEIGHT = 42, 100  # what a tile's gap, header, footer and padding take of them
CHARACTER, LINE = 7.5, 24
CARD = 230  # one of a row of figures
CARD_PADDING = 40
PROSE = 520
DESKTOP = 1200
BAR = 16  # characters
SHRINKING = 0.85  # to which a block may be scaled before it is given another column or row
MOST_COLUMNS, MOST_ROWS = 4, 3
_MOST_CHARACTERS = 150_000  # of markup; a longer block fills the largest tile anyway
_MOST_DEPTH = 40
_TOP = 3  # elements deep; a row further in may be a part of one narrow card

_INLINE = frozenset(
    {"a", "abbr", "b", "bdi", "button", "cite", "code", "del", "em", "i", "input", "ins", "kbd"}
    | {"label", "mark", "s", "small", "span", "strong", "sub", "sup", "time", "u"}
)
_BARS = "progress, meter, [role=progressbar], .progress, [data-pq-drawing]"
_HEADING_ROOM = {"h1": 3, "h2": 2}  # times that of as many characters of text
_ROW_OF_LINKS = re.compile(r"breadcrumb|pagination|inline|nav-(?:tabs|pills)(?!.*(?:column|stack))")
_COLUMN_CLASS = re.compile(r"(?:^|\s)(?:col(?:umn)?(?:-(?!12\b)[a-z]*-?\d+)?|cell)(?:\s|$)")
_SPAN = re.compile(r"\bcol-(?:(sm|md|lg|xl)-)?(\d+)")
_ROW_CLASS = re.compile(r"grid-cols-[2-9]|(?:^|\s)(?:row|columns|stats|kpis|metrics)(?:\s|$)")


class Part(NamedTuple):
    width: float  # that it needs
    height: float = 0  # of what does not wrap
    characters: int = 0  # of text, which takes fewer lines in a wider tile


def size_for(html: str) -> tuple[int, int]:
    body = LexborHTMLParser(html[:_MOST_CHARACTERS]).body
    block = _part(body, 0) if body else Part(0)
    width = max(block.width * SHRINKING, PROSE if block.characters > 300 else 0)
    columns = min(MOST_COLUMNS, math.ceil((width + FRAME_WIDTH) / COLUMN))
    lines = block.characters * CHARACTER / (columns * COLUMN - FRAME_WIDTH)
    height = (block.height + lines * LINE) * SHRINKING
    return columns, min(MOST_ROWS, math.ceil((height + FRAME_HEIGHT) / ROW))


def _part(node: LexborNode, depth: int) -> Part:
    attributes = node.attributes
    if "data-pq-hidden" in attributes or node.tag in ("template", "select"):
        return Part(0)
    if drawn := attributes.get("data-pq-drawing"):
        across, down = map(int, drawn.split())
        # Labels must stay large enough to read, in a card that takes some of the width.
        if node.css_first("text, span") is not None:
            return Part(across + CARD_PADDING, down / SHRINKING)
        return Part(across * SHRINKING, down)
    if node.tag in ("img", "svg", "video"):
        return _picture(node)
    if node.tag == "table":
        return _table(node)
    children = [each for each in node.iter() if each.is_element_node]
    parts = [_part(each, depth + 1) for each in children] if depth < _MOST_DEPTH else []
    filled = [each for each in parts if any(each)]
    own = len(" ".join(node.text(deep=False).split()))
    characters = own + sum(each.characters for each in filled)
    characters *= _HEADING_ROOM.get(node.tag or "", 1)
    if node.tag in ("ul", "ol") and _ROW_OF_LINKS.search(attributes.get("class") or ""):
        return Part(0, LINE, characters)
    if len(filled) > 1 and _stand_abreast(node, children):
        row = _abreast(filled)
        if len(filled) > 2 and depth <= _TOP and _needs_a_desktop(children[0]):
            return Part(max(row.width, DESKTOP), row.height + CARD_PADDING, row.characters)
        return row
    has_line = node.tag not in _INLINE and (own or any(not each.height for each in filled))
    height = sum(each.height for each in filled) + LINE * bool(has_line)
    height += LINE * (node.tag == "h1")
    is_bar = node.tag in ("header", "footer") or "navbar" in (attributes.get("class") or "").split()
    width = max((each.width for each in filled), default=0)
    return Part(max(width, PROSE) if is_bar and depth == 1 else width, height, characters)


def _picture(node: LexborNode) -> Part:
    width, height = (pixels_in(node.attributes.get(name)) for name in ("width", "height"))
    if width and height:
        return Part(min(width * 0.6, PROSE), min(height, height * PROSE / width))
    return Part(0, 0 if node.tag == "svg" else ROW)


def _table(table: LexborNode) -> Part:
    rows = [[_length_of(cell) for cell in row.iter()] for row in table.css("tr")[:30]]
    longest = [
        max(row[n] for row in rows if n < len(row)) for n in range(max(map(len, [*rows, []])))
    ]
    # A long cell wraps, and the others do not.
    width = sum(min(length, 22) * CHARACTER + 24 for length in longest)
    return Part(width, len(rows) * 1.4 * LINE, sum(max(0, n - 40) for row in rows for n in row))


def _length_of(cell: LexborNode) -> int:
    """In characters, with the room that a bar or a small chart takes."""
    return len(cell.text(strip=True)) + BAR * (cell.css_first(_BARS) is not None)


def _stand_abreast(node: LexborNode, children: list[LexborNode]) -> bool:
    """By the names that the common grid frameworks use."""
    columns = sum(
        bool(_COLUMN_CLASS.search(each.attributes.get("class") or "")) for each in children
    )
    return columns > 1 or bool(_ROW_CLASS.search(node.attributes.get("class") or ""))


def _needs_a_desktop(column: LexborNode) -> bool:
    """In a narrower tile, the site would put such columns below each other."""
    spans = dict(_SPAN.findall(column.attributes.get("class") or ""))
    narrow = next((spans[size] for size in ("md", "sm", "") if size in spans), "12")
    return (spans.get("xl") or spans.get("lg") or narrow) != narrow


def _abreast(parts: list[Part]) -> Part:
    widths = [
        max(each.width, CARD if each.height > LINE or len(parts) > 2 else 0) for each in parts
    ]
    bands = math.ceil(sum(widths) / (MOST_COLUMNS * COLUMN)) or 1
    height = bands * (max(each.height for each in parts) + LINE)
    if sum(widths) < COLUMN:  # in so narrow a tile, they stand below each other as on a phone
        height = sum(each.height for each in parts)
    return Part(sum(widths) / bands, height, sum(each.characters for each in parts))
