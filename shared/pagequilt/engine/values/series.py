"""What is remembered of a block's value between checks."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from pydantic import BaseModel, Field

from pagequilt.engine.locales import DecimalMark
from pagequilt.engine.values.following import Known, continues, find_value
from pagequilt.engine.values.model import Reading, Value


class Point(NamedTuple):
    time: float
    number: float | None
    text: str
    currency: str | None = None
    in_stock: bool | None = None
    readings: dict[DecimalMark, float] | None = None  # if its decimal mark was unsettled


class Series(BaseModel, frozen=True):
    """Prices are compared only within a currency, so some of this is kept for each."""

    began_at: float
    last: Known | None = None  # the last value that there was
    is_shown: bool = False  # the last clip has it
    in_stock: bool | None = None  # the last that was known
    latest: dict[str, Value] = Field(default_factory=dict)  # in the currencies other than `last`'s
    lowest: dict[str, Value] = Field(default_factory=dict)
    recent: tuple[Point, ...] = ()
    earlier: int = 0  # how many points come before these, and are stored apart

    @property
    def value(self) -> Value | None:
        return self.last.value if self.last and self.is_shown else None

    @property
    def is_empty(self) -> bool:
        return self.last is None and self.in_stock is None

    def before(self, value: Value | None) -> tuple[Value | None, Value | None]:
        """The last value and the lowest, to compare a later one with."""
        if self.last is None or (value and not continues(self.last.value, value)):
            return None, None
        if value is None:
            return self.last.value, self.lowest.get(self.last.value.currency or "")
        # A bare figure that has gained its currency is still the same one.
        key = (value.currency or "") if self.last.value.currency else ""
        last, lowest = self.latest.get(key, self.last.value), self.lowest.get(key)
        return last.settled_by(value), lowest and lowest.settled_by(value)

    def after(self, reading: Reading, time: float) -> Self:
        """With a new clip of the same block."""
        found = find_value(reading, self.last)
        in_stock = reading.stock.in_stock if reading.stock else self.in_stock
        if reading.stock is None and reading.is_button_disabled and in_stock:
            in_stock = False  # one that has always been disabled may wait for a size to be chosen
        if found is None:
            return self.model_copy(update={"is_shown": False, "in_stock": in_stock})
        if in_stock is False and found.value.number and not reading.stock:
            # The words "sold out" have gone, and there is a price or a count.
            in_stock = not reading.is_button_disabled
        series = self
        if self.last and not continues(self.last.value, found.value):
            series = type(self)(began_at=time)
        return series._with(found, time).model_copy(update={"in_stock": in_stock})

    def after_pick(self, reading: Reading, time: float, *, is_same_block: bool) -> Self:
        """With a clip that the user chose. Another block's value starts another series."""
        fresh = type(self)(began_at=time).after(reading, time)
        continued = self.after(reading, time)
        if is_same_block:
            return fresh if continued.value is None and fresh.value else continued
        is_same_value = self.last and fresh.value and fresh.value.text == self.last.value.text
        return continued if is_same_value else fresh

    def comparable(self, points: Iterable[Point]) -> list[Point]:
        """Those that can be compared with the last value, read as it is."""
        if self.last is None:
            return []
        currency, mark = self.last.value.currency, self.last.value.decimal_mark
        return [
            point._replace(number=point.readings[mark]) if point.readings and mark else point
            for point in points
            if point.currency in (currency, None)
        ]

    def _with(self, found: Known, time: float) -> Self:
        value, key = found.value, found.value.currency or ""
        last, lowest = self.before(value)
        latest, lowests, recent = dict(self.latest), dict(self.lowest), self.recent
        if self.last and self.last.value.currency:
            latest[self.last.value.currency] = self.last.value
        latest.pop(key, None)
        if value.kind != "stock":
            is_lowest = lowest is None or (value.number or 0) < (lowest.number or 0)
            lowests[key] = value if is_lowest or lowest is None else lowest
        if last is None or _differ(last, value):
            readings = value.readings if value.is_unsettled else None
            point = Point(time, value.number, value.text, value.currency, value.in_stock, readings)
            recent = (*recent, point)
        return self.model_copy(
            update={
                "last": found,
                "is_shown": True,
                "latest": latest,
                "lowest": lowests,
                "recent": recent,
            }
        )


def _differ(last: Value, value: Value) -> bool:
    if value.kind == "stock" and last.in_stock != value.in_stock:
        return True
    return last.number != value.number or not last.is_comparable_with(value)
