"""What following a block can come to."""

from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from pagequilt.engine.following.signature import Sample


@dataclass(frozen=True)
class Candidate:
    """An element that may be the block, for a person to confirm."""

    node: LexborNode
    confidence: float
    reason: str


@dataclass(frozen=True)
class Found:
    node: LexborNode  # an element; or a text node, for a stock line that has none
    confidence: float  # the probability that this is the block
    reason: str
    sample: Sample | None = None  # only when the match is clear and teaches something


@dataclass(frozen=True)
class Missing:
    confidence: float  # the probability that the best candidate is the block
    reason: str
    candidates: tuple[Candidate, ...] = ()
