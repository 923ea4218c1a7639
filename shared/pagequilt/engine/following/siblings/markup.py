"""Reading marks and labels off a few elements, without a survey of the whole page."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagequilt.engine.following.siblings.model import Side
from pagequilt.engine.html.outline import UNSEEN
from pagequilt.engine.vectors import words

MAX_MARKS = 8
MAX_CAPTION = 48  # characters
LISTED = frozenset({"li", "tr"})  # alike whatever their classes

_NAMING = ("itemprop", "property", "name", "data-testid", "data-test", "data-qa", "data-field")
_DIGITS = re.compile(r"\d+")
_BY_POSITION = re.compile(r"(?:^|[-_])(?:odd|even|first|last|alt|active)$")
_COLON = re.compile(r"\s*(?:(?<!\d):(?!//)|：)")
_LABEL_TAGS = ("th", "dt", "label")


class Said(NamedTuple):
    """A label as it stands on a page."""

    text: str
    is_firm: bool
    holder: LexborNode


def elements_in(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node]


def marks_of(node: LexborNode) -> frozenset[str]:
    """Its classes, id and the like. Their numbers are left out: those differ from page to page."""
    if not (named := node.attributes):
        return frozenset()
    marks = _class_marks(named.get("class") or "")
    others = [f"{name}={named[name]}" for name in _NAMING if name in named]
    if (id := named.get("id")) and not _is_of_the_title(node, id):
        others.append(f"#{id}")
    return marks.union([_DIGITS.sub("0", each[:60]) for each in others]) if others else marks


@lru_cache(4096)
def _class_marks(classes: str) -> frozenset[str]:
    names = [name for name in _DIGITS.sub("0", classes).split() if not _BY_POSITION.search(name)]
    return frozenset([f".{name[:60]}" for name in names[:MAX_MARKS]])


def _is_of_the_title(node: LexborNode, id: str) -> bool:
    """Manuals make the id of a page's heading, or of its section, from the heading's words."""
    heading = node
    if node.tag == "section":
        heading = next((each for each in islice(node.iter(), 6) if each.tag == "h1"), node)
    return heading.tag == "h1" and not {*words(heading.text())}.isdisjoint(words(id))


def are_alike(tag: str, ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """Of two elements with this tag."""
    return ours == theirs or tag in LISTED or not ours.isdisjoint(theirs)


def look_of(node: LexborNode) -> str:
    """Its tag and its first class."""
    first = (node.attributes.get("class") or "").split()[:1]
    return ".".join([node.tag or "", *(_DIGITS.sub("0", each[:40]) for each in first)])


def setting_of(node: LexborNode) -> str:
    """The looks of an element and of its nearest ancestors."""
    looks = [look_of(node)]
    while len(looks) < 4 and (parent := node.parent) and parent.tag not in ("body", "html"):
        looks.append(look_of(node := parent))
    return " ".join(looks)


def texts_in(node: LexborNode) -> Iterator[tuple[LexborNode, str]]:
    """Each run of text, with the element that holds it."""
    for each in node.traverse(include_text=True):
        text, holder = each.text_content, each.parent
        if text and not text.isspace() and holder and holder.tag not in UNSEEN:
            yield holder, " ".join(text.split())


def opening_of(node: LexborNode, most: int) -> str:
    """Its text, or else more than `most` characters of it."""
    said = ""
    for _, text in texts_in(node):
        if len(said := f"{said} {text}".lstrip()) > most:
            break
    return said


def said_at(node: LexborNode, side: Side) -> Said | None:
    said = (
        _inside(node) if side == "inside" else _before(node) if side == "before" else _above(node)
    )
    is_a_label = said and len(said.text) <= MAX_CAPTION and said.holder.tag != "h1"
    return said if said and is_a_label and any(map(str.isalpha, said.text)) else None


def _inside(node: LexborNode) -> Said | None:
    runs = [*islice(texts_in(node), 2)]
    if not runs:
        return None
    holder, text = runs[0]
    if colon := _COLON.search(text):
        return Said(text[: colon.start()], True, holder)
    if len(runs) == 1:
        return None
    return Said(text, runs[1][1].startswith((":", "：")) or _is_label(holder), holder)


def _before(node: LexborNode) -> Said | None:
    sibling, has_colon = node.prev, False
    for _ in range(8):
        if sibling is None or node.parent is None:
            break
        text = ""
        if sibling.is_text_node:
            text = " ".join((sibling.text_content or "").split())
        elif sibling.is_element_node:
            text = opening_of(sibling, MAX_CAPTION)
        has_colon = has_colon or text.endswith((":", "："))
        if text := text.rstrip(":： "):
            holder = node.parent if sibling.is_text_node else sibling
            return Said(text, has_colon or _is_label(holder), holder)
        sibling = sibling.prev
    return None


def _above(cell: LexborNode) -> Said | None:
    """The header of a cell's column."""
    row = cell.parent
    table = row.parent.parent if cell.tag in ("td", "th") and row and row.parent else None
    if row is None or table is None:
        return None
    top = next((each for each in table.traverse() if each.tag == "tr"), row)
    headers, cells = elements_in(top), [each.mem_id for each in elements_in(row)]
    is_header = top.parent and (top.parent.tag == "thead" or all(e.tag == "th" for e in headers))
    if not is_header or len(headers) != len(cells) or top.mem_id == row.mem_id:
        return None
    header = headers[cells.index(cell.mem_id)]
    return Said(opening_of(header, MAX_CAPTION), True, header)


def _is_label(holder: LexborNode) -> bool:
    return holder.tag in _LABEL_TAGS or bool(holder.parent and holder.parent.tag in _LABEL_TAGS)


@lru_cache(1024)
def caption_key(text: str) -> tuple[str, ...]:
    """The same for "Author", "Authors" and "Author(s)"."""
    return tuple(filter(None, (word.removesuffix("s") for word in words(text))))
