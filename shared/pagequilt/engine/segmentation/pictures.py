"""Pictures that are blocks by themselves: a webcam, a chart, today's comic."""

import re
from itertools import islice

from pagequilt.engine.html.images import is_decoration
from pagequilt.engine.html.outline import Outline

_MAX_PICTURES = 4
_LEAST_WIDTH, _LEAST_HEIGHT = 240, 150  # pixels; an icon or a banner has less of one


def lone_pictures(outline: Outline, innermost_blocks: list[int]) -> list[int]:
    """Large pictures that illustrate none of the given blocks."""
    images = outline.tagged("img", outline.body)
    shown = {image for block in innermost_blocks for image in outline.tagged("img", block)}
    large = (
        image
        for image in images
        if image not in shown and _is_large(outline, image, if_unknown=len(images) <= _MAX_PICTURES)
    )
    return [
        image
        for image in islice(large, _MAX_PICTURES)
        if not any(
            outline.tags[each] in ("header", "footer", "nav") or outline.hides(each)
            for each in (image, *outline.ancestors(image))
        )
    ]


def _is_large(outline: Outline, image: int, *, if_unknown: bool) -> bool:
    attributes = outline.attributes[image]
    sizes = [
        int(size[0]) >= least
        for name, least in (("width", _LEAST_WIDTH), ("height", _LEAST_HEIGHT))
        if (size := re.match(r"[0-9]{1,6}(?=(px)?$)", attributes.get(name) or ""))
    ]
    return (all(sizes) if sizes else if_unknown) and not is_decoration(attributes)
