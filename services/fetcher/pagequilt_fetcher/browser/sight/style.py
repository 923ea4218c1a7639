"""The computed styles that decide whether something can be seen."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

SIGHT_PROPERTIES = (
    *("display", "visibility", "opacity", "filter", "position", "z-index", "transform"),
    *("overflow-x", "overflow-y", "clip", "clip-path", "contain", "direction", "flex-direction"),
    *("font-size", "-webkit-text-fill-color", "-webkit-text-stroke-width", "text-shadow"),
    *("background-color", "background-image", "background-clip", "text-decoration-line"),
)
FAINT = 0.05  # opacity under which nothing can be read
SMALLEST_FONT = 4.0  # pixels
_ALIKE = 12  # of 255, in each channel: #f5f5f5 on white is unreadable, #eee just shows
_RGB = re.compile(r"rgba?\((\d+), (\d+), (\d+)(?:, ([\d.e-]+))?\)")
_ALPHA = re.compile(r"/ ([\d.e-]+)\)")
_FILTER_OPACITY = re.compile(r"opacity\(([\d.e-]+)\)")
_CONTAINS_PAINT = re.compile("paint|strict|content")
_UPRIGHT = re.compile(r"none|matrix\([^,]+, 0, 0, ")


class Colour(NamedTuple):
    channels: tuple[int, ...] | str  # red, green and blue, or as written in any other space
    alpha: float

    def looks_like(self, other: "Colour") -> bool:
        return _are_alike(self.channels, other.channels)


@lru_cache(maxsize=1024)  # it is asked for every text on a page
def _are_alike(one: tuple[int, ...] | str, other: tuple[int, ...] | str) -> bool:
    if isinstance(one, str) or isinstance(other, str):
        return one == other
    return all(abs(a - b) <= _ALIKE for a, b in zip(one, other, strict=True))


WHITE = Colour((255, 255, 255), 1.0)


@lru_cache(maxsize=1024)
def _colour(text: str) -> Colour:
    if rgb := _RGB.fullmatch(text):
        return Colour(tuple(map(int, rgb.group(1, 2, 3))), float(rgb[4] or 1))
    alpha = _ALPHA.search(text)
    return Colour(text, float(alpha[1]) if alpha else 1.0)


class Style:
    """One is shared by all the nodes that have the same values."""

    def __init__(self, values: Sequence[str]) -> None:
        css = dict(zip(SIGHT_PROPERTIES, values, strict=False))
        self.is_inline = css["display"].startswith(("inline", "ruby", "contents", "math"))
        self.visible = css["visibility"] == "visible"
        self.opacity = float(css["opacity"])
        for amount in _FILTER_OPACITY.findall(css["filter"]):
            self.opacity *= float(amount)
        self.position = css["position"]
        self.sinks = css["z-index"].startswith("-")
        self.holds_fixed = css["transform"] != "none" or css["filter"] != "none"
        is_contained = bool(_CONTAINS_PAINT.search(css["contain"]))
        # Overflow does not apply to these, whatever its value.
        can_clip = css["display"] not in ("inline", "table-row", "table-row-group")
        self.overflow_x, self.overflow_y = (
            css[name].replace("visible", "clip" if is_contained else "visible")
            if can_clip
            else "visible"
            for name in ("overflow-x", "overflow-y")
        )
        self.overflows = self.overflow_x == self.overflow_y == "visible"
        out_of_flow = self.position in ("absolute", "fixed")
        self.clip = css["clip"] if out_of_flow and css["clip"].startswith("rect") else ""
        self.clip_path = "" if css["clip-path"] == "none" else css["clip-path"]
        self.fills_its_bounds = not self.clip_path and bool(_UPRIGHT.match(css["transform"]))
        self.grows_left = css["direction"] == "rtl" or css["flex-direction"] == "row-reverse"
        self.grows_up = css["flex-direction"] == "column-reverse"
        self.is_legible = self.visible and float(css["font-size"][:-2]) >= SMALLEST_FONT
        self.ink = _colour(css["-webkit-text-fill-color"])
        self.is_outlined = css["text-shadow"] != "none" or css["-webkit-text-stroke-width"] != "0px"
        self.background = _colour(css["background-color"])
        self.has_picture = css["background-image"] != "none"
        self.paints_its_text = "text" in css["background-clip"]
        self.is_struck = "line-through" in css["text-decoration-line"]
        self.paints = self.has_picture or self.background.alpha > 0
        # Most elements change nothing for their descendants.
        self.is_plain = (
            self.position == "static"
            and self.overflows
            and self.opacity == 1
            and not (self.paints or self.clip_path or self.holds_fixed)
        )
