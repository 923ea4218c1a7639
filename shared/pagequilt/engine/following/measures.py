"""The numbers that describe a spot. Counts are logarithms, so that a difference is a ratio."""

from bisect import bisect_left
from math import log1p

from pagequilt.engine.following.spot import Spot
from pagequilt.engine.following.survey import is_short, is_wordy


def measures_of(spot: Spot) -> dict[str, float]:
    outline, survey = spot.outline, spot.survey
    title = "" if spot.title is None else survey.phrases[spot.title]
    twin = bisect_left(spot.twins, spot.top)
    headings = survey.heading_runs
    parent = spot.parent or spot
    opening, owner, item = (
        "" if run is None else survey.phrases[run]
        for run in (spot.opening, spot.owner, spot.item.opening if spot.item else None)
    )
    counts = {
        "length": spot.length / 4,
        "runs": len(spot.runs),
        "elements": spot.end - spot.elements[-1] - 1,
        "children": len(survey.family(spot.elements[-1])[0]),
        "links": outline.count("a", spot.top),
        "images": spot.images,
        "headings": _between(headings, spot.runs.start, spot.runs.stop),
        "title peers": _between(spot.title_peers, spot.top, spot.end),
        "title peers around": _between(spot.title_peers, parent.top, parent.end),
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
        "named": float(is_wordy(opening) and is_short(opening)),
        "owner named": float(is_wordy(owner) and is_short(owner)),
        "owner titled": float(
            spot.owner is not None and _between(headings, spot.owner, spot.owner + 1)
        ),
        "item named": float(is_wordy(item) and is_short(item)),
        "opens parent": float(spot.runs.start == parent.runs.start),
        "empty": float(not spot.runs and not spot.images),
    }


def _between(places: list[int], start: int, stop: int) -> int:
    return bisect_left(places, stop) - bisect_left(places, start)
