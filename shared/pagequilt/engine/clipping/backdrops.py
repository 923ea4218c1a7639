"""Backgrounds that lie behind a block without being its ancestors'.

A site may stretch an empty sibling, a picture or a pseudo-element behind its text. Only the cascade
can tell which of them are stretched. So each declaration that places or stretches something also
sets a variable, and the tile's own stylesheet shows a backdrop that has all three.
"""

import re
from collections.abc import Iterable

from selectolax.lexbor import LexborNode

from pagequilt.engine.css.declarations import Declaration

_FULL = re.compile(r"100(?:%|[dsl]?v[wh])")
_ZERO = re.compile(r"0(?:px|%)?(?: 0(?:px|%)?)*|calc\(var\(--spacing\) ?\* ?0\)")
_HOLDERS = frozenset({"div", "span", "figure", "picture"})
# A picture costs a download, so it must look meant as a background.
_NAMED_AS_BACKGROUND = re.compile(r"absolute|cover|\bbg\b|_bg|back(?:ground|drop)|hero", re.I)
_MOST_PARTS = 6


def may_be_backdrop(element: LexborNode) -> bool:
    """Whether it holds no words, and nothing else but perhaps a picture."""
    if element.tag != "img" and element.tag not in _HOLDERS:
        return False
    names, has_picture = "", False
    for count, part in enumerate(element.traverse(include_text=True)):
        if count > 2 * _MOST_PARTS or (part.text_content or "").strip():
            return False
        if part.is_element_node:
            attributes = part.attributes
            names += f" {attributes.get('class') or ''} {attributes.get('style') or ''}"
            has_picture |= part.tag == "img"
            if part.tag not in _HOLDERS and part.tag not in ("img", "source"):
                return False
    if has_picture:
        return bool(_NAMED_AS_BACKGROUND.search(names))
    return bool(names.strip() or element.id)


def stretching_marks(declarations: Iterable[Declaration]) -> list[Declaration]:
    values = {each.name: each.value.strip().lower() for each in declarations}

    def spans(size: str, start: str, end: str) -> bool:
        return (
            any(_FULL.fullmatch(values.get(name, "")) for name in (size, f"min-{size}"))
            or all(_ZERO.fullmatch(values.get(name, "")) for name in (start, end))
            or bool(_ZERO.fullmatch(values.get("inset", "")))
        )

    marks = {
        Declaration("--pq-placed", "block"): values.get("position") == "absolute",
        Declaration("--pq-wide", "visible"): spans("width", "left", "right"),
        Declaration("--pq-tall", "1"): spans("height", "top", "bottom"),
    }
    return [mark for mark, is_earned in marks.items() if is_earned]


def with_stretching_marks(style: str) -> str:
    """The same for a style attribute."""
    parts = (each.partition(":") for each in style.split(";"))
    marks = stretching_marks(Declaration(name.strip().lower(), value) for name, _, value in parts)
    return ";".join([style, *map(str, marks)])
