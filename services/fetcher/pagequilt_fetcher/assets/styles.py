"""From a page's stylesheets to the two small ones that a clip is shown with."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace

from pagequilt.blobs.compression import unpack
from pagequilt.blobs.snapshots import PackedPage, load_page
from pagequilt.durations import DAY
from pagequilt.engine.clipping import Markup
from pagequilt.engine.clipping.markup import assets_in_css, relink_css
from pagequilt.engine.clipping.vocabulary import significant_words
from pagequilt.engine.css.sheets import Sheet
from pagequilt.ids import digest
from pagequilt.records.assets import SheetWords, Style, asset_key
from pagequilt.records.sources import Source
from pagequilt.records.targets import Snapshot
from pagequilt.service.runtime import Runtime
from pagequilt.workers.pool import TooCostlyError
from pagequilt_fetcher.assets import jobs
from pagequilt_fetcher.assets.mirroring import BATCH_SECONDS, Downloads, Mirrors, keep_asset
from pagequilt_fetcher.assets.trimming import LARGE_FONT_BYTES, trimmed_font
from pagequilt_fetcher.sheets.bundling import Bundler
from pagequilt_fetcher.sheets.keeping import MirroredSheets

log = logging.getLogger(__name__)

MAX_FILES = 200  # fonts and images named by one clip's rules
LONGEST_SECONDS = DAY
TRIMMING_SECONDS = 3.0  # after which a clip is shown with whole fonts, until they are cut down


class Styler:
    def __init__(
        self,
        runtime: Runtime,
        bundler: Bundler,
        downloads: Downloads,
        mirrors: Mirrors,
        source: Source,
        show_meanwhile: Callable[[Style], Awaitable[None]],
    ) -> None:
        self._downloads = downloads
        self._show_meanwhile = show_meanwhile
        self._runtime = runtime
        self._store = runtime.store
        self._bundler = bundler
        self._mirrors = mirrors
        self._source = source

    async def style_of(
        self, snapshot: Snapshot | None, markup: Markup, *, is_for_picker: bool
    ) -> Style | None:
        """A block's next version mostly has the same tags and classes, and so the same style."""
        store, source, style = self._store, self._source, None
        known = await store.get(SheetWords, source.id)
        if known and known.sheets == markup.sheets:
            if known.are_too_costly:
                return None
            style = await store.get(Style, _style_id(source, markup, known.words))
        if style and style.fresh_until > self._runtime.clock():
            return style
        if snapshot and (page := await self._page_of(snapshot)):
            try:
                return await self._make(page, markup, is_for_picker=is_for_picker)
            except TooCostlyError as error:
                log.warning("the stylesheets of source %s cannot be read: %s", source.id, error)
                if not is_for_picker:  # which needs far more of them than any block does
                    refusal = SheetWords(id=source.id, sheets=markup.sheets, are_too_costly=True)
                    await store.put_many([refusal], overwrite=True)
        return style

    async def _page_of(self, snapshot: Snapshot) -> PackedPage | None:
        page = await load_page(self._store, snapshot)
        if page is None or snapshot.sheets is not None:
            return page
        # Format 1 stored a snapshot without its sheets.
        supply = MirroredSheets(self._store, self._mirrors, eagerly=False, patience=BATCH_SECONDS)
        return replace(page, bundle=(await self._bundler.bundle(page, supply)).packed)

    async def _make(self, page: PackedPage, markup: Markup, *, is_for_picker: bool) -> Style:
        """Somebody waits for the picker's style and uses it once, so its fonts are left whole."""
        runtime, store, source = self._runtime, self._store, self._source
        fingerprint, sheets = await self._sheets_of(page)
        styles, words = await runtime.workers.run(jobs.prune, sheets, markup.words)
        files = await self._mirrors.of(assets_in_css(styles.original)[:MAX_FILES])
        names = {url: mirror.asset for url, mirror in files.items() if mirror.asset}
        expiries = [mirror.fresh_until for mirror in files.values()]

        async def style_with(names: dict[str, str]) -> Style:
            copies = {url: f"asset:{name}" for url, name in names.items()}
            original = relink_css(styles.original, copies.get).encode()
            return Style(
                id=_style_id(source, markup, words),
                source_id=source.id,
                sheets=fingerprint,
                original=await keep_asset(store, source, original, "text/css") if sheets else None,
                reading=await keep_asset(store, source, styles.reading.encode(), "text/css"),
                files=sorted(set(names.values())),
                fresh_until=min([*expiries, runtime.clock() + LONGEST_SECONDS]),
            )

        fonts = () if is_for_picker else sorted(names.keys() & styles.fonts)
        if large := {url: names[url] for url in fonts if files[url].size > LARGE_FONT_BYTES}:
            trimming = asyncio.ensure_future(self._trimmed(large, styles.characters))
            try:
                await asyncio.wait([trimming], timeout=TRIMMING_SECONDS)
                if not trimming.done():
                    await self._show_meanwhile(await style_with(names))
                names |= await trimming
            finally:
                trimming.cancel()
        style = await style_with(names)
        if fingerprint == markup.sheets and not is_for_picker:
            await store.put_many([style], overwrite=True)
            known = SheetWords(id=source.id, sheets=fingerprint, words=words)
            await store.put_many([known], overwrite=True)
        return style

    async def _trimmed(self, fonts: dict[str, str], characters: str) -> dict[str, str]:
        names = {}
        for url, name in fonts.items():
            # Blocks of one page are mostly added together, and want the same fonts.
            async with self._downloads.lock(f"trimming {name}"):
                names[url] = await trimmed_font(self._runtime, self._source, name, characters)
        return names

    async def _sheets_of(self, page: PackedPage) -> tuple[str, list[Sheet]]:
        """Their fingerprint, and those that could be had, with their text and in cascade order."""
        fingerprint, listed = await self._runtime.workers.run(jobs.list_sheets, page)
        texts = await self._store.get_blobs([asset_key(name) for _, name in listed if name])
        sheets = []
        for sheet, name in listed:
            if packed := texts.get(asset_key(name)):
                sheet = sheet._replace(text=unpack(packed).decode(errors="replace"))
            if sheet.text:
                sheets.append(sheet)
        return fingerprint, sheets


def _style_id(source: Source, markup: Markup, sheet_words: str) -> str:
    words = significant_words(markup.words, set(sheet_words.split(" ")))
    return f"{source.id}-{digest(f'{markup.sheets} {words}'.encode())}"
