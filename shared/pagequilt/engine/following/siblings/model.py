"""What is stored of the template around a block."""

from typing import Literal

from msgspec import Struct

Kind = Literal["text", "price", "figure", "stock"]
Fact = Literal["name", "price", "in_stock"]
Side = Literal["inside", "before", "column"]  # where a label stands


class Caption(Struct, frozen=True, omit_defaults=True):
    """The words that introduce an element, such as "ISBN" in a row of a table."""

    side: Side
    text: str
    is_firm: bool = False  # set as a label: with a colon, or in a <th> or a <dt>
    rivals: tuple[str, ...] = ()  # those of its look-alikes
    place: int = 0  # among the look-alikes that have the same words
    count: int = 1


class Level(Struct, frozen=True, omit_defaults=True):
    """The block or one of its ancestors, and what tells it from its siblings."""

    tag: str
    marks: tuple[str, ...] = ()
    telling: tuple[str, ...] = ()  # the marks that its look-alikes lack
    caption: Caption | None = None
    place: int = 0  # among the look-alikes that hold such a block too
    count: int = 1
    repeats: int = 0  # how many other items its list has
    fills: bool = False  # its parent says no more than the block does
    hook: str = ""  # a selector that nothing else on the page matched


class Template(Struct, frozen=True, omit_defaults=True):
    levels: tuple[Level, ...]  # from the block outwards
    kind: Kind = "text"
    is_struck: bool = False
    is_hidden: bool = False
    item: int | None = None  # the level that is an item of a list
    company: tuple[str, ...] = ()  # the looks of the elements beside it
    heading: str = ""  # the markup around the page's heading
    is_product: bool = False  # the page declared itself a product's
    fact: Fact | None = None  # what it is of that product
