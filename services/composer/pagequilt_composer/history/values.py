"""A component's value over time, and the figure that an alert would watch."""

import asyncio
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from pagequilt.blobs.clips import load_clip, values_of
from pagequilt.engine.values import DecimalMark, Point, Series, Value, named_value
from pagequilt.records.values import PART_SIZE, SeriesPart, parts_prefix
from pagequilt.spreadsheets import as_csv, csv_start
from pagequilt.store import Store
from pagequilt_composer.http.access import CurrentRuntime
from pagequilt_composer.http.owned import Component, OwnedComponent
from pagequilt_composer.http.paging import Limit, Listing, Offset

router = APIRouter(prefix="/v1/components/{component_id}", tags=["History"])

POINTS_AT_ONCE = 1000


class PointView(BaseModel):
    time: datetime = Field(description="When the page that first showed it was fetched.")
    number: float | None = Field(description="Null only for a stock line that gives no count.")
    text: str
    in_stock: bool | None


class ValueListing(Listing[PointView]):
    last: Value | None = Field(description="The last value that there was, shown now or not.")


class Watched(BaseModel):
    value: Value | None


async def _points(store: Store, component: Component, after: int, limit: int) -> list[Point]:
    """Of the `limit` points from this position, those in the last value's currency."""
    series = component.series
    if series is None:
        return []
    first, points = min(after - after % PART_SIZE, series.earlier), list[Point]()
    if first < series.earlier:
        prefix = parts_prefix(component.id, series)
        above = f"{prefix}{first - 1:010}" if first else prefix
        below = f"{prefix}{min(after + limit, series.earlier):010}"
        parts = await store.find(SeriesPart, above=above, below=below, limit=POINTS_AT_ONCE)
        points = [point for part in parts for point in part.points]
    return series.comparable([*points, *series.recent][after - first : after - first + limit])


def _length(series: Series | None) -> int:
    return series.earlier + len(series.recent) if series else 0


@router.get("/values")
async def list_values(
    runtime: CurrentRuntime,
    component: OwnedComponent,
    after: Offset = 0,
    limit: Limit = POINTS_AT_ONCE,
) -> ValueListing:
    """A point for each change of the value, oldest first, from the block's first clip on."""
    series, end = component.series, after + limit
    return ValueListing(
        items=[
            PointView(**point._asdict())
            for point in await _points(runtime.store, component, after, limit)
        ],
        next=str(end) if end < _length(series) else None,
        last=series.last.value if series and series.last else None,
    )


@router.get(
    "/values.csv", response_class=StreamingResponse, responses={200: {"content": {"text/csv": {}}}}
)
async def download_values(runtime: CurrentRuntime, component: OwnedComponent) -> StreamingResponse:
    """The same points, for a spreadsheet."""

    async def rows() -> AsyncIterator[bytes]:
        yield csv_start([("time", "number", "currency", "in_stock", "text")])
        for after in range(0, _length(component.series), POINTS_AT_ONCE):
            points = await _points(runtime.store, component, after, POINTS_AT_ONCE)
            yield as_csv(
                (_iso(each.time), each.number, each.currency, each.in_stock, each.text)
                for each in points
            )

    headers = {"Content-Disposition": 'attachment; filename="values.csv"'}
    return StreamingResponse(rows(), media_type="text/csv", headers=headers)


def _iso(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds")


@router.get("/figure")
async def get_figure(
    runtime: CurrentRuntime,
    component: OwnedComponent,
    label: Annotated[str, Query(max_length=200)] = "",
    decimal_mark: DecimalMark | None = None,
) -> Watched:
    """The number that a condition with this `label` and `decimal_mark` reads now."""
    series, value = component.series, None
    if series and series.last and not label.strip():
        value = series.value
    elif clip := await load_clip(runtime.store, component.id, component.clip):
        reading = await asyncio.to_thread(values_of, clip, component.source.url)
        value = named_value(reading, label)
    return Watched(value=value and value.read_with(decimal_mark))
