"""What each alert has told of each block, so that no restore repeats it. Written by the composer.

Like revocations, these are kept apart from what a restore replaces, and hold only digests.
"""

from pagequilt.store import Record


class Told(Record):
    """A block's last event that an alert has dealt with. Id: a digest of both their ids."""

    collection = "told"
    indexes = (("alert", "restored_at"), ("source",))

    alert: str
    source: str
    at: float  # the event's time
    version: str  # what the block then said
    restored_at: float = 0.0  # set by a restore, after which the store may be behind this
