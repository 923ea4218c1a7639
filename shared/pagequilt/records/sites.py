"""What all replicas must know about a site to be polite to it. Written by the fetcher."""

from pydantic import Field

from pagequilt.store import Record


class Pace(Record):
    """Id: the site's registrable domain."""

    collection = "paces"

    last_at: float = 0.0  # when the last page request ended, or began if it is still running
    busy_until: float = 0.0  # a request is running; this is when it counts as abandoned
    turn: int = 0  # how many page requests have begun
    # The latest time that each party has booked for a check, by a digest of the party.
    bookings: dict[str, float] = Field(default_factory=dict)
    paused_until: float = 0.0  # the site asked for a break
    parts_paused_until: dict[str, float] = Field(default_factory=dict)  # the same, by kind of file
    latency: float = 0.0  # seconds, a moving average

    @property
    def matters_until(self) -> float:
        times = (*self.bookings.values(), *self.parts_paused_until.values())
        return max(self.last_at, self.busy_until, self.paused_until, *times)


class RobotsFile(Record):
    """Id: the origin, and after a space the id of the source's proxy, if it has one."""

    collection = "robots"
    indexes = (("fetched_at",),)

    text: str
    fetched_at: float
