"""Keeping a source's stylesheets up to date from check to check."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from pagequilt.blobs.compression import pack, unpack
from pagequilt.blobs.snapshots import PackedPage, load_page
from pagequilt.engine.css.bundle import Copy
from pagequilt.ids import digest
from pagequilt.records.assets import Mirror, asset_key
from pagequilt.records.targets import KnownSheets, Target
from pagequilt.store import Store
from pagequilt_fetcher.answers import Loaded
from pagequilt_fetcher.assets.freshness import is_awaited
from pagequilt_fetcher.assets.mirroring import Mirrors
from pagequilt_fetcher.sheets.bundling import Bundler
from pagequilt_fetcher.sheets.mentions import mentions_in

# How long a check waits for its sheets. Slower ones go on loading, for the next check to use.
PATIENCE_SECONDS = 2.0
FIRST_PATIENCE_SECONDS = 5.0  # there is no earlier copy to fall back on
_UNKNOWN = "unknown"  # the mentions of a snapshot that format 1 stored


class MirroredSheets:
    """A source's mirrors as a supply of sheets, for one check."""

    def __init__(self, store: Store, mirrors: Mirrors, *, eagerly: bool, patience: float) -> None:
        self._store = store
        self._mirrors = mirrors
        self._eagerly = eagerly
        self._patience = patience
        self.seen: dict[str, Mirror] = {}

    async def copies_of(self, urls: Sequence[str]) -> dict[str, Copy | None]:
        if new := [url for url in urls if url not in self.seen]:
            began = asyncio.get_running_loop().time()
            self.seen |= await self._mirrors.sheets(new, self._patience, eagerly=self._eagerly)
            self._patience -= asyncio.get_running_loop().time() - began
        mirrors = {url: self.seen[url] for url in urls}
        return {url: Copy(m.url, m.asset) if m.asset else None for url, m in mirrors.items()}

    async def packed_text(self, name: str) -> bytes | None:
        return await self._store.get_blob(asset_key(name))


class SheetKeeper:
    """Brings one target's sheets up to date. `known` is the result."""

    def __init__(
        self, store: Store, bundler: Bundler, target: Target, mirrors: Mirrors, now: float
    ) -> None:
        self._store = store
        self._bundler = bundler
        self._target = target
        self._mirrors = mirrors
        self._now = now
        self._supply: MirroredSheets | None = None
        self.known = target.sheets or KnownSheets(mentions=_UNKNOWN)

    async def update(self, page: Loaded | None, *, is_requested: bool) -> KnownSheets:
        """`page` is None if it is the same as in the latest snapshot.

        A site often changes a page and its sheets together. So with a new page, as on a user's
        request, only the site's own max-age spares a sheet from being asked for.
        """
        known, eagerly = self.known, page is not None or is_requested
        if page:
            self._mirrors.page_url = page.url
        if self._supply is None:
            patience = PATIENCE_SECONDS if self._target.sheets else FIRST_PATIENCE_SECONDS
            self._supply = MirroredSheets(
                self._store, self._mirrors, eagerly=eagerly, patience=patience
            )
        mentions = known.mentions
        if page:
            mentions = mentions_in(page.body, page.url) if page.is_html else ""
        if not mentions:
            self.known = KnownSheets()
        elif mentions != known.mentions or mentions == _UNKNOWN:
            self.known = await self._rebuilt(page, self._supply)
        elif (until := known.vouched_until if eagerly else known.fresh_until) is not None and (
            until <= self._now
        ):
            assets = _assets_in(await self._supply.copies_of(list(known.assets)))
            if assets != known.assets or (known.stand_ins and not self._awaits(assets)):
                self.known = await self._rebuilt(page, self._supply)
            else:
                self.known = self._timed(known)
        return self.known

    async def bundle_for(self, page: Loaded) -> bytes | None:
        known = await self.update(page, is_requested=True)
        return await self._store.get_blob(known.bundle) if known.bundle else None

    async def _rebuilt(self, page: Loaded | None, supply: MirroredSheets) -> KnownSheets:
        store, known, latest = self._store, self.known, self._target.latest
        stored = await load_page(store, latest) if latest and not page else None
        packed = PackedPage(pack(page.body), page.content_type, page.url) if page else stored
        if packed is None:
            return known
        last = await store.get_blob(known.bundle) if known.bundle else None
        bundle, copies = await self._bundler.bundle(replace(packed, bundle=last), supply)
        assets, stand_ins = _assets_in(copies), []
        if bundle and last and self._awaits(assets):
            # The site has renamed a sheet, and the new one is not there yet.
            had = [*(url for url, name in known.assets.items() if name), *known.stand_ins]
            if stand_ins := [url for url in had if url not in assets]:
                bundle = await self._bundler.with_stand_ins(bundle, last, stand_ins)
        key = f"snapshot/{self._target.id}/sheets-{digest(bundle)}" if bundle else ""
        if bundle and key != known.bundle:
            await store.put_blobs({key: bundle})
        mentions = mentions_in(page.body if page else unpack(packed.packed), packed.url)
        return self._timed(
            KnownSheets(mentions=mentions, assets=assets, stand_ins=stand_ins, bundle=key)
        )

    def _awaits(self, assets: dict[str, str | None]) -> bool:
        assert self._supply
        return any(is_awaited(self._supply.seen[url]) for url in assets)

    def _timed(self, known: KnownSheets) -> KnownSheets:
        assert self._supply
        mirrors = [self._supply.seen[url] for url in known.assets]
        vouched = [0.0 if is_awaited(each) else each.vouched_until for each in mirrors]
        times = {
            "vouched_until": min(vouched, default=None),
            "fresh_until": min([each.fresh_until for each in mirrors], default=None),
        }
        return known.model_copy(update=times)


def _assets_in(copies: dict[str, Copy | None]) -> dict[str, str | None]:
    return {url: copy.name if copy else None for url, copy in copies.items()}
