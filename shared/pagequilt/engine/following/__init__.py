"""Finding a picked block again in later snapshots, or saying that it is missing."""

from pagequilt.engine.following.answers import Candidate, Found, Missing
from pagequilt.engine.following.history import advance, train
from pagequilt.engine.following.learning import learn, sample_of
from pagequilt.engine.following.matching import follow
from pagequilt.engine.following.reasons import Summary, summarise
from pagequilt.engine.following.signature import Sample, Signature

__all__ = [
    "Candidate",
    "Found",
    "Missing",
    "Sample",
    "Signature",
    "Summary",
    "advance",
    "follow",
    "learn",
    "sample_of",
    "summarise",
    "train",
]
