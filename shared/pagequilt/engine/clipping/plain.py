"""A clip without its looks, for pages that will hold it with no frame around it."""

import re
from functools import cache
from typing import NamedTuple

from pagequilt.engine.clipping import allowed
from pagequilt.engine.clipping.markup import Markup

# These read only what the writer wrote, where < and " occur nowhere but in tags.
_ATTRIBUTE = re.compile(r' ([\w:-]+)(?:="[^"]*")?')
_DRAWINGS = re.compile(r'<svg data-pq="drawings">(.*)</svg>', re.S)
_LOCAL_REFERENCE = re.compile(r"""( id="| xlink:href="#|url\('#)""")

# Classes and ids would pick up the holding page's rules and scripts; the rest could cover it.
_KEPT = (
    allowed.PLAIN_ATTRIBUTES
    | allowed.PAINT_ATTRIBUTES
    | {"href", "target", "rel", "src", "srcset", "sizes", "poster", "loading", "xlink:href"}
    | {"aria-label", "aria-hidden"}
) - {"class", "for", "id", "overflow"}
_KEPT_IN_DRAWINGS = _KEPT | {"id"}
_NEUTRAL_TAGS = {"dialog": "div", "pq-form": "div", "slot": "span"}


class _Tag(NamedTuple):
    html: str
    nesting: int  # 1 if it opens an element, -1 if it closes one, 0 if it is one alone
    is_hidden: bool


def plain_html(markup: Markup) -> str:
    """Structure, text, links and images, without the parts that a visitor does not see."""
    drawings = _DRAWINGS.search(markup.after)
    html = markup.html + (f'<svg width="0" height="0">{drawings[1]}</svg>' if drawings else "")
    read = cache(_plain_tag)  # a long table is a few tags, many times over
    first, *rest = html.split("<")
    parts, skipping = [first], 0
    for piece in rest:
        written, _, text = piece.partition(">")
        tag = read(written)
        if skipping or tag.is_hidden:
            skipping += tag.nesting
        else:
            parts.append(tag.html)
        if not skipping:
            parts.append(text)
    return "".join(parts)


def _plain_tag(written: str) -> _Tag:
    name, space, attributes = written.partition(" ")
    attributes = space + attributes
    closing, tag = "/" * name.startswith("/"), name.removeprefix("/")
    nesting = -1 if closing else int(tag not in allowed.VOID_TAGS)
    is_hidden = not closing and (tag == "template" or ' data-pq-hidden="' in attributes)
    is_drawing = tag in allowed.SVG_TAGS
    kept = _KEPT_IN_DRAWINGS if is_drawing else _KEPT
    attributes = "".join(
        each[0]
        for each in _ATTRIBUTE.finditer(attributes)
        if each[1] in kept and (tag, each[1]) != ("svg", "transform")
    )
    # A custom element could be one that the holding page gives a script.
    tag = _NEUTRAL_TAGS.get(tag) or ("span" if "-" in tag else tag)
    html = f"<{closing}{tag}{_prefixed(attributes) if is_drawing else attributes}>"
    return _Tag(html, nesting, is_hidden)


def _prefixed(attributes: str) -> str:
    return _LOCAL_REFERENCE.sub(r"\1pq-", attributes)
