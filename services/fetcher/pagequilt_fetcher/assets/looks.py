"""Giving each clip its look, and keeping the looks of current clips up to date."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urlsplit

from pagequilt.blobs.clips import load_clip
from pagequilt.blobs.snapshots import cursor_of, load_page, load_snapshot
from pagequilt.engine.clipping import Markup
from pagequilt.messages.sources import ClipStored, SnapshotOpened, SnapshotStored, SourceTouched
from pagequilt.records.assets import (
    Look,
    LookRefresh,
    Style,
    has_pictures,
    look_id,
    snapshot_look_id,
    url_key,
)
from pagequilt.records.sources import Source, source_id_of
from pagequilt.records.targets import Snapshot, Target
from pagequilt.records.tracks import Track
from pagequilt.service.runtime import Runtime
from pagequilt.web.noise import noise_in
from pagequilt.workers.pool import TooCostlyError
from pagequilt_fetcher.assets import jobs
from pagequilt_fetcher.assets.mirroring import Downloads, Mirrors
from pagequilt_fetcher.assets.styles import Styler
from pagequilt_fetcher.polite import PoliteClient
from pagequilt_fetcher.sheets.bundling import Bundler

PATIENCE_SECONDS = 0.5  # how long a ready style waits for the images before it is shown alone
RESTING_SECONDS = 3600.0  # until a paused source's or a missing component's look is seen to again


class Looks:
    def __init__(
        self, runtime: Runtime, client: PoliteClient, downloads: Downloads, bundler: Bundler
    ) -> None:
        self._runtime = runtime
        self._store = runtime.store
        self._client = client
        self._downloads = downloads
        self._bundler = bundler

    async def on_clip_stored(self, message: ClipStored) -> None:
        id = look_id(message.component_id, message.clip)
        async with self._downloads.lock(id):
            source = await self._store.get(Source, message.source_id)
            clip = await load_clip(self._store, message.component_id, message.clip)
            if source is None or clip is None:
                return
            track = await self._store.get(Track, source.id)
            state = track.components.get(message.component_id) if track else None
            shown = state.clip if state and state.state == "current" else None
            is_current = shown and look_id(message.component_id, shown) == id
            old = await self._store.get(Look, id)
            if message.is_requested and shown and not is_current:  # the same check changed it
                await self._runtime.bus.publish(message.model_copy(update={"clip": shown}))
            # An older clip keeps the look it had, whatever the site has done to its files since.
            if old and old.is_whole and not is_current:
                return
            snapshot = await self._snapshot(source, cursor_of(source, track))
            again = _at_fixed_addresses(clip.markup) if message.is_requested else []
            due = await self._make(
                id, old, source, snapshot, clip.markup, is_for_picker=False, again=again
            )
            if is_current and due:
                await self._refresh_at(message.component_id, due)

    async def on_snapshot_opened(self, message: SnapshotOpened) -> None:
        source = await self._store.get(Source, message.source_id)
        snapshot = await self._snapshot(source, message.snapshot) if source else None
        if source is None or snapshot is None:
            return
        id = snapshot_look_id(source.id, snapshot)
        async with self._downloads.lock(id):
            old = await self._store.get(Look, id)
            if page := await load_page(self._store, snapshot):
                with suppress(TooCostlyError):  # whoever opened it has been told the same
                    markup = await self._runtime.workers.run(jobs.needs_of, page)
                    await self._make(id, old, source, snapshot, markup, is_for_picker=True)

    async def request_those_due(self) -> None:
        now = self._runtime.clock()
        while refreshes := await self._store.find(LookRefresh, order="due", below=now):
            for refresh in refreshes:
                # Writing first makes this replica the only one to ask, and outlasts a crash.
                if await self._store.put_many([refresh.but(due=now + RESTING_SECONDS)]):
                    await self._request(refresh.id)

    async def _refresh_at(self, component_id: str, due: float) -> None:
        planned = await self._store.get(LookRefresh, component_id)
        if planned is None or planned.due != due:
            await self._store.put_many([LookRefresh(id=component_id, due=due)], overwrite=True)

    async def _request(self, component_id: str) -> None:
        source = await self._store.get(Source, source_id_of(component_id))
        track = await self._store.get(Track, source.id) if source else None
        state = track.components.get(component_id) if track else None
        if source is None or state is None:
            await self._store.delete(LookRefresh, component_id)
        elif state.state == "current" and state.clip and not source.paused:
            await self._runtime.bus.publish(
                ClipStored(source_id=source.id, component_id=component_id, clip=state.clip)
            )

    async def _snapshot(self, source: Source, number: int) -> Snapshot | None:
        target = await self._store.get(Target, source.target_id)
        if target is None:
            return None
        return await load_snapshot(self._store, target, number) or target.latest

    async def _make(
        self,
        id: str,
        old: Look | None,
        source: Source,
        snapshot: Snapshot | None,
        markup: Markup,
        *,
        is_for_picker: bool,
        again: Collection[str] = (),
    ) -> float | None:
        """Store the look, and return when the first of its files goes stale."""
        page_url = snapshot.url if snapshot else source.url
        mirrors = Mirrors(self._runtime, self._client, self._downloads, source, page_url)
        look = old or Look(id=id, source_id=source.id, made_at=self._runtime.clock())

        async def show_meanwhile(style: Style) -> None:
            if old is None:
                draft = _styled(look, style).but(is_whole=False)
                await self._store.put_many([draft], overwrite=True)

        downloads = asyncio.ensure_future(mirrors.of(markup.assets, again))
        try:
            style = None
            if markup.sheets:
                styler = Styler(
                    self._runtime, self._bundler, self._downloads, mirrors, source, show_meanwhile
                )
                style = await styler.style_of(snapshot, markup, is_for_picker=is_for_picker)
            # If the page's sheets have changed since the clip, use them only where it has no style.
            if style and (style.sheets == markup.sheets or not look.original):
                look = _styled(look, style)
            if markup.assets and not (old or downloads.done()):
                await asyncio.wait([downloads], timeout=PATIENCE_SECONDS)
                if not downloads.done():
                    await self._store.put_many([look.but(is_whole=False)], overwrite=True)
            images = await downloads
        finally:
            downloads.cancel()
        look = look.but(
            images={url_key(url): mirror.asset for url, mirror in images.items() if mirror.asset},
            is_whole=True,
        )
        is_replaced = old and any(
            look.images.get(k, name) != name for k, name in old.images.items()
        )
        if is_replaced:
            look = look.but(replaced_at=self._runtime.clock())
        if look != old:
            await self._store.put_many([look], overwrite=True)
            if not is_for_picker:
                await self._runtime.bus.publish(SourceTouched(source_ids=[source.id]))
                if is_replaced:  # the segmenter decides whether that is an event
                    await self._runtime.bus.publish(SnapshotStored(source_id=source.id))
        return min((each.fresh_until for each in (style, *images.values()) if each), default=None)


async def ask_for_pictures(runtime: Runtime, source: Source, track: Track) -> None:
    """After a check that a user asked for, since a picture can change while its page does not."""
    messages = [
        ClipStored(
            source_id=source.id,
            component_id=id,
            clip=state.clip,
            owner_id=source.owner_id,
            is_requested=True,
        )
        for id, state in track.components.items()
        if state.state == "current" and state.clip and has_pictures(state.clip)
    ]
    if messages:
        await runtime.bus.publish(*messages)


def _styled(look: Look, style: Style) -> Look:
    return look.but(original=style.original, reading=style.reading, files=style.files)


def _at_fixed_addresses(markup: Markup) -> list[str]:
    """The pictures that a site may replace. One with a signed URL gets a new URL in any case."""
    return [url for url in markup.assets if not any(map(noise_in, urlsplit(url).query.split("&")))]
