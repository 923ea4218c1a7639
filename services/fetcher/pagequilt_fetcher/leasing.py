"""The lease under which one replica alone checks a target."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from pagequilt.errors import UnavailableError
from pagequilt.messages.sources import CheckRequested
from pagequilt.records.targets import Target
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError


class Lease:
    def __init__(self, runtime: Runtime, target: Target) -> None:
        self._runtime = runtime
        self.target = target  # as it was when the lease was taken

    @asynccontextmanager
    async def kept_alive(self) -> AsyncIterator[None]:
        renewing = asyncio.create_task(self._keep_renewing())
        try:
            yield
        finally:
            renewing.cancel()

    async def release(self, change: Callable[[Target], Target]) -> Target | None:
        """None if the lease ran out and another replica took over: then nothing is written."""
        return await self._if_held(lambda target: change(target).but(leased_until=0.0))

    async def _keep_renewing(self) -> None:
        while True:
            await asyncio.sleep(self._runtime.settings.lease_seconds / 3)
            with suppress(UnavailableError):
                await self._if_held(lambda target: _extended(self._runtime, target))

    async def _if_held(self, change: Callable[[Target], Target]) -> Target | None:
        def if_held(target: Target) -> Target | None:
            held = target.started == self.target.started and target.leased_until
            return change(target) if held else None

        return await self._runtime.store.update(Target, self.target.id, if_held)


async def take_lease(runtime: Runtime, request: CheckRequested) -> Lease | None:
    """None if the request has been met, or is left for an attempt that is sure to come."""
    store = runtime.store
    while True:
        target = await store.get(Target, request.target_id) or Target(
            id=request.target_id, lane=request.lane
        )
        # Any later attempt has set a new time, which makes the clock's request out of date.
        if (target.started if request.scheduled else target.finished) > request.after:
            return None
        asked = target
        if not request.scheduled and request.after > target.wanted_after:
            asked = target.but(wanted_after=request.after)
        with suppress(ConflictError):
            now = runtime.clock()
            if target.leased_until > now or (not request.scheduled and _has_booking(target, now)):
                if asked is not target:
                    await store.put(asked)
                return None
            leased = _extended(runtime, asked.but(started=target.started + 1))
            return Lease(runtime, await store.put(leased))


def _has_booking(target: Target, now: float) -> bool:
    """Whether it waits for a turn at its site. Asking again would book a later one."""
    return target.started > target.finished and not target.leased_until and (target.due or 0) > now


def _extended(runtime: Runtime, target: Target) -> Target:
    until = runtime.clock() + runtime.settings.lease_seconds
    # If this replica dies, the scheduler finds the target due as the lease runs out.
    return target.but(leased_until=until, due=until)
