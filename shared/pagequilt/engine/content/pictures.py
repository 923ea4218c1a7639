"""What names the picture that an element shows."""

import re
from collections.abc import Mapping

from selectolax.lexbor import LexborNode

from pagequilt.engine.html.images import choose_image, is_tracking_pixel
from pagequilt.ids import digest
from pagequilt.web.urls import resolve

_BACKGROUND = re.compile(r"background[^;:]*:[^;(]*url\(\s*['\"]?([^'\")]+)", re.I)
_DRAWING = ("d", "points", "r", "x", "y", "width", "height", "fill", "stroke")


def picture_of(
    node: LexborNode, tag: str, attributes: Mapping[str, str | None], base_url: str
) -> str | None:
    """Its URL, or `inline:` and a digest for one that is written into the page."""
    if tag == "svg":
        return _inline(_drawing_of(node))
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


def _inline(picture: str) -> str:
    return f"inline:{digest(picture.encode())[:16]}"


def _drawing_of(svg: LexborNode) -> str:
    """The shapes and colours, without the ids that tools make up for each request."""
    shapes = [each.attributes for each in svg.traverse() if each.is_element_node][1:]
    if len(shapes) == 1 and (sprite := shapes[0].get("href") or shapes[0].get("xlink:href")):
        return sprite.rpartition("#")[2]
    values = (shape.get(name) for shape in shapes for name in _DRAWING)
    return " ".join(value for value in values if value and not value.startswith("url("))
