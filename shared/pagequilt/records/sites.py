"""What all replicas must know about a site to be polite to it. Written by the fetcher."""

from pagequilt.store import Record


class Pace(Record):
    """Id: the site's registrable domain."""

    collection = "paces"

    last_at: float = 0.0  # when the last page request ended, or began if it is still running
    busy_until: float = 0.0  # a request is running; this is when it counts as abandoned
    booked_until: float = 0.0  # the latest time booked by a waiting refresh
    paused_until: float = 0.0  # the site asked for a break
    latency: float = 0.0  # seconds, a moving average


class RobotsFile(Record):
    """Id: the origin."""

    collection = "robots"
    indexes = (("fetched_at",),)

    text: str
    fetched_at: float
