"""The rate limit for each site: permits to request a page, shared by all replicas."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from enum import Enum
from typing import Literal

from pagequilt.background import every
from pagequilt.errors import PagequiltError, UnavailableError
from pagequilt.fairness import Party, current_claim, stepping_aside
from pagequilt.records.sites import Pace
from pagequilt.service.runtime import Clock
from pagequilt.settings.fetching import FetchSettings
from pagequilt.store import ConflictError, Store, unsynced
from pagequilt.web.headers import MAX_PAUSE_SECONDS, retry_after
from pagequilt_fetcher.bookings import Bookings

MAX_SLOWNESS_SECONDS = 30.0
PATIENCE_SECONDS = 3.0  # a check that would wait longer is put off, to free its slot
MAX_WAITERS = 8  # of one party, for one site in one process

Part = Literal["sheet", "file"]  # of a page; a file is a picture or a font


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
        self._waiters: Counter[tuple[str, Party]] = Counter()

    @asynccontextmanager
    async def permit(self, site: str, crawl_delay: float, urgency: Urgency) -> AsyncIterator[None]:
        """Hold the site for one page request, or raise NotYetError."""
        least = max(self._settings.host_delay, min(crawl_delay, MAX_PAUSE_SECONDS))
        if not least:
            await self.unpaused(site)
            yield
            return
        with unsynced():  # a machine takes longer to start again than a site rests
            turn = await self._acquire(site, least, urgency)
        sent = self._clock()  # the time that the store took is not the site's
        try:
            async with self._kept_alive(site, turn):
                yield
        finally:
            ended = self._clock()
            # If the store is down, keep the page anyway: the permit expires by itself.
            with suppress(UnavailableError), unsynced():
                await self._store.update(
                    Pace,
                    site,
                    lambda pace: pace.but(
                        last_at=max(pace.last_at, ended),
                        busy_until=0.0 if pace.turn == turn else pace.busy_until,
                        latency=(pace.latency + ended - sent) / 2,
                    ),
                )

    async def pause_if_asked(
        self, site: str, status: int, headers: Mapping[str, str], part: Part | None = None
    ) -> None:
        """Pause the site if this answer asks for it. A `part` pauses only its own kind."""
        if status not in (429, 503):
            return
        now = self._clock()
        seconds = retry_after(headers, now)
        if seconds is None and status == 429:
            seconds = max(1.0, 30 * self._settings.host_delay)
        while seconds:
            pace = await self._load(site)
            with suppress(ConflictError):
                await self._store.put(_paused(pace, part, now + seconds))
                return

    async def unpaused(self, site: str, part: Part | None = None) -> Pace:
        """The site's pace, or NotYetError while it has asked for a break."""
        pace = await self._load(site)
        if (until := _pause_of(pace, part)) > self._clock():
            raise NotYetError(site, until)
        return pace

    async def _load(self, site: str) -> Pace:
        return await self._store.get(Pace, site) or Pace(id=site)

    def _kept_alive(self, site: str, turn: int) -> AbstractAsyncContextManager[None]:
        hold = self._settings.lease_seconds
        renewed: Pace | None = None  # spares the next renewal a read

        def extended(pace: Pace) -> Pace | None:
            is_ours = pace.turn == turn and pace.busy_until
            return pace.but(busy_until=self._clock() + hold) if is_ours else None

        async def renew() -> None:
            nonlocal renewed
            renewed = await self._store.update(Pace, site, extended, known=renewed)

        return every(hold / 3, renew, wait_first=True)

    async def _acquire(self, site: str, least: float, urgency: Urgency) -> int:
        line = site, current_claim.get().party
        ahead, began = self._waiters[line], self._clock()
        self._waiters[line] += 1
        try:
            while True:
                with suppress(ConflictError):
                    if turn := await self._try_acquire(site, least, urgency, ahead, began):
                        return turn
        finally:
            self._waiters[line] -= 1
            if not self._waiters[line]:
                del self._waiters[line]

    async def _try_acquire(
        self, site: str, least: float, urgency: Urgency, ahead: int, began: float
    ) -> int | None:
        """Take the permit and return its turn; or sleep and return None; or raise NotYetError."""
        pace = await self.unpaused(site)
        now = self._clock()
        gap, bookings = gap_for(least, pace.latency), Bookings(pace, current_claim.get().party, now)
        # A request that was abandoned may have been sent at any time until its hold ran out.
        ready = (min(pace.busy_until, now) if pace.busy_until else pace.last_at) + gap
        if urgency is Urgency.BACKGROUND:
            ready = max(ready, bookings.keep_out_crawls_until())
        elif urgency is Urgency.REFRESH:
            ready = max(ready, bookings.give_way_until())
        if ready <= now:
            hold, turn = self._settings.lease_seconds, pace.turn + 1
            await self._store.put(pace.but(last_at=now, busy_until=now + hold, turn=turn))
            # If the process was frozen meanwhile, the permit has expired.
            return turn if self._clock() < now + hold else None

        # A slow answer to somebody else makes a wait longer than it promised to be.
        is_dragging = now - began > 2 * PATIENCE_SECONDS
        too_long = ahead >= MAX_WAITERS or ready - now + ahead * gap > PATIENCE_SECONDS
        if urgency is Urgency.REFRESH and (too_long or is_dragging):
            slot = bookings.next_free(ready, gap + pace.latency)
            await self._store.put(bookings.with_booking(slot))
            raise NotYetError(site, slot)
        if urgency is Urgency.BACKGROUND and (ready - now > PATIENCE_SECONDS or is_dragging):
            raise NotYetError(site, ready)
        if urgency is Urgency.REFRESH and bookings.own < ready:
            await self._store.put(bookings.with_booking(ready))
        async with stepping_aside():
            await asyncio.sleep(ready - now)
        return None


def _pause_of(pace: Pace, part: Part | None) -> float:
    return max(pace.paused_until, pace.parts_paused_until.get(part, 0.0) if part else 0.0)


def _paused(pace: Pace, part: Part | None, until: float) -> Pace:
    until = max(until, _pause_of(pace, part))
    if part:
        return pace.but(parts_paused_until=pace.parts_paused_until | {part: until})
    return pace.but(paused_until=until)
