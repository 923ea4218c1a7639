"""The rate limit for each site: permits to request a page, shared by all replicas."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from enum import Enum

from pagequilt.errors import PagequiltError, UnavailableError
from pagequilt.records.sites import Pace
from pagequilt.service.runtime import Clock
from pagequilt.settings.fetching import FetchSettings
from pagequilt.store import ConflictError, Store
from pagequilt.web.headers import MAX_PAUSE_SECONDS, retry_after

MAX_SLOWNESS_SECONDS = 30.0
PATIENCE_SECONDS = 3.0  # a check that would wait longer is put off, to free its worker
MAX_WAITERS = 8  # for one site in one process
_BOOKING_GRACE_SECONDS = 60.0  # how long a booking is kept for a refresh that is late
_POLL_SECONDS = 1.0  # how often a crawl asks again while a refresh has a booking


class Urgency(Enum):
    BACKGROUND = "background"  # a crawl: lets waiting refreshes go first
    REFRESH = "refresh"
    UNDER_WAY = "under way"  # a redirect, or a person at the command line: always waits


class NotYetError(PagequiltError):
    """The site's next permit is too far off to wait for. Come back at `until`."""

    def __init__(self, site: str, until: float) -> None:
        when = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(until))
        super().__init__(f"{site} may not be asked again before {when}.")
        self.until = until


def gap_for(least: float, latency: float) -> float:
    """Seconds of rest between requests. A slow site rests twice as long as it worked."""
    return max(least, min(2 * latency, MAX_SLOWNESS_SECONDS)) if least else 0.0


class Pacer:
    def __init__(self, settings: FetchSettings, store: Store, clock: Clock) -> None:
        self._settings = settings
        self._store = store
        self._clock = clock
        self._waiters: Counter[str] = Counter()

    @asynccontextmanager
    async def permit(self, site: str, crawl_delay: float, urgency: Urgency) -> AsyncIterator[None]:
        """Hold the site for one page request, or raise NotYetError."""
        least = max(self._settings.host_delay, min(crawl_delay, MAX_PAUSE_SECONDS))
        if not least:
            await self.unpaused(site)
            yield
            return
        began = await self._acquire(site, least, urgency)
        sent = self._clock()  # the time that the store took is not the site's
        try:
            yield
        finally:
            ended, held_until = self._clock(), began + self._settings.lease_seconds
            # If the store is down, keep the page anyway: the permit expires by itself.
            with suppress(UnavailableError):
                await self._store.update(
                    Pace,
                    site,
                    lambda pace: pace.but(
                        last_at=max(pace.last_at, ended),
                        busy_until=0.0 if pace.busy_until == held_until else pace.busy_until,
                        latency=(pace.latency + ended - sent) / 2,
                    ),
                )

    async def pause_if_asked(self, site: str, status: int, headers: Mapping[str, str]) -> None:
        """Pause the site if this answer asks for it."""
        if status not in (429, 503):
            return
        now = self._clock()
        seconds = retry_after(headers, now)
        if seconds is None and status == 429:
            seconds = max(1.0, 30 * self._settings.host_delay)
        while seconds:
            pace = await self._load(site)
            with suppress(ConflictError):
                await self._store.put(pace.but(paused_until=max(pace.paused_until, now + seconds)))
                return

    async def _load(self, site: str) -> Pace:
        return await self._store.get(Pace, site) or Pace(id=site)

    async def unpaused(self, site: str) -> Pace:
        """The site's pace, or NotYetError while it has asked for a break."""
        pace = await self._load(site)
        if pace.paused_until > self._clock():
            raise NotYetError(site, pace.paused_until)
        return pace

    async def _acquire(self, site: str, least: float, urgency: Urgency) -> float:
        ahead = self._waiters[site]
        self._waiters[site] += 1
        try:
            while True:
                with suppress(ConflictError):
                    if (began := await self._try_acquire(site, least, urgency, ahead)) is not None:
                        return began
        finally:
            self._waiters[site] -= 1
            if not self._waiters[site]:
                del self._waiters[site]

    async def _try_acquire(
        self, site: str, least: float, urgency: Urgency, ahead: int
    ) -> float | None:
        """Take the permit and return the time; or sleep and return None; or raise NotYetError."""
        pace = await self.unpaused(site)
        now = self._clock()
        gap = gap_for(least, pace.latency)
        # A request that was abandoned may have been sent at any time until its hold ran out.
        ready = (min(pace.busy_until, now) if pace.busy_until else pace.last_at) + gap
        is_booked = max(pace.last_at, now - _BOOKING_GRACE_SECONDS) < pace.booked_until
        if urgency is Urgency.BACKGROUND and is_booked:
            ready = max(ready, max(pace.booked_until, now) + _POLL_SECONDS)
        if ready <= now:
            hold = self._settings.lease_seconds
            await self._store.put(pace.but(last_at=now, busy_until=now + hold))
            # If the process was frozen meanwhile, the permit has expired.
            return now if self._clock() < now + hold else None

        too_long = ahead >= MAX_WAITERS or ready - now + ahead * gap > PATIENCE_SECONDS
        if urgency is Urgency.REFRESH and too_long:
            # Book a different time for each, so that a thousand sources do not all come back at
            # once.
            slot = max(ready, pace.booked_until + gap + pace.latency)
            await self._store.put(pace.but(booked_until=slot))
            raise NotYetError(site, slot)
        if urgency is Urgency.BACKGROUND and ready - now > PATIENCE_SECONDS:
            raise NotYetError(site, ready)
        if urgency is Urgency.REFRESH and pace.booked_until < ready:
            await self._store.put(pace.but(booked_until=ready))
        await asyncio.sleep(ready - now)
        return None
