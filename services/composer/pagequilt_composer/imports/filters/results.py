"""What a watch's filters come to in one snapshot."""

from dataclasses import dataclass, field

from pagequilt.engine.following import Follows
from pagequilt.records.imports import Omission, Role

NOTHING = "It names nothing on the page."


@dataclass(frozen=True)
class Block:
    selector: str
    size: tuple[int, int] = (1, 2)  # of its tile
    ignore: str | None = None  # as in a pin
    follows: Follows | None = None
    role: Role = "any"
    is_feed: bool = False


@dataclass
class Outcome:
    blocks: list[Block] = field(default_factory=list)
    came: list[str] = field(default_factory=list)
    left: list[Omission] = field(default_factory=list)

    def leave(self, what: str, why: str) -> None:
        self.left.append(Omission(what=what, why=why))
