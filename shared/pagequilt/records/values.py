"""The older part of each component's series of values. Written by the segmenter.

The latest points are in the component's state. So a change costs no write of its own, and a tile
needs no further read.
"""

from pagequilt.engine.values import Point, Series
from pagequilt.store.port import Record

KEPT_IN_STATE = 12  # points, which a sparkline shows
PART_SIZE = 12


class SeriesPart(Record):
    collection = "value_series"

    points: tuple[Point, ...]


def parts_prefix(component_id: str, series: Series) -> str:
    """The ids of a series' parts start with this, and sort in time order."""
    return f"{component_id}/{round(series.began_at * 1000)}/"


def split_off(component_id: str, series: Series) -> tuple[Series, list[SeriesPart]]:
    """The series without its oldest points once they fill a part, and that part."""
    if len(series.recent) < KEPT_IN_STATE + PART_SIZE:
        return series, []
    old, recent = series.recent[:PART_SIZE], series.recent[PART_SIZE:]
    part = SeriesPart(id=f"{parts_prefix(component_id, series)}{series.earlier:010}", points=old)
    return series.model_copy(update={"recent": recent, "earlier": series.earlier + len(old)}), [
        part
    ]
