"""What a comparison with a peer comes to, and how it is printed."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Side:
    cost: float  # in the row's unit; less is better
    memory_mb: float | None = None


@dataclass(frozen=True)
class Row:
    work: str
    peer: str
    ours: Side
    theirs: Side
    unit: str = "ms"

    def cells(self) -> list[str]:
        sides = (self.ours, self.theirs)
        return [
            self.work,
            self.peer,
            *(f"{rounded(side.cost)} {self.unit}" for side in sides),
            f"**{rounded(self.theirs.cost / self.ours.cost, 2)}x**",
            " / ".join(f"{side.memory_mb:,.0f}" for side in sides if side.memory_mb),
        ]


def rounded(value: float, digits: int = 3) -> str:
    return f"{value:,.0f}" if value >= 10 ** (digits - 1) else f"{value:#.{digits}g}"


def markdown(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (heading, ["---"] * len(heading), *rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def table(rows: Iterable[Row]) -> str:
    heading = ("work", "peer", "pagequilt", "the peer", "ratio", "MB, ours / theirs")
    return markdown(heading, (row.cells() for row in rows))


def require(condition: object, complaint: str) -> None:
    if not condition:
        sys.exit(f"The comparison does not hold: {complaint}")
