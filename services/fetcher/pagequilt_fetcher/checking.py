"""One check of a target: take the lease, load the page, record the outcome, announce it."""

import asyncio
import logging
import random
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import replace

from pagequilt.blobs.compression import pack
from pagequilt.blobs.snapshots import cursor_of
from pagequilt.bus import Message
from pagequilt.durations import DAY, HOUR
from pagequilt.errors import FetchError, UnavailableError
from pagequilt.messages.sources import CheckRequested, ReadingRequested, SourceTouched
from pagequilt.monitoring.metrics import FETCHES
from pagequilt.records.sources import Source
from pagequilt.records.targets import Problem, Snapshot, Target, snapshot_id
from pagequilt.records.tracks import Track
from pagequilt.service.announcing import Announcer
from pagequilt.service.runtime import Runtime
from pagequilt.settings.fetching import Lane
from pagequilt_fetcher import intervals
from pagequilt_fetcher.leasing import Lease, take_lease
from pagequilt_fetcher.loading import Loaded, Loader, LoadOptions, NeedsRenderLaneError
from pagequilt_fetcher.pacing import NotYetError
from pagequilt_fetcher.polite import Secrets, Validators
from pagequilt_fetcher.retention import empty_target

log = logging.getLogger(__name__)

COMPARE_EVERY_SECONDS = DAY  # how long render=auto trusts its last comparison
MOST_IDLE_TRIALS = 3  # past this, the page's scripts differ in every answer and tell nothing
MOST_OUTAGES = 3  # failed checks, after which a page is taken with whatever data it gets
COMPARE_RETRY_SECONDS = HOUR


class Checker:
    def __init__(self, runtime: Runtime, loader: Loader) -> None:
        self._runtime = runtime
        self._loader = loader
        self._announcer = Announcer(runtime, Target, _news_of)

    def sweeping(self) -> AbstractAsyncContextManager[None]:
        return self._announcer.sweeping()

    async def on_check_requested(self, request: CheckRequested) -> None:
        lease = await take_lease(self._runtime, request)
        if lease is None:
            return
        # Kept alive to the end, or on a slow store every check would lose it just before saving.
        async with lease.kept_alive():
            where = {"target_id": request.target_id}
            sources = [source async for source in self._runtime.store.scan(Source, where)]
            if sources and (_is_wanted(lease.target) or not all(each.paused for each in sources)):
                target = await self._check(lease, sources)
            else:
                target = await self._rest(lease, is_followed=bool(sources))
        if not sources:
            await empty_target(self._runtime, request.target_id)
        if target and target.due is not None and target.due <= self._runtime.clock():
            await self._runtime.bus.publish(request_for(target))

    async def _check(self, lease: Lease, sources: list[Source]) -> Target | None:
        options = _options_for(sources[0], lease.target, self._runtime.clock())
        try:
            options = replace(options, secrets=Secrets.of(sources[0], self._runtime.keys))
            outcome: Loaded | Problem | None = await self._loader.load(options)
        except NotYetError as wait:
            until = wait.until
            return await lease.release(lambda target: target.but(due=until))
        except NeedsRenderLaneError:
            return await lease.release(lambda target: target.but(lane="render", due=0.0))
        except FetchError as error:
            outcome = Problem(code=error.code, message=error.message)
        except UnavailableError:
            raise
        except Exception:
            # Counted as a failure, so that the site gets the backoff and not a retry a lease.
            log.exception("target %s could not be checked", lease.target.id)
            outcome = Problem(code="internal", message="The check failed; see the fetcher's log.")

        snapshot = None
        if isinstance(outcome, Loaded):
            snapshot = await self._store_if_new(lease.target, outcome)
        target = await lease.release(
            lambda target: self._recorded(target, sources, options, outcome, snapshot)
        )
        if target is None:
            log.warning("the lease on target %s ran out during its check", lease.target.id)
            if snapshot:
                await self._runtime.store.delete_blobs(snapshot.blob)
            return None
        FETCHES.labels(_outcome_label(outcome, snapshot)).inc()
        if snapshot:
            log.info("snapshot %s fetched", snapshot.id)
            await self._announcer.announce(target)
        elif await self._is_left_unread(target, sources):
            await self._runtime.bus.publish(*await _news_of(target))
        else:
            await self._runtime.bus.publish(SourceTouched(source_ids=[each.id for each in sources]))
        return target

    async def _is_left_unread(self, target: Target, sources: list[Source]) -> bool:
        """A broker that lost its queues must not hold a change back until the page's next one.

        Asked at the 1st, 2nd, 4th... check after a snapshot, so a calm page pays next to nothing.
        """
        if target.latest is None or (target.checks - target.latest.check).bit_count() != 1:
            return False
        tracks = await self._runtime.store.get_many(Track, [each.id for each in sources])
        return any(cursor_of(each, tracks.get(each.id)) < target.snapshots for each in sources)

    async def _store_if_new(self, target: Target, page: Loaded) -> Snapshot | None:
        """Write what a new snapshot needs. It exists only once the target names it."""
        last = target.latest
        if last and (last.digest, last.content_type, last.url) == (
            page.digest,
            page.content_type,
            page.url,
        ):
            return None
        snapshot = Snapshot(
            id=snapshot_id(target.id, target.snapshots + 1),
            target_id=target.id,
            number=target.snapshots + 1,
            check=target.checks + 1,
            fetched_at=self._runtime.clock(),
            url=page.url,
            content_type=page.content_type,
            rendered=page.rendered,
            digest=page.digest,
            size=len(page.body),
            # Named by the attempt, so a replica that lost its lease overwrites nothing.
            blob=f"snapshot/{target.id}/{target.started}",
        )
        # Together, so that they share one wait for the disk.
        body = self._runtime.store.put_blobs({snapshot.blob: pack(page.body)})
        await asyncio.gather(body, self._archive_latest(target))
        return snapshot

    async def _archive_latest(self, target: Target) -> None:
        if target.latest:
            await self._runtime.store.put_many([target.latest])

    def _recorded(
        self,
        target: Target,
        sources: list[Source],
        options: LoadOptions,
        outcome: Loaded | Problem | None,
        snapshot: Snapshot | None,
    ) -> Target:
        now = self._runtime.clock()
        active = [source for source in sources if not source.paused]
        bounds = intervals.bounds_for(active or sources, self._runtime.settings)
        if isinstance(outcome, Problem):
            target = target.but(failures=target.failures + 1, problem=outcome)
            wait = intervals.wait_after_failure(target.failures, bounds)
        else:
            waited = now - (target.succeeded_at or now)
            interval = intervals.after_check(target.interval, waited, bounds)
            target = target.but(failures=0, problem=None, succeeded_at=now, interval=interval)
            wait = intervals.wait_after_success(interval, bounds, random.random())
        if isinstance(outcome, Loaded):
            target = _knowing(target, outcome, now)
        if snapshot:
            target = target.but(latest=snapshot, snapshots=snapshot.number, unannounced=True)
        target = target.but(
            finished=target.started,
            checks=target.checks + 1,
            checked_at=now,
            lane=_lane_for(options, target),
            due=now + wait if active else None,
        )
        return target.but(due=now) if _is_wanted(target) else target

    async def _rest(self, lease: Lease, *, is_followed: bool) -> Target | None:
        """Leave the schedule, since all its sources are paused or gone."""
        if not is_followed:
            await self._archive_latest(lease.target)

        def resting(target: Target) -> Target:
            if target.wanted_after >= target.started or (is_followed and _is_wanted(target)):
                return target.but(due=0.0)  # somebody asked meanwhile
            target = target.but(finished=target.started, due=None)
            if is_followed:
                return target
            return target.but(latest=None, etag=None, last_modified=None, problem=None, failures=0)

        return await lease.release(resting)


