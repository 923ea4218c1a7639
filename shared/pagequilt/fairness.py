"""Sharing out something scarce, such as workers or tabs: by user, by purpose and by site."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pagequilt.errors import BusyError

# `call` is a request to the API, or what a screen needs; `first` is a new source's first check.
Purpose = Literal["call", "refresh", "first", "schedule", "pictures", "crawl"]
_AWAITED = ("call", "refresh", "first")  # somebody is watching for the result

SPARE_AFTER_SECONDS = 0.25  # quick work frees a slot sooner, and then no spare is needed


class Party(NamedTuple):
    """One user's work of one purpose. Each party has a line of its own."""

    owner: str
    purpose: Purpose

    @property
    def is_awaited(self) -> bool:
        return self.purpose in _AWAITED


class Claim(NamedTuple):
    """Whom a piece of work is for."""

    owner: str = ""
    purpose: Purpose = "schedule"
    site: str = ""

    @property
    def party(self) -> Party:
        return Party(self.owner, self.purpose)


_NOBODY = Claim()
# Set where a task learns whose work it does. Every slot that it takes is counted against that.
current_claim: ContextVar[Claim] = ContextVar("current_claim", default=_NOBODY)


@dataclass(eq=False)
class _Waiter:
    claim: Claim
    since: float  # by time.monotonic
    admitted: asyncio.Future[bool]  # False if it is turned away


@dataclass
class _Hold:
    slots: "Slots"
    claim: Claim
    is_held: bool = True


_lendable: ContextVar[_Hold | None] = ContextVar("lendable", default=None)


class Slots:
    """A semaphore whose next slot goes to whoever holds fewest.

    One user alone may take all `size` slots. So that nobody waits for long work to end, there are
    half as many again, and at least two, as spares for those who hold next to nothing.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._spares = max(2, size // 2)
        self._taken = 0
        self._held: Counter[str | Party | Claim] = Counter()  # by owner, by party and by claim
        self._lines: dict[Party, dict[Claim, deque[_Waiter]]] = {}  # the last served comes last
        self._spare_timer: asyncio.TimerHandle | None = None

    @asynccontextmanager
    async def hold(self, *, lendable: bool = False) -> AsyncIterator[None]:
        """Hold a slot for the current claim. A `lendable` one is given up in `stepping_aside`."""
        hold = _Hold(self, current_claim.get())
        await self._take(hold.claim)
        token = _lendable.set(hold) if lendable else None
        try:
            yield
        finally:
            if token:
                _lendable.reset(token)
            if hold.is_held:
                self._give_back(hold.claim)

    def waiting(self) -> dict[Party, int]:
        """The length of each line."""
        return {party: sum(map(len, sites.values())) for party, sites in self._lines.items()}

    def turn_away(self, party: Party, *, keep: int, before: float) -> None:
        """Raise BusyError in those past the line's first `keep` who have waited since `before`."""
        line = (each for site in self._lines.get(party, {}).values() for each in site)
        for waiter in sorted(line, key=lambda each: each.since)[keep:]:
            if waiter.since <= before:
                self._leave(waiter)
                waiter.admitted.set_result(False)

    async def _take(self, claim: Claim, *, goes_first: bool = False) -> None:
        if self._taken < self._size:
            self._count(claim, 1)
            return
        waiter = _Waiter(claim, time.monotonic(), asyncio.get_running_loop().create_future())
        line = self._lines.setdefault(claim.party, {}).setdefault(claim, deque())
        line.insert(0 if goes_first else len(line), waiter)
        self._plan_spares()
        try:
            # Shielded, so that a waiter is in a line for exactly as long as its future is open.
            is_admitted = await asyncio.shield(waiter.admitted)
        except asyncio.CancelledError:
            if not waiter.admitted.done():
                self._leave(waiter)
            elif waiter.admitted.result():
                self._give_back(claim)
            raise
        if not is_admitted:
            raise BusyError

    def _give_back(self, claim: Claim) -> None:
        self._count(claim, -1)
        if self._lines and self._taken < self._size:
            self._admit(min(self._lines, key=self._rank))

    def _rank(self, party: Party) -> tuple[int, int, bool]:
        return self._held[party.owner], self._held[party], not party.is_awaited

    def _admit(self, party: Party) -> None:
        sites = self._lines[party] = self._lines.pop(party)
        unserved = next((claim for claim in sites if claim not in self._held), None)
        claim = unserved or min(sites, key=self._held.__getitem__)
        sites[claim] = sites.pop(claim)
        waiter = sites[claim][0]
        self._leave(waiter)
        self._count(claim, 1)
        waiter.admitted.set_result(True)

    def _leave(self, waiter: _Waiter) -> None:
        claim = waiter.claim
        sites = self._lines[claim.party]
        sites[claim].remove(waiter)
        if not sites[claim]:
            del sites[claim]
        if not sites:
            del self._lines[claim.party]
        if not self._lines and self._spare_timer:
            self._spare_timer.cancel()
            self._spare_timer = None

    def _count(self, claim: Claim, change: int) -> None:
        self._taken += change
        for key in (claim.owner, claim.party, claim):
            self._held[key] += change
            if not self._held[key]:
                del self._held[key]

    def _plan_spares(self) -> None:
        if self._lines and not self._spare_timer:
            loop = asyncio.get_running_loop()
            self._spare_timer = loop.call_later(SPARE_AFTER_SECONDS, self._hand_out_spares)

    def _hand_out_spares(self) -> None:
        self._spare_timer = None
        while parties := [party for party in self._lines if self._may_have_spare(party)]:
            self._admit(min(parties, key=self._rank))
        self._plan_spares()

    def _may_have_spare(self, party: Party) -> bool:
        few, in_use = max(1, self._spares // 4), self._taken - self._size
        is_urgent = party.is_awaited and self._held[party] < few
        # Half of the spares are kept for a person who waits behind the work of others.
        if is_urgent and self._held[party.owner] <= self._size // 2:
            return in_use < self._spares
        return (is_urgent or self._held[party.owner] < few) and in_use < self._spares // 2


@asynccontextmanager
async def stepping_aside() -> AsyncIterator[None]:
    """Let others use this task's lendable slot, if it has one, while it only waits."""
    hold = _lendable.get()
    if hold is None or not hold.is_held:
        yield
        return
    hold.is_held = False
    hold.slots._give_back(hold.claim)
    yield  # after an error the work is over, and needs no slot
    await hold.slots._take(hold.claim, goes_first=True)
    hold.is_held = True
