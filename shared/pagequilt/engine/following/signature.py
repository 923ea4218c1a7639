"""What is remembered of a block: one sample, and the signature learnt from many."""

from math import expm1
from typing import Literal

from msgspec import Struct

from pagequilt.engine.following.names.model import Name, Place
from pagequilt.engine.following.siblings.model import Template
from pagequilt.engine.formats.addresses import Address

# A thing moves with its name, and is missing when that goes. A place shows whatever is there.
Follows = Literal["thing", "place"]
State = Literal["shown", "struck", "hidden"]

# A token's strength is squared when it is weighed, so one seen in every sample counts four
# times as much as one seen only in the last.
Tokens = dict[str, float]

ANCHORED = ("title", "opening", "words", "marks", "owner")
FADED = 0.2  # the strength under which a token that is no longer seen is forgotten
SEEN_ONCE = 0.5  # the most strength of one that was in only one of several samples
RARE = 0.95  # the strength of one that was in every sample, and nowhere else on the page
CHANGE_MEMORY = 0.85  # how much of a clue's known changeability is left after each sample


class Step(Struct, frozen=True, array_like=True):
    """From an element to one of its children."""

    place: int
    siblings: int
    look: int  # a digest of the child's tag, id and classes


class Witness(Struct, frozen=True, array_like=True):
    """A phrase that tells the block from its look-alikes, and the way to its element."""

    clue: str
    phrase: str
    shared: int  # how many steps of the block's route lead to it too
    route: list[Step]  # from there on


class Gist(Struct, frozen=True, array_like=True):
    """Enough of a block's text to tell whether it changed."""

    digest: int
    length: int


class Rivals(Struct, frozen=True, array_like=True):
    """Digests of the other prices that were on show around a price."""

    own: int  # its own markup
    beside: tuple[int, ...]  # the markup of those in its box
    near: tuple[int, ...]  # the label, amount and markup of each
    is_former: bool = False  # it was itself labelled as a former price, such as "RRP"


class Sample(Struct, frozen=True):
    """How a block looked in one snapshot."""

    tag: str
    own_marks: list[str]  # of the picked element, as opposed to its wrappers
    clues: dict[str, Tokens]
    measures: dict[str, float]
    elsewhere: bytes  # digests of phrases and marks that belonged to other blocks
    page_marks: list[str]  # a few of the page's classes, to tell a redesign by
    route: list[Step]
    witnesses: list[Witness]
    gist: Gist
    page: int  # a digest of the whole snapshot
    confirmed: bool = False  # by a person
    state: State = "shown"
    regular: str = ""  # the struck price beside it
    # The first release stored none of the following.
    follows: Follows | None = None
    words: str = ""  # what is followed, as a person would say it
    name: Name | None = None
    labels: tuple[Witness, ...] = ()  # the way to each label that binds
    place: Place | None = None  # with one, all else describes the list that it is in
    address: Address | None = None  # in a page of data; with one, its looks are not needed
    template: Template | None = None  # by which its counterparts on other pages are found
    rivals: Rivals | None = None  # of a price
    copies: tuple[int, ...] = ()  # digests of the markup in which the page said the same again
    bare: str = ""  # its text, if it has no element; all else then describes the one around it

    @property
    def runs(self) -> int:
        return round(expm1(self.measures["runs"]))


class Signature(Struct, frozen=True):
    latest: Sample  # with the clues of earlier samples blended in
    anchor: dict[str, Tokens]  # as a person last picked it; learning never changes these
    changes: dict[str, float]  # how much of each clue has been seen to change at once, 0 to 1
    samples: int
    picked: Name | None = None  # like the anchor

    @property
    def names(self) -> list[Name]:
        """Its name of late, then the one it was picked with. A name never loses its labels."""
        latest, picked = self.latest.name, self.picked or self.latest.name
        if latest is None or picked is None:
            return []
        old, new = (sum(label.binds for label in name.labels) for name in (picked, latest))
        is_as_good = new >= old and latest.form == picked.form
        return [latest, picked] if is_as_good and latest != picked else [picked]


def recall(known: Tokens, seen: "set[str] | Tokens") -> float:
    """The share of the known tokens, by weight, that are seen again."""
    total = sum(strength * strength for strength in known.values())
    return sum(known[token] ** 2 for token in known if token in seen) / total if total else 0.0


def strongest(tokens: Tokens, count: int) -> Tokens:
    ranked = sorted(tokens, key=tokens.__getitem__, reverse=True)[:count]
    return {token: round(tokens[token], 2) for token in ranked}
