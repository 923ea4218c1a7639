"""What names the picture that an element shows."""

import re
from collections.abc import Mapping, Sequence

from selectolax.lexbor import LexborNode

from pagequilt.engine.html.drawings import ANIMATED_ATTRIBUTE, DRAWING_ATTRIBUTE, PIXELS_ATTRIBUTE
from pagequilt.engine.html.images import choose_image, is_tracking_pixel
from pagequilt.engine.html.visibility import Visibility
from pagequilt.ids import digest
from pagequilt.web.urls import resolve

_BACKGROUND = re.compile(r"background[^;:]*:[^;(]*url\(\s*['\"]?([^'\")]+)", re.I)
_DRAWING = ("d", "points", "r", "x", "y", "width", "height", "fill", "stroke")


def picture_of(
    node: LexborNode, tag: str, attributes: Mapping[str, str | None], base_url: str
) -> str | None:
    """Its URL, or `inline:` and a digest for one that is written into the page.

    A chart has no name here, since it is redrawn so often. See `name_of_drawing`.
    """
    if tag == "svg":
        is_redrawn = DRAWING_ATTRIBUTE in attributes or ANIMATED_ATTRIBUTE in attributes
        return None if is_redrawn else _inline(_drawing_of(node))
    if "data-pq-drawing" in attributes:  # a canvas, in a clip that is read again
        return None
    if tag == "img":
        choice = None if is_tracking_pixel(attributes) else choose_image(node)
        source = choice.reference if choice else None
    elif tag == "video":
        source = attributes.get("poster")
    elif (style := attributes.get("style")) and (background := _BACKGROUND.search(style)):
        source = background[1]
    else:
        source = attributes.get("data-bg")
    if not source:
        return None
    return _inline(source) if source.startswith("data:") else resolve(base_url, source) or source


def name_of_drawing(node: LexborNode) -> str:
    """For a canvas or an SVG. It differs when what is drawn does."""
    return _inline(node.attributes.get(PIXELS_ATTRIBUTE) or _drawing_of(node))


def drawings_in(node: LexborNode, visibility: Visibility) -> tuple[str, ...]:
    """The names of a block's charts, in order. An animation's is empty."""
    return tuple(
        "" if ANIMATED_ATTRIBUTE in each.attributes else name_of_drawing(each)
        for each in node.css(f"[{DRAWING_ATTRIBUTE}]")
        if visibility.is_shown(each)
    )


def is_redrawn(old: Sequence[str], new: Sequence[str]) -> bool:
    """Both are from `drawings_in`. A chart that comes or goes may only have been slow to load."""
    return len(old) == len(new) and any(a and b and a != b for a, b in zip(old, new, strict=True))


def _inline(picture: str) -> str:
    return f"inline:{digest(picture.encode())[:16]}"


def _drawing_of(svg: LexborNode) -> str:
    """The shapes and colours, without the ids that tools make up for each request."""
    shapes = [each.attributes for each in svg.traverse() if each.is_element_node][1:]
    if len(shapes) == 1 and (sprite := shapes[0].get("href") or shapes[0].get("xlink:href")):
        return sprite.rpartition("#")[2]
    values = (shape.get(name) for shape in shapes for name in _DRAWING)
    return " ".join(value for value in values if value and not value.startswith("url("))
