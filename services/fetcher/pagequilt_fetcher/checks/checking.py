"""One check of a target: take the lease, load the page and its sheets, record them, announce it."""

import logging
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

from pagequilt.blobs.compression import pack_quickly
from pagequilt.blobs.snapshots import cursor_of
from pagequilt.errors import FetchError, UnavailableError
from pagequilt.fairness import Claim, current_claim
from pagequilt.messages.sources import CheckRequested, SnapshotStored
from pagequilt.monitoring.metrics import FETCHES
from pagequilt.records.site_sessions import account_holder
from pagequilt.records.sources import Source, source_id_of
from pagequilt.records.targets import UNREADABLE, Snapshot, Target
from pagequilt.records.tracks import Track
from pagequilt.service.fair_queues import claim_for
from pagequilt.service.giving_way import give_way
from pagequilt.service.lockstep import Lockstep
from pagequilt.service.runtime import Runtime
from pagequilt.service.touching import Touches
from pagequilt.store import unsynced
from pagequilt_fetcher.answers import Loaded
from pagequilt_fetcher.assets.looks import ask_for_pictures
from pagequilt_fetcher.assets.mirroring import Downloads, Mirrors
from pagequilt_fetcher.checks.leasing import Lease, take_lease
from pagequilt_fetcher.checks.recording import (
    Attempt,
    is_requested,
    is_same_page,
    next_snapshot,
    options_for,
    recorded,
    resting,
)
from pagequilt_fetcher.checks.scheduling import request_for
from pagequilt_fetcher.checks.sharing import SharedFetches
from pagequilt_fetcher.loading import Loader, LoadOptions, NeedsRenderLaneError
from pagequilt_fetcher.pacing import NotYetError
from pagequilt_fetcher.polite import Secrets
from pagequilt_fetcher.retention import forget_target
from pagequilt_fetcher.sheets.bundling import Bundler
from pagequilt_fetcher.sheets.keeping import SheetKeeper
from pagequilt_fetcher.signing_in.loading import load_signed_in
from pagequilt_fetcher.source_proxies import through_proxy_of
from pagequilt_fetcher.steps.replaying import replay

log = logging.getLogger(__name__)


