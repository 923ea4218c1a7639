"""The lease under which one replica alone checks a target."""

from collections.abc import Callable
from contextlib import suppress

from pagequilt.messages.sources import CheckRequested
from pagequilt.records.targets import Target
from pagequilt.service.leases import RenewingLease, lease_end
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError, unsynced
from pagequilt_fetcher.checks.recording import is_requested


class Lease(RenewingLease[Target]):
    def __init__(self, runtime: Runtime, target: Target) -> None:
        super().__init__(runtime, Target, target.id)
        self.target = target  # as it was when the lease was taken

    async def release(self, change: Callable[[Target], Target]) -> Target | None:
        """None if the lease ran out and another replica took over: then nothing is written."""
        return await self.update(lambda target: change(target).but(leased_until=0.0), self.target)

    def _is_ours(self, record: Target) -> bool:
        return record.started == self.target.started and bool(record.leased_until)

    def _extended(self, record: Target, until: float) -> Target:
        return _leased(record, until)


async def take_lease(runtime: Runtime, request: CheckRequested) -> Lease | None:
    """None if there is nothing to do now.

    Either a later check has already met the request, or one is running or booked. In the second
    case a user's request is noted on the target, so that a check that starts after it will follow.
    """
    store = runtime.store
    while True:
        target = await store.get(Target, request.target_id) or Target(
            id=request.target_id, lane=request.lane
        )
        # A scheduled request is out of date once a later attempt has started; a user's, once one
        # has finished.
        if (target.started if request.scheduled else target.finished) > request.after:
            return None
        asked = target
        if not request.scheduled and request.after > target.wanted_after:
            asked = target.but(wanted_after=request.after)
        with suppress(ConflictError):
            now = runtime.clock()
            if target.leased_until > now or (
                not request.scheduled and _request_is_booked(target, now)
            ):
                if asked is not target:
                    await store.put(asked)
                return None
            leased = _leased(asked.but(started=target.started + 1), lease_end(runtime))
            with unsynced():
                return Lease(runtime, await store.put(leased))


def _request_is_booked(target: Target, now: float) -> bool:
    """Whether a user's earlier request waits for the site. Asking again would book a later time."""
    is_put_off = target.started > target.finished and not target.leased_until
    return is_put_off and is_requested(target) and (target.due or 0) > now


def _leased(target: Target, until: float) -> Target:
    # If this replica dies, the scheduler finds the target due as the lease runs out.
    return target.but(leased_until=until, due=until)
