"""Finding a picked block again in later snapshots, or saying that it is missing."""

from pagequilt.engine.following.addressed import addresses_of
from pagequilt.engine.following.answers import Candidate, Found, Missing
from pagequilt.engine.following.describing import Description, describe, description_of
from pagequilt.engine.following.history import advance, train
from pagequilt.engine.following.learning import learn, sample_of
from pagequilt.engine.following.matching import follow
from pagequilt.engine.following.reasons import Summary, summarise
from pagequilt.engine.following.signature import Follows, Sample, Signature
from pagequilt.engine.following.stock_lines import select_block

__all__ = [
    "Candidate",
    "Description",
    "Follows",
    "Found",
    "Missing",
    "Sample",
    "Signature",
    "Summary",
    "addresses_of",
    "advance",
    "describe",
    "description_of",
    "follow",
    "learn",
    "sample_of",
    "select_block",
    "summarise",
    "train",
]
