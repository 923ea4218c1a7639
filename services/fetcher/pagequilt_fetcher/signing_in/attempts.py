"""Counting the times that a password is sent, so that no account gets locked.

A try is stored before it is made, and so holds across crashes and replicas.
"""

from contextlib import suppress
from typing import Any

import msgspec

from pagequilt.durations import DAY
from pagequilt.errors import FetchError
from pagequilt.records.site_sessions import SiteSession
from pagequilt.records.sources import Source
from pagequilt.records.targets import Problem
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError
from pagequilt.web.urls import origin_of
from pagequilt_fetcher.pacing import NotYetError
from pagequilt_fetcher.sessions import Session

MOST_TRIES = 3  # in a row that get neither a yes nor a no; after them, one a day
_LOOK_AGAIN_SECONDS = 1.0


class RefusedError(FetchError):
    """Trying again would end alike, so only the user may ask for it."""

    def __init__(self, what_happened: str) -> None:
        super().__init__(
            "sign_in_refused",
            f"{what_happened} So that the account is not locked, pagequilt will not try again "
            "until you change the sign-in or ask it to.",
        )


class Attempts:
    def __init__(self, runtime: Runtime, source: Source, record: SiteSession | None) -> None:
        self._runtime = runtime
        self._source = source
        self._is_under_way = False
        self.record = record or SiteSession(id=source.id)
        if self.record.ask < source.sign_in_asks:
            self.record = self.record.but(ask=source.sign_in_asks, tries=0, refusal=None)

    def require_leave(self) -> None:
        """Raises unless the password may be sent now."""
        record, now = self.record, self._runtime.clock()
        if record.refusal:
            raise FetchError(record.refusal.code, record.refusal.message)
        if record.under_way_until > now or record.ask > self._source.sign_in_asks:
            raise self._not_yet()
        if record.tries >= MOST_TRIES and now < record.tried_at + DAY:
            raise FetchError(
                "sign_in_failed",
                f"Signing in has failed {record.tries} times in a row. So that the account is not "
                "locked, pagequilt now tries once a day, or when you ask it to.",
            )

    async def begin(self) -> None:
        runtime, now = self._runtime, self._runtime.clock()
        until = now + runtime.settings.lease_seconds
        begun = self.record.but(tries=self.record.tries + 1, tried_at=now, under_way_until=until)
        try:
            self.record = await runtime.store.put(begun)
        except ConflictError:
            raise self._not_yet() from None
        self._is_under_way = True

    async def withdraw(self) -> None:
        """What was begun has not reached the site's check of the password."""
        if self._is_under_way:
            await self._save(tries=self.record.tries - 1)

    async def end(self) -> None:
        if self._is_under_way:
            await self._save()

    async def refuse(self, error: RefusedError) -> None:
        await self._save(state=None, refusal=Problem(code=error.code, message=error.message))

    async def keep(self, session: Session, *, works: bool = False) -> None:
        keys, text = self._runtime.keys, msgspec.json.encode(session, order="sorted").decode()
        tries, state = 0 if works else self.record.tries, self.record.state
        if tries != self.record.tries or not keys.opens(state) or keys.decrypt(state) != text:
            await self._save(state=keys.encrypt(text), tries=tries)

    async def _save(self, **changes: Any) -> None:
        ours = self.record
        if self._is_under_way:
            self._is_under_way, changes["under_way_until"] = False, 0.0
        with suppress(ConflictError):
            self.record = await self._runtime.store.put(ours.but(**changes))
            return
        # A new key has encrypted it anew meanwhile, or a later check has signed in.
        saved = await self._runtime.store.update(
            SiteSession,
            ours.id,
            lambda now: now.but(**changes) if now.tried_at == ours.tried_at else None,
        )
        self.record = saved or ours

    def _not_yet(self) -> NotYetError:
        return NotYetError(origin_of(self._source.url), self._runtime.clock() + _LOOK_AGAIN_SECONDS)
