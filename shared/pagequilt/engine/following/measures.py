"""The numbers that describe a spot. Counts are logarithms, so that a difference is a ratio."""

from bisect import bisect_left
from math import log1p

from pagequilt.engine.following.spot import Spot


def measures_of(spot: Spot) -> dict[str, float]:
    outline, survey = spot.outline, spot.survey
    title = "" if spot.title is None else survey.phrases[spot.title]
    twin = bisect_left(spot.twins, spot.top)
    headings = survey.heading_runs
    parent = spot.parent or spot
    counts = {
        "length": spot.length / 4,
        "runs": len(spot.runs),
        "elements": spot.end - spot.elements[-1] - 1,
        "children": len(survey.family(spot.elements[-1])[0]),
        "links": outline.count("a", spot.top),
        "images": spot.images,
        "headings": bisect_left(headings, spot.runs.stop) - bisect_left(headings, spot.runs.start),
        "siblings": len(spot.siblings),
        "twins": len(spot.twins) - 1,
        "twins before": twin,
        "twins after": max(0, len(spot.twins) - twin - 1),
        "siblings before": spot.place,
        "siblings after": max(0, len(spot.siblings) - spot.place - 1),
        "parent twins": len(parent.twins) - 1,
        "parent runs": len(parent.runs) - len(spot.runs),
        "title length": len(title) / 4,
        "title offset": 0 if spot.title is None else spot.title - spot.runs.start,
        "page runs": len(survey.phrases),
    }
    return {name: log1p(count) for name, count in counts.items()} | {
        "position": 3 * spot.runs.start / max(1, len(survey.phrases)),
        "titled": float(spot.title is not None and spot.title == spot.heading),
        "title digits": 2 * sum(map(str.isdigit, title)) / max(1, len(title)),
        "empty": float(not spot.runs and not spot.images),
        "hidden": float(spot.is_hidden),
    }