def request_for(target: Target) -> CheckRequested:
    return CheckRequested(
        target_id=target.id, lane=target.lane, after=target.started, scheduled=True
    )


async def _news_of(target: Target) -> Sequence[Message]:
    return [ReadingRequested(target_id=target.id)]


def _is_wanted(target: Target) -> bool:
    """Whether a user's request still waits for its check."""
    return target.wanted_after >= target.finished


def _options_for(source: Source, target: Target, now: float) -> LoadOptions:
    trusted = target.compared_at is not None and now - target.compared_at < COMPARE_EVERY_SECONDS
    last = target.latest
    has_validators = target.etag or target.last_modified
    return LoadOptions(
        url=source.url,
        render=source.render,
        secrets=Secrets(source.url),
        validators=(
            Validators(last.url, target.etag, target.last_modified)
            if last and has_validators
            else None
        ),
        needs_browser=target.needs_browser if trusted else None,
        was_rendered=target.needs_browser,
        untried=target.untried,
        scripts=target.scripts if target.idle_trials < MOST_IDLE_TRIALS else "",
        last_digest=last.digest if last else "",
        needs_its_data=bool(
            last and last.rendered and not target.had_outage and target.failures < MOST_OUTAGES
        ),
    )


def _knowing(target: Target, page: Loaded, now: float) -> Target:
    target = target.but(
        etag=page.etag, last_modified=page.last_modified, had_outage=page.had_outage
    )
    if page.compared:
        is_idle = bool(page.scripts) and target.scripts not in ("", page.scripts)
        return target.but(
            needs_browser=page.rendered,
            compared_at=now,
            untried=page.untried,
            scripts=page.scripts,
            idle_trials=target.idle_trials + 1 if is_idle else 0,
        )
    if page.trial_failed:
        retry = now - COMPARE_EVERY_SECONDS + COMPARE_RETRY_SECONDS
        return target.but(compared_at=retry, untried=None, scripts="")
    return target


def _lane_for(options: LoadOptions, target: Target) -> Lane:
    return "render" if options.render == "always" or target.needs_browser else "http"


def _outcome_label(outcome: Loaded | Problem | None, snapshot: Snapshot | None) -> str:
    if isinstance(outcome, Problem):
        return outcome.code
    if outcome is None:
        return "not_modified"
    return "changed" if snapshot else "unchanged"
