"""A clip without its looks, for pages that will hold it with no frame around it."""

import re
from collections.abc import Container
from functools import cache
from itertools import count
from typing import NamedTuple

from selectolax.lexbor import SelectolaxError

from pagequilt.engine.clipping import allowed
from pagequilt.engine.clipping.markup import Markup
from pagequilt.engine.css.media import holds_at_desktop
from pagequilt.engine.css.rules import split_rules
from pagequilt.engine.hiding_style import HIDING_STYLE
from pagequilt.engine.html.page import Page

# These read only what the writer wrote, where < and " occur nowhere but in tags.
_OPENING_TAG = re.compile(r"<[\w-]+")
_ATTRIBUTE = re.compile(r' ([\w:-]+)(?:="[^"]*")?')
_HIDDEN = re.compile(rf' hidden="| style="[^"]*{HIDING_STYLE.pattern}', re.I)
_DRAWINGS = re.compile(r'<svg data-pq="drawings">(.*)</svg>', re.S)
_LOCAL_REFERENCE = re.compile(r"""( id="| xlink:href="#|url\('#)""")

# Classes and ids would pick up the holding page's rules and scripts; the rest could cover it.
_KEPT = (
    allowed.PLAIN_ATTRIBUTES
    | allowed.PAINT_ATTRIBUTES
    | {"href", "target", "rel", "src", "srcset", "sizes", "poster", "loading", "xlink:href"}
    | {"aria-label", "aria-hidden"}
) - {"class", "id", "overflow"}
_KEPT_IN_DRAWINGS = _KEPT | {"id"}
_NEUTRAL_TAGS = {"dialog": "div", "pq-form": "div", "slot": "span"}

_DISPLAY = re.compile(r"(?<![\w-])(display|visibility):([\w-]+)[^;!]*(!important)?")
_UNCOUNTED = re.compile(r":where\((?:[^()]|\([^()]*\))*\)|:(?:not|is|has)(?=\()|(?<=\[)[^\]]*")


class _Tag(NamedTuple):
    html: str
    nesting: int  # 1 if it opens an element, -1 if it closes one, 0 if it is one alone
    is_hidden: bool


def plain_html(markup: Markup, hidden: Container[int] = ()) -> str:
    """Structure, text, links and images, without the elements that are numbered in `hidden`."""
    drawings = _DRAWINGS.search(markup.after)
    html = markup.html + (f'<svg width="0" height="0">{drawings[1]}</svg>' if drawings else "")
    read = cache(_plain_tag)  # a long table is a few tags, many times over
    first, *rest = html.split("<")
    parts, number, skipping = [first], -1, 0
    for piece in rest:
        written, _, text = piece.partition(">")
        tag = read(written)
        number += tag.nesting >= 0
        if skipping or tag.is_hidden or (number in hidden and tag.nesting >= 0):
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
    is_hidden = not closing and (tag == "template" or bool(_HIDDEN.search(attributes)))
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


def hidden_by(css: str, markup: Markup) -> set[int]:
    """The elements of the clip that this pruned sheet hides, numbered in order."""
    numbers = count()
    numbered = _OPENING_TAG.sub(lambda tag: f'{tag[0]} data-pq-n="{next(numbers)}"', markup.block)
    dom = Page(markup.before + numbered + markup.after).dom
    winners: dict[tuple[int, str], tuple[tuple[bool, int, int, int], str]] = {}
    for rule in split_rules(css):
        declarations = _DISPLAY.findall(rule.body or "")
        if not declarations or not all(map(_holds, rule.conditions)):
            continue
        for selector, _ in rule.selectors:
            try:
                nodes = dom.css(selector)
            except SelectolaxError:
                continue
            weight = _specificity(selector)
            for node in nodes:
                if (number := node.attrs.get("data-pq-n")) in (None, "0"):
                    continue
                for name, value, important in declarations:
                    place, rank = (int(number or 0), name), (bool(important), *weight)
                    if place not in winners or winners[place][0] <= rank:
                        winners[place] = rank, value
    return {
        number + len(markup.wrappers)
        for (number, _), (_, value) in winners.items()
        if value in ("none", "hidden")
    }


def _holds(condition: str) -> bool:
    keyword, _, rest = condition.partition(" ")
    return holds_at_desktop(rest) if keyword == "@media" else keyword == "@layer"


def _specificity(selector: str) -> tuple[int, int, int]:
    counted = _UNCOUNTED.sub("", re.sub(r"\\.", "_", selector))
    tags = re.findall(r"(?:^|[\s>+~(])[a-zA-Z]", counted)
    return counted.count("#"), sum(map(counted.count, ".[:")), len(tags)


def _prefixed(attributes: str) -> str:
    return _LOCAL_REFERENCE.sub(r"\1pq-", attributes)
