"""What is stored of the parts that don't count."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from pagequilt.engine.following import Signature
from pagequilt.ids import digest


class Step(Struct, frozen=True, array_like=True):
    """From an element to its children that have this tag and these classes."""

    tag: str
    classes: tuple[str, ...] = ()
    place: tuple[int, int] | None = None  # which of them, and of how many; None for all


class Kind(Struct, frozen=True, omit_defaults=True):
    """Ways to find a part within its block. Each is kept only if it found nothing else."""

    path: tuple[Step, ...] = ()
    variants: tuple[Step, ...] = ()  # the last step without a class that may be a state, as `up`
    own: Step | None = None  # the last step alone, at any depth
    column: str = ""  # the heading above it in a table
    by_wording: bool = False


class Part(Struct, frozen=True, omit_defaults=True):
    """One element, or one that repeats in each item of a list."""

    selector: str  # from the block down; or, until there is a signature, as the user gave it
    signature: Signature | None = None
    kind: Kind = Kind()
    repeats: bool = False
    wordings: tuple[str, ...] = ()  # such as "# views"
    text: str = ""
    count: int = 0  # of the elements that were last found
    is_imported: bool = False

    def selector_under(self, block: str) -> str:
        return f"{block} {self.selector}" if self.signature else self.selector


class Ignoring(Struct, frozen=True):
    """Kept with a clip whose content lacks these parts."""

    choice: str  # a digest of the parts as the user chose them
    parts: tuple[Part, ...]
    text: str  # of the whole block
    whole: str  # a digest of its lines


def present_parts(chosen: str | None, ignoring: Ignoring | None) -> tuple[Part, ...]:
    """The parts that a user chose, as they were last seen."""
    is_seen = chosen and ignoring and ignoring.choice == digest(chosen.encode())
    return ignoring.parts if ignoring and is_seen else decode_parts(chosen)


def encode_parts(parts: Sequence[Part]) -> str | None:
    return msgspec.json.encode(parts).decode() if parts else None


def decode_parts(encoded: str | None) -> tuple[Part, ...]:
    return msgspec.json.decode(encoded, type=tuple[Part, ...]) if encoded else ()