class Checker:
    def __init__(
        self, runtime: Runtime, loader: Loader, downloads: Downloads, bundler: Bundler
    ) -> None:
        self._runtime = runtime
        self._store = runtime.store
        self._loader = loader
        self._downloads = downloads
        self._bundler = bundler
        self._shared = SharedFetches(runtime)
        self._lockstep = Lockstep()
        self._touches = Touches(runtime.bus)

    async def claim_of(self, request: CheckRequested) -> Claim:
        source_id = source_id_of(request.target_id)
        claim = await claim_for(self._store, source_id, request.purpose, request.owner_id)
        return claim._replace(site=request.site)

    async def on_check_requested(self, request: CheckRequested) -> None:
        bus, source_id = self._runtime.bus, source_id_of(request.target_id)
        lease = await take_lease(self._runtime, request)
        if lease is None:
            # The check may have been stored and then crashed, so announce its snapshot again.
            await bus.publish(_stored(source_id))
            return
        # Kept alive to the end, or on a slow store every check would lose it just before saving.
        async with lease.kept_alive():
            source = await self._store.get(Source, source_id)
            if source is None or source.target_id != request.target_id:
                await forget_target(self._store, request.target_id)
                return
            if source.paused and not is_requested(lease.target):
                target = await lease.release(resting)
            else:
                target = await self._check(lease, source)
        if target and target.due is not None and target.due <= self._runtime.clock():
            await bus.publish(request_for(target))

    async def _check(self, lease: Lease, source: Source) -> Target | None:
        await give_way()
        try:
            async with self._shared.borrowing(source, lease.target) as borrowed:
                with self._lockstep.member():
                    attempt = await self._attempt_by_its_route(source, lease.target, borrowed)
                    await self._lockstep.gather()
                return await self._record(lease, source, attempt)
        except NotYetError as wait:
            until = wait.until
            return await lease.release(lambda target: target.but(due=until))
        except NeedsRenderLaneError:
            return await lease.release(lambda target: target.but(lane="render", due=0.0))

    async def _attempt_by_its_route(
        self, source: Source, target: Target, borrowed: Attempt | None
    ) -> Attempt:
        try:
            async with through_proxy_of(self._runtime, source):
                return await self._attempt(source, target, borrowed)
        except FetchError as error:
            return Attempt(self._runtime.clock(), error=error)

    async def _attempt(self, source: Source, target: Target, borrowed: Attempt | None) -> Attempt:
        runtime, now = self._runtime, self._runtime.clock()
        url = target.latest.url if target.latest else source.url
        mirrors = Mirrors(runtime, self._loader.client, self._downloads, source, url)
        sheets = SheetKeeper(self._store, self._bundler, target, mirrors, now)
        attempt = borrowed or Attempt(now)
        try:
            if not borrowed:
                options = replace(options_for(source, target, now), sheets_of=sheets.bundle_for)
                attempt.page = await self._load(source, options)
            await give_way()
            new = None if is_same_page(target.latest, attempt.page) else attempt.page
            attempt.sheets = await sheets.update(new, is_requested=is_requested(target))
        except FetchError as error:
            attempt.error = error
        except (UnavailableError, NotYetError, NeedsRenderLaneError):
            raise
        except Exception:
            # Counted as a failure, so that the site gets the usual pause before the next try.
            log.exception("target %s could not be checked", target.id)
            attempt.error = FetchError("internal", "The check failed; see the fetcher's log.")
        return attempt

    async def _load(self, source: Source, options: LoadOptions) -> Loaded | None:
        runtime = self._runtime
        script = partial(replay, runtime, source) if source.steps else None
        options = replace(options, secrets=Secrets.of(source, runtime.keys), script=script)
        holder = await account_holder(self._store, source)
        if sign_in := holder.read_sign_in(runtime.keys):
            return await load_signed_in(runtime, self._loader, holder, sign_in, options)
        return await self._loader.load(options)

    async def _record(self, lease: Lease, source: Source, attempt: Attempt) -> Target | None:
        runtime, before = self._runtime, lease.target
        snapshot = next_snapshot(before, attempt, runtime.clock())
        is_unread = False
        track = await self._track_to_look_at(source, before, is_changed=snapshot is not None)
        if snapshot is None and track:
            is_unread = cursor_of(source, track) < before.snapshots
            if (
                not (is_unread or attempt.error)
                and track.problem
                and track.problem.code == UNREADABLE
            ):
                snapshot = next_snapshot(before, attempt, runtime.clock(), even_if_same=True)
        body = await self._store_snapshot(before, snapshot, attempt.page) if snapshot else None
        # With no new snapshot, do not wait for the disk: a lost check is simply made again.
        with nullcontext() if snapshot else unsynced():
            target = await lease.release(
                lambda target: recorded(
                    target, source, attempt, snapshot, runtime.settings, runtime.clock()
                )
            )
        if target is None:
            log.warning("the lease on target %s ran out during its check", before.id)
            if body:
                await self._store.delete_blobs(body)
            return None
        FETCHES.labels(_outcome_label(attempt, snapshot)).inc()
        if snapshot:
            log.info("snapshot %s fetched", snapshot.id)
        if snapshot or is_unread:
            await runtime.bus.publish(_stored(source.id))
        else:
            self._touches.add(source.id)
        if track and is_requested(before) and not attempt.error:
            await ask_for_pictures(runtime, source, track)
        return target

    async def _track_to_look_at(
        self, source: Source, target: Target, *, is_changed: bool
    ) -> Track | None:
        """The latest snapshot may have been unreadable, or a broker may have lost word of it.

        Asked on request, and at the 1st, 2nd, 4th... check after it, so a calm page pays little.
        """
        if target.latest is None:
            return None
        is_due = not is_changed and (target.checks + 1 - target.latest.check).bit_count() == 1
        if is_requested(target) or is_due:
            return await self._store.get(Track, source.id) or Track(id=source.id)
        return None

    async def _store_snapshot(
        self, target: Target, snapshot: Snapshot, page: Loaded | None
    ) -> str | None:
        """It exists only once the target names it. Returns the key of its body, if that is new."""
        last = target.latest
        is_new = page and not (last and last.blob == snapshot.blob)
        body = {snapshot.blob: pack_quickly(page.body)} if page and is_new else {}
        with unsynced():
            await self._store.put_many([last] if last else [], blobs=body)
        return snapshot.blob if body else None


def _stored(source_id: str) -> SnapshotStored:
    claim = current_claim.get()
    return SnapshotStored(source_id=source_id, owner_id=claim.owner, purpose=claim.purpose)


def _outcome_label(attempt: Attempt, snapshot: Snapshot | None) -> str:
    if attempt.error:
        return attempt.error.code
    if snapshot:
        return "changed"
    return "unchanged" if attempt.page else "not_modified"
