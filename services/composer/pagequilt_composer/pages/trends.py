"""What a tile in the `value` style shows: the figure, its last change and a sparkline."""

from collections.abc import Callable
from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field

from pagequilt.engine.values import Point, Series, Value
from pagequilt.records.values import KEPT_IN_STATE

# The sparkline's box, which the template's viewBox surrounds with a margin.
WIDTH, HEIGHT = 100, 30


class Trend(BaseModel):
    last: Value = Field(description="The last value that there was.")
    is_shown: bool = Field(description="False if the block has words in its place now.")
    in_stock: bool | None
    previous_text: str | None = Field(description="The value before its last change.")
    direction: Literal["up", "down"] | None
    percent: float | None = Field(description="The size of that change.")
    changed_at: datetime
    levels: list[float] = Field(description="The latest numbers; 1 or 0 for in stock or not.")

    def with_texts(self, rewrite: Callable[[str], str]) -> Self:
        last = self.last.model_copy(update={"text": rewrite(self.last.text)})
        previous = self.previous_text and rewrite(self.previous_text)
        return self.model_copy(update={"last": last, "previous_text": previous})

    @property
    def sparkline(self) -> str:
        """An SVG path with a step for each change, since a value holds until the next."""
        low, span = min(self.levels), max(self.levels) - min(self.levels)
        ys = [HEIGHT * (1 - (level - low) / span) if span else HEIGHT / 2 for level in self.levels]
        step = WIDTH / len(ys)
        steps = (f"V{y:.1f}H{step * (index + 1):.1f}" for index, y in enumerate(ys))
        return f"M0 {ys[0]:.1f}{''.join(steps)}"


def trend_of(series: Series | None) -> Trend | None:
    points = series.comparable(series.recent)[-KEPT_IN_STATE:] if series else []
    if not (series and series.last and points):
        return None
    is_stock = series.last.value.kind == "stock"
    levels = [float(bool(each.in_stock)) if is_stock else each.number or 0.0 for each in points]
    previous = points[-2] if len(points) > 1 else None
    is_moved = previous and not is_stock and levels[-1] != levels[-2]
    return Trend(
        last=series.last.value,
        is_shown=series.is_shown,
        in_stock=series.in_stock,
        previous_text=previous.text if previous else None,
        direction=("up" if levels[-1] > levels[-2] else "down") if is_moved else None,
        percent=_percent(points[-2], points[-1], series.last.value) if is_moved else None,
        changed_at=points[-1].time,
        levels=levels,
    )


def _percent(old: Point, new: Point, value: Value) -> float | None:
    """None where a share would mislead: of a temperature, of a share, or across zero."""
    if (value.unit or "").startswith(("°", "%")) or (old.number or 0) <= 0 or (new.number or 0) < 0:
        return None
    return round(abs((new.number or 0) / (old.number or 1) - 1) * 100, 1)
