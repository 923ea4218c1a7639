"""What is stored of a name."""

from typing import Literal

from msgspec import Struct

Role = Literal[
    "own",  # words in the block itself: "Last updated:"
    "title",  # its own heading
    "text",  # all that it says, if it is a sentence among others
    "columns",  # the headers of a table
    "label",  # words that introduce it: a <dt>, or "Visitors:"
    "column",
    "item",  # the title of its row, card or tile, which others like it have too
    "heading",
    "near",  # any other words beside it
]
Form = Literal["price", "figure", "words", "block"]


class Label(Struct, frozen=True, omit_defaults=True):
    role: Role
    text: str
    binds: bool = False  # what lacks this label is something else; other labels only help
    exact: bool = False  # a neighbour's differs only in a date or an amount
    adjoins: bool = False  # a heading, with nothing between it and the block
    link: str = ""
    rivals: tuple[str, ...] = ()  # the labels of its neighbours


class Subject(Struct, frozen=True, omit_defaults=True):
    """What a page is about."""

    name: str
    # A product's page is another with another name. Any other page may change its heading daily,
    # so its address has to change too; for a figure, the canonical address will do.
    of: Literal["product", "figure", "page"]
    is_heading: bool = False
    in_title: bool = False
    url: str = ""
    canonical: str = ""
    code: str = ""  # such as "sku=1234"


class Name(Struct, frozen=True, omit_defaults=True):
    form: Form
    labels: tuple[Label, ...] = ()  # from the nearest outwards
    suffices: bool = False  # nothing else on the page answered to it
    subject: Subject | None = None

    @property
    def binds(self) -> bool:
        return any(label.binds for label in self.labels)

    @property
    def opens_with_label(self) -> bool:
        """As a line does that says "Last updated on" and then when."""
        return any(label.role == "own" for label in self.labels[:1])

    @property
    def can_be_sought(self) -> bool:
        """A section is not: its heading alone would not say how far it reaches."""
        return self.binds or self.opens_with_label or (self.form == "price" and self.is_of_product)

    @property
    def is_of_product(self) -> bool:
        return self.subject is not None and self.subject.of == "product"

    def without_subject(self) -> "Name":
        return Name(self.form, self.labels, self.suffices)


class Place(Struct, frozen=True, omit_defaults=True):
    """A position in a list or a table."""

    ordinal: int  # from 0; -1 is the last
    item: str  # what the items look like
    form: Form
    column: Label | None = None
    inner: tuple[tuple[str, int], ...] = ()  # the way down from there: a look, and which of them
