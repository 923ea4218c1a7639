"""A block's ancestors without their other content, so that the page's selectors still match.

Each carries a `data-pq` mark, by which the tile's own stylesheet takes it out of the way.
"""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from pagequilt.engine.clipping import allowed
from pagequilt.engine.clipping.backdrops import may_be_backdrop, with_stretching_marks
from pagequilt.engine.clipping.writer import Writer, gap, next_element, safe_tag

_TABLE_PARTS = frozenset({"caption", "thead", "tbody", "tfoot", "tr", "td", "th"})
_LISTS = {"li": ("ul", "ol", "menu"), "dt": ("dl",), "dd": ("dl",)}
# Past this many earlier siblings, stand-ins keep only the count's remainder by 2, 3 and 6.
_EXACT_PLACES = 6
_OF_A_TICK = ("type", "id", "class", "checked")
_BACKDROP_HEIGHT = 6  # ancestors
_BACKDROP_PLACES = 4
_STYLE = re.compile(r'(?<= style=")[^"]+')
_HIDING = re.compile(
    r' (?:aria-)?hidden="[^"]*"|(?<=[";\s])display\s*:\s*none\s*(?:!\s*important)?(?=[;"])', re.I
)


def ancestors_of(node: LexborNode) -> list[LexborNode]:
    """Nearest first."""
    found = []
    while (parent := node.parent) is not None and parent.is_element_node:
        found.append(node := parent)
    return found


def wrappers_of(node: LexborNode, ancestors: list[LexborNode]) -> tuple[str, ...]:
    """The nearest ancestors' tags, outermost first, without which the node means nothing."""
    tags = [each.tag or "" for each in ancestors[:3]]
    if node.tag in _TABLE_PARTS and "table" in tags:
        return tuple(reversed(tags[: tags.index("table") + 1]))
    return (tags[0],) if tags and tags[0] in _LISTS.get(node.tag or "", ()) else ()


def number_of(item: LexborNode) -> int | None:
    """What an item of a numbered list is numbered."""
    if item.tag != "li" or item.parent is None or item.parent.tag != "ol":
        return None
    start = (item.parent.attributes.get("start") or "").strip()
    first = int(start) if start.isdecimal() and len(start) < 10 else 1
    return first + sum(each.tag == "li" for each in _earlier_siblings(item))


def shown(html: str) -> str:
    """Whoever picks a hidden element, such as a closed tab's panel, wants to see it."""
    opening, _, rest = html.partition(">")
    return f"{_HIDING.sub('', opening)}>{rest}"


def surround(
    writer: Writer, node: LexborNode, ancestors: list[LexborNode], wrappers: int
) -> tuple[str, str]:
    """The HTML that goes before and after the node."""
    before, after = [], []
    child = node
    for height, parent in enumerate(ancestors):
        role = "wrapper" if height < wrappers else "holder" if height == wrappers else "frame"
        mark = f' data-pq="{role}"'
        tag, opening = writer.opening(parent, mark + (" open" if parent.tag == "details" else ""))
        if not tag:
            tag, opening = "div", f"<div{mark}>"
        closing = ""
        if tag != "html":
            opening += _stand_ins(writer, _earlier_siblings(child))
            closing = _stand_in(writer, next_element(child))
        if tag != "html" and wrappers <= height < _BACKDROP_HEIGHT:
            closing += _backdrops(writer, parent, child)
        if tag == "details":
            closing = f'<summary data-pq="stand-in"></summary>{closing}'
        before.append(shown(opening))
        after.append(f"{closing}</{tag}>")
        child = parent
    return "".join(reversed(before)), "".join(after)


def _backdrops(writer: Writer, parent: LexborNode, child: LexborNode) -> str:
    """Those of the parent's first children that may lie behind the one that leads to the block."""
    written = ""
    for each in islice(parent.iter(), _BACKDROP_PLACES):
        if each.mem_id != child.mem_id and may_be_backdrop(each) and not writer.is_hidden(each):
            opening, _, rest = writer.subtree(each, ' data-pq="backdrop"').partition(">")
            opening = _STYLE.sub(lambda style: with_stretching_marks(style[0]), opening)
            written += f"{opening}>{rest}"
    return written


def _earlier_siblings(node: LexborNode) -> list[LexborNode]:
    """Nearest first."""
    found = []
    sibling = node.prev
    while sibling is not None:
        if sibling.is_element_node:
            found.append(sibling)
        sibling = sibling.prev
    return found


def _stand_ins(writer: Writer, earlier: list[LexborNode]) -> str:
    count = len(earlier)
    if count > _EXACT_PLACES:
        count = _EXACT_PLACES + count % _EXACT_PLACES
    return "".join(
        _stand_in(writer, earlier[distance], is_next_to=distance == 0)
        for distance in reversed(range(count))
    )


def _stand_in(writer: Writer, node: LexborNode | None, *, is_next_to: bool = False) -> str:
    if node is None:
        return ""
    tag = (node.tag or "").lower()
    if tag == "input" and "checked" in node.attributes:
        # Tabs without scripts show their panel by a rule such as `input:checked ~ .panel`.
        writer.words.add(tag)
        kept = {k: v for k, v in node.attributes.items() if k in _OF_A_TICK}
        return f'<input{writer.attributes(kept)} data-pq="stand-in">'
    if tag in allowed.DROPPED_TAGS or tag in allowed.VOID_TAGS:
        return gap()
    tag = safe_tag(tag)
    names = ""
    if is_next_to:
        # Only a neighbour is likely to be named, as in `h2 + ul`.
        writer.words.add(tag)
        # An id with digits may be made up for each request, and would change the clip each time.
        has_lasting_id = not any(map(str.isdigit, node.id or ""))
        named = ("class", "id") if has_lasting_id else ("class",)
        names = writer.attributes({k: v for k, v in node.attributes.items() if k in named})
    return f'<{tag}{names} data-pq="stand-in"></{tag}>'
