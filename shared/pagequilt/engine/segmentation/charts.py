"""Charts, each with the box that explains it."""

import re
from itertools import islice

from pagequilt.engine.html.drawings import size_of_drawing
from pagequilt.engine.html.outline import Outline
from pagequilt.engine.segmentation.headings import own_heading
from pagequilt.engine.segmentation.wording import lines_of

MAX_CHARTS = 24
_MOST_LINES = 12  # of a heading, a legend and a few figures
_MOST_CLIMB = 10
_LEAST_LABELS = 3
_LARGEST_ICON = 96  # pixels; a weather symbol may be drawn on a canvas
_CHART_NAME = re.compile(r"chart|plot|graph\b|sparkline")
_NO_BOX = frozenset({"body", "main", "td", "th", "li", "header", "nav", "footer", "a", "button"})


def charts_in(outline: Outline, index: int) -> list[int]:
    drawings = sorted([*outline.tagged("canvas", index), *outline.tagged("svg", index)])
    charts: list[int] = []
    for each in drawings:
        if not (charts and outline.holds(charts[-1], each)) and _is_chart(outline, each):
            charts.append(each)
    return charts


def chart_boxes(outline: Outline) -> list[int]:
    """For each chart that is more than a detail of a row, the nearest box with its name."""
    charts = charts_in(outline, outline.body)
    boxes = (_box_of(outline, chart, charts) for chart in charts[: 4 * MAX_CHARTS])
    return [*dict.fromkeys(box for box in boxes if box is not None)][:MAX_CHARTS]


def _is_chart(outline: Outline, index: int) -> bool:
    parent = outline.parents[index]
    for first in outline.tagged("canvas", parent, limit=1):
        if first < index and outline.parents[first] == parent and outline.tags[index] == "canvas":
            return False  # a further layer of the same chart
    if (size := size_of_drawing(outline.attributes[index])) and max(size) <= _LARGEST_ICON:
        return False
    if outline.tags[index] == "svg" and outline.count("text", index) < _LEAST_LABELS:
        around = (outline.attributes[each] for each in (index, outline.parents[index]))
        names = " ".join(f"{each.get('class')} {each.get('id')}" for each in around).lower()
        is_drawn = outline.ends[index] - index > 6
        if not (is_drawn and _CHART_NAME.search(names)) or "icon" in names:
            return False
    return outline.is_shown(index)


def _box_of(outline: Outline, chart: int, charts: list[int]) -> int | None:
    box = chart
    for outer in islice(outline.ancestors(chart), _MOST_CLIMB):
        if outline.tags[outer] in _NO_BOX:
            return box if outline.tags[outer] in ("body", "main") else None
        lines = len([*lines_of(outline, outer)])
        if lines > _MOST_LINES or sum(outline.holds(outer, each) for each in charts) > 1:
            break
        box = outer
        if lines and own_heading(outline, outer) is not None:
            break
    return box
