"""What is read from a block, and the value that users are told."""

from typing import Literal, Self

from msgspec import Struct
from pydantic import BaseModel, ConfigDict, Field

from pagequilt.engine.locales import DecimalMark, Locale

Kind = Literal["price", "figure", "stock"]


class Figure(Struct, frozen=True, omit_defaults=True):
    """A number in a block, with the words around it."""

    number: float
    text: str  # as written, with its currency and unit
    before: str = ""  # all since the last figure; it opens with a line break for the first
    after: str = ""  # up to the next figure, or to the end of the line or cell
    currency: str | None = None
    sign: str = ""  # of the currency, as written
    unit: str | None = None
    is_struck: bool = False
    decimal_mark: DecimalMark | None = None  # None if the number needs none, or it is unsettled
    readings: dict[DecimalMark, float] | None = None  # of a number such as 1,659

    @property
    def label(self) -> str:
        """The words before it on its line."""
        return self.before.rpartition("\n")[2].strip()

    @property
    def starts_line(self) -> bool:
        return "\n" in self.before

    @property
    def heading(self) -> str:
        """Its label, or else the line above, unless that belongs to another figure."""
        *above, label = self.before.split("\n")
        return label.strip() or (above[-1].strip() if len(above) > 1 else "")


class Stock(Struct, frozen=True, omit_defaults=True):
    in_stock: bool
    text: str
    count: int | None = None


class Reading(Struct, frozen=True, omit_defaults=True):
    """A block's figures and stock, as they are stored with its clip."""

    locale: Locale
    figures: tuple[Figure, ...] | None = None  # None if the block is too long to keep them
    stock: Stock | None = None
    # A "fact" is a few words, a "box" is as long as a shop's buy box, and "text" has no value.
    size: Literal["fact", "box", "text"] = "text"
    names_price: bool = False  # it has a label such as "Price:"
    is_button_disabled: bool = False  # the one that buys


class Value(BaseModel):
    """What a block says: a price, a figure, or whether something is in stock."""

    model_config = ConfigDict(
        frozen=True, defer_build=True, json_schema_serialization_defaults_required=True
    )

    kind: Kind
    number: float | None = Field(description="For `stock`, how many are left, if the page says.")
    currency: str | None = Field(
        default=None, description="An ISO 4217 code, or a sign such as `kr` whose country is open."
    )
    unit: str | None = Field(default=None, description="Such as `°C`, `%` or `/kg`.")
    text: str = Field(description="As the page writes it.")
    in_stock: bool | None = None
    decimal_mark: DecimalMark | None = Field(
        default=None, description="Null beside `readings` if the page does not settle it."
    )
    readings: dict[DecimalMark, float] | None = Field(
        default=None, description="For a number such as `1,659`: what it is by each decimal mark."
    )

    @property
    def is_unsettled(self) -> bool:
        return self.readings is not None and self.decimal_mark is None

    def is_comparable_with(self, later: "Value") -> bool:
        return self.currency in (None, later.currency)

    def read_with(self, mark: DecimalMark | None) -> Self:
        if mark is None or self.readings is None:
            return self
        return self.model_copy(update={"number": self.readings[mark], "decimal_mark": mark})

    def settled_by(self, other: "Value") -> Self:
        """What the page showed at one check also holds for the same value at another."""
        return self.read_with(other.decimal_mark) if self.is_unsettled else self


def value_of(figure: Figure, in_stock: bool | None = None) -> Value:
    return Value(
        kind="price" if figure.currency else "figure",
        number=figure.number,
        currency=figure.currency,
        unit=figure.unit,
        text=figure.text,
        in_stock=in_stock,
        decimal_mark=figure.decimal_mark,
        readings=figure.readings,
    )
