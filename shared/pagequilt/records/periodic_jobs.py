"""When each periodic job last started. Each is written by the service that runs it."""

from pagequilt.store import Record


class PeriodicJob(Record):
    collection = "chores"

    started_at: float
