"""Asking again for the checks whose requests a queue may have lost."""

from pagequilt.messages.sources import CheckRequested
from pagequilt.records.sources import Source
from pagequilt.records.targets import Target
from pagequilt.service.runtime import Runtime
from pagequilt.settings.fetching import Lane
from pagequilt_fetcher.checks.scheduling import request_for


async def request_lost_checks(runtime: Runtime, lane: Lane) -> None:
    async for sources in runtime.store.batches(Source):
        targets = await runtime.store.get_many(Target, [each.target_id for each in sources])
        requests = {
            _open_request(source, targets.get(source.target_id))
            for source in sources
            if not source.paused
        }
        await runtime.bus.publish(*(each for each in requests if each and each.lane == lane))


def _open_request(source: Source, target: Target | None) -> CheckRequested | None:
    if target is None:
        lane: Lane = "render" if source.render_mode == "always" else "http"
        return CheckRequested(target_id=source.target_id, lane=lane, after=0)
    if source.wanted_after >= target.finished or target.due is None:
        after = max(source.wanted_after, target.finished)
        return CheckRequested(target_id=target.id, lane=target.lane, after=after)
    return request_for(target) if target.asked_after >= target.started else None
