"""What is extracted of a page."""

from msgspec import Struct


class Field(Struct, frozen=True):
    """One fact of a page. All of it is None if the page does not have it."""

    selector: str | None = None  # None beside a value that is only in the structured data
    text: str | None = None  # as a visitor reads it
    # A number for a price or a figure, true or false for stock, and otherwise the text.
    value: bool | float | str | None = None
    currency: str | None = None
