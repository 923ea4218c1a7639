"""Sharing out a site's turns among the checks that have to wait for one. Pure.

Each party books its own times, so one user's hundred pages do not stand before another's one.
"""

from pagequilt.fairness import Party
from pagequilt.ids import digest
from pagequilt.records.sites import Pace

_GRACE_SECONDS = 60.0  # how long a booking is kept for a check that is late
_ARRIVAL_SECONDS = 1.0  # a booked check comes back within about this long of its time


class Bookings:
    """A site's open bookings, as one party sees them."""

    def __init__(self, pace: Pace, party: Party, now: float) -> None:
        self._pace = pace
        self._party = party
        self._now = now
        self._key = digest(" ".join(party).encode())
        since = max(pace.last_at, now - _GRACE_SECONDS)
        self._others = {key: until for key, until in pace.bookings.items() if until > since}
        self.own = self._others.pop(self._key, 0.0)  # its latest booking; 0 if it has none

    def keep_out_crawls_until(self) -> float:
        latest = max([self.own, *self._others.values()])
        return max(latest, self._now) + _ARRIVAL_SECONDS if latest else 0.0

    def give_way_until(self) -> float:
        """A party with more turns to come lets another take its last one first."""
        due = [until for until in self._others.values() if until <= self._now]
        return max(due) + _ARRIVAL_SECONDS if due and self.own > self._now else 0.0

    def next_free(self, ready: float, step: float) -> float:
        """When to come back, if the site is free at `ready` and a turn takes `step` seconds.

        A turn is left for each other party in between, so that they do not all come back at once.
        """
        if self.own:
            return max(ready, self.own + step * (1 + len(self._others)))
        return ready if self._party.is_awaited else ready + step * len(self._others)

    def with_booking(self, until: float) -> Pace:
        return self._pace.but(bookings=self._others | {self._key: until})
