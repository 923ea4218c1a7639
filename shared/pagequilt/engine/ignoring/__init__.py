"""The parts of a block that don't count, such as a view counter.

When in doubt, a part counts again: a false alert can be put right, and a swallowed one cannot.
"""

from pagequilt.engine.ignoring.choosing import MOST_PARTS, choose_parts, parts_inside, parts_of
from pagequilt.engine.ignoring.kinds import repeats_of
from pagequilt.engine.ignoring.model import (
    Ignoring,
    Part,
    decode_parts,
    encode_parts,
    present_parts,
)
from pagequilt.engine.ignoring.reading import Counted, read_counted

__all__ = [
    "MOST_PARTS",
    "Counted",
    "Ignoring",
    "Part",
    "choose_parts",
    "decode_parts",
    "encode_parts",
    "parts_inside",
    "parts_of",
    "present_parts",
    "read_counted",
    "repeats_of",
]
