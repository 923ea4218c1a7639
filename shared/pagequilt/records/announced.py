"""Records whose changes wake another service."""

from pagequilt.store import Record


class Announced(Record):
    """Subclasses declare an index on `unannounced`."""

    unannounced: bool = False
