"""Rectangles in a document's pixels, and the CSS that cuts them."""

import re
from collections import defaultdict
from math import inf
from typing import Generic, TypeVar

T = TypeVar("T")
Box = tuple[float, float, float, float]  # x, y, width, height, as the browser reports it
Area = tuple[float, float, float, float]  # left, top, right, bottom

EVERYWHERE: Area = (-inf, -inf, inf, inf)
NOWHERE: Area = (inf, inf, -inf, -inf)

_SHAPE = re.compile(r"(inset|circle|ellipse|polygon)\((?:evenodd, )?([^()]*)\)")
_LENGTH = re.compile(r"(-?[\d.]+(?:e[-+]?\d+)?)(px|%)")


def area_of(box: Box) -> Area:
    x, y, width, height = box
    return x, y, x + width, y + height


def overlap(a: Area, b: Area) -> Area:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def is_speck(area: Area) -> bool:
    """Too small to make out: one pixel is how text is kept for screen readers alone."""
    return not (area[2] - area[0] > 1 and area[3] - area[1] > 1)


def contains(outer: Area, inner: Area, slack: float = 0) -> bool:
    return (
        outer[0] - slack <= inner[0]
        and outer[1] - slack <= inner[1]
        and outer[2] + slack >= inner[2]
        and outer[3] + slack >= inner[3]
    )


def cut_by_clip(clip: str, box: Box) -> Area:
    """What `clip: rect(top, right, bottom, left)` leaves of a box."""
    x, y, width, height = box
    edges = clip.removeprefix("rect(").removesuffix(")").split(", ")
    top, right, bottom, left = (
        float(length[1]) if (length := _LENGTH.fullmatch(edge)) else automatic
        for edge, automatic in zip(edges, (0, width, height, 0), strict=True)
    )
    return x + left, y + top, x + right, y + bottom


def cut_by_path(path: str, box: Box) -> Area:
    """The bounds of a `clip-path`. A shape that is not understood cuts nothing."""
    shape = _SHAPE.match(path)
    lengths = _LENGTH.findall(re.split("round|at ", shape[2])[0]) if shape else []
    if not shape or not lengths:
        return EVERYWHERE
    x, y, width, height = box

    def pixels(length: tuple[str, str], whole: float) -> float:
        return float(length[0]) * (whole / 100 if length[1] == "%" else 1)

    if shape[1] == "inset":
        sides = [*lengths, lengths[1]] if len(lengths) == 3 else (lengths * 4)[:4]
        top, right, bottom, left = map(pixels, sides, (height, width, height, width))
        return x + left, y + top, x + width - right, y + height - bottom
    if shape[1] == "polygon":
        xs = [x + pixels(length, width) for length in lengths[::2]]
        ys = [y + pixels(length, height) for length in lengths[1::2]]
        return min(xs), min(ys), max(xs), max(ys)
    return NOWHERE if any(pixels(radius, width) < 1 for radius in lengths) else EVERYWHERE


class Bands(Generic[T]):
    """Things filed by how far down the page they lie, so a long page is not searched whole."""

    _HEIGHT = 256  # pixels
    _MOST_BANDS = 64  # what is taller is filed once, for all heights

    def __init__(self) -> None:
        self._bands: defaultdict[int, list[T]] = defaultdict(list)
        self._tall: list[T] = []

    def add(self, area: Area, thing: T) -> None:
        if area[3] - area[1] > self._HEIGHT * self._MOST_BANDS:
            self._tall.append(thing)
            return
        for band in range(int(area[1] // self._HEIGHT), int(area[3] // self._HEIGHT) + 1):
            self._bands[band].append(thing)

    def near(self, area: Area) -> list[T]:
        """Includes everything that crosses the middle of the area."""
        return self._tall + self._bands.get(int((area[1] + area[3]) / 2 // self._HEIGHT), [])
