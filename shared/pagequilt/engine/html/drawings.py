"""Charts and other drawings: a canvas, or an SVG larger than an icon, on a rendered page.

The browser's watcher leaves these attributes on them.
"""

from collections.abc import Mapping

DRAWING_ATTRIBUTE = "data-pagequilt-drawing"  # its width and height as shown, in pixels
PIXELS_ATTRIBUTE = "data-pagequilt-pixels"  # what a canvas shows, as a data URL
ANIMATED_ATTRIBUTE = "data-pagequilt-animated"  # it never stopped changing


def size_of_drawing(attributes: Mapping[str, str | None]) -> tuple[int, int] | None:
    width, _, height = (attributes.get(DRAWING_ATTRIBUTE) or "").partition(" ")
    is_sound = all(each.isdecimal() and len(each) < 6 for each in (width, height))
    return (int(width), int(height)) if is_sound else None
