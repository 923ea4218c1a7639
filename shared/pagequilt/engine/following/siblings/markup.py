"""Reading marks and text off a few elements, without a survey of the whole page."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from pagequilt.engine.html.outline import UNSEEN
from pagequilt.engine.vectors import words

MAX_MARKS = 8
LISTED = frozenset({"li", "tr"})  # alike whatever their classes

_NAMING = ("itemprop", "property", "name", "data-testid", "data-test", "data-qa", "data-field")
_MAX_SIBLINGS = 60
_DIGITS = re.compile(r"\d+")
_BY_POSITION = re.compile(r"(?:^|[-_])(?:odd|even|first|last|alt|active)$")


def beside(node: LexborNode) -> list[LexborNode]:
    """Its first siblings."""
    siblings = islice(node.parent.iter() if node.parent else (), _MAX_SIBLINGS)
    return [each for each in siblings if each.is_element_node and each.mem_id != node.mem_id]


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
