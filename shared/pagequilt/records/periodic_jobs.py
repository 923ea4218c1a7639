"""When each piece of housekeeping is next due. Each is written by the service that does it."""

from pagequilt.store import Record


class PeriodicJob(Record):
    collection = "chores"

    started_at: float
