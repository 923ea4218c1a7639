"""From a page's stylesheets to the two small ones that a clip is shown with."""

import logging
from collections.abc import Sequence
from functools import lru_cache

from pagequilt.blobs.compression import unpack
from pagequilt.blobs.snapshots import PackedPage, load_page
from pagequilt.durations import DAY
from pagequilt.engine.clipping import Markup
from pagequilt.engine.clipping.markup import assets_in_css, relink_css
from pagequilt.engine.clipping.pruning import selected_on
from pagequilt.engine.clipping.styling import Styles, styles_for
from pagequilt.engine.clipping.vocabulary import significant_words
from pagequilt.engine.css.rules import import_statements, imported, split_rules
from pagequilt.engine.css.sheets import Sheet
from pagequilt.ids import digest
from pagequilt.records.assets import Mirror, SheetWords, Style, asset_key
from pagequilt.records.sources import Source
from pagequilt.records.targets import Snapshot
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt.workers.pool import TooCostlyError
from pagequilt_fetcher.assets.mirroring import Mirrors, keep_asset
from pagequilt_fetcher.assets.trimming import LARGE_FONT_BYTES, trimmed_font

log = logging.getLogger(__name__)

MAX_SHEETS = 100  # linked or imported by one page
MAX_IMPORT_DEPTH = 5
MAX_FILES = 200  # fonts and images named by one clip's rules
LONGEST_SECONDS = DAY


async def style_of(
    runtime: Runtime,
    mirrors: Mirrors,
    source: Source,
    snapshot: Snapshot | None,
    markup: Markup,
    *,
    is_for_picker: bool,
) -> Style | None:
    """A block's next version mostly has the same tags and classes, and so the same style."""
    store, style = runtime.store, None
    known = await store.get(SheetWords, source.id)
    if known and known.sheets == markup.sheets:
        if known.are_too_costly:
            return None
        style = await store.get(Style, _style_id(source, markup, known.words))
    if style and style.fresh_until > runtime.clock():
        return style
    if snapshot and (page := await load_page(store, snapshot)):
        try:
            return await _make(runtime, mirrors, source, page, markup, is_for_picker=is_for_picker)
        except TooCostlyError as error:
            log.warning("the stylesheets of source %s cannot be read: %s", source.id, error)
            if not is_for_picker:  # which needs far more of them than any block does
                refusal = SheetWords(id=source.id, sheets=markup.sheets, are_too_costly=True)
                await store.put_many([refusal], overwrite=True)
    return style


async def _make(
    runtime: Runtime,
    mirrors: Mirrors,
    source: Source,
    page: PackedPage,
    markup: Markup,
    *,
    is_for_picker: bool,
) -> Style:
    """Somebody waits for the picker's style and uses it once, so its fonts are left whole."""
    store = runtime.store
    fingerprint, sheets = await runtime.workers.run(_read_sheets, page)
    sheets, copies = await _with_their_text(runtime, mirrors, sheets)
    styles, words = await runtime.workers.run(_prune, sheets, markup.words)
    files = await mirrors.of(assets_in_css(styles.original)[:MAX_FILES])
    names = {url: mirror.asset for url, mirror in files.items() if mirror.asset}
    if not is_for_picker:
        for url in names.keys() & styles.fonts:
            if files[url].size > LARGE_FONT_BYTES:
                names[url] = await trimmed_font(runtime, source, names[url], styles.characters)
    original = relink_css(styles.original, {u: f"asset:{name}" for u, name in names.items()}.get)
    expiries = [mirror.fresh_until for mirror in (*copies, *files.values())]
    style = Style(
        id=_style_id(source, markup, words),
        source_id=source.id,
        original=await keep_asset(store, source, original.encode(), "text/css") if sheets else None,
        reading=await keep_asset(store, source, styles.reading.encode(), "text/css"),
        files=sorted(set(names.values())),
        fresh_until=min([*expiries, runtime.clock() + LONGEST_SECONDS]),
    )
    # With another fingerprint the page has moved on, and its new sheets are only a stand-in.
    if fingerprint == markup.sheets and not is_for_picker:
        await store.put_many([style], overwrite=True)
        known = SheetWords(id=source.id, sheets=fingerprint, words=words)
        await store.put_many([known], overwrite=True)
    return style


def _style_id(source: Source, markup: Markup, sheet_words: str) -> str:
    words = significant_words(markup.words, _as_set(sheet_words))
    return f"{source.id}-{digest(f'{markup.sheets} {words}'.encode())}"


@lru_cache(maxsize=32)
def _as_set(words: str) -> frozenset[str]:
    return frozenset(words.split(" "))


async def _with_their_text(
    runtime: Runtime, mirrors: Mirrors, sheets: list[Sheet]
) -> tuple[list[Sheet], list[Mirror]]:
    """The sheets that could be had, each after those that it imports, and their mirrors."""
    copies: dict[str, Mirror] = {}
    loaded: dict[Sheet, list[Sheet]] = {}  # each as it was named, to its imports and itself
    level = sheets
    for _ in range(MAX_IMPORT_DEPTH + 1):
        urls = dict.fromkeys(s.url for s in level if s.text is None and s.url not in copies)
        copies |= await mirrors.of(list(urls)[: MAX_SHEETS - len(copies)], are_sheets=True)
        whole = [await _load(runtime.store, sheet, copies.get(sheet.url)) for sheet in level]
        imports = await runtime.workers.run(_imports, whole) if _may_import(whole) else []
        for place, (named, sheet) in enumerate(zip(level, whole, strict=True)):
            loaded[named] = [*(imports[place] if imports else ()), sheet]
        level = list(dict.fromkeys(s for each in imports for s in each if s not in loaded))
        level = level[:MAX_SHEETS]
        if not level:
            break

    def in_order(named: Sheet) -> list[Sheet]:
        # Taking each sheet out ends a circle of imports.
        *earlier, sheet = loaded.pop(named, [named])
        return [*(s for each in earlier for s in in_order(each)), *([sheet] if sheet.text else [])]

    # Of two mentions of a sheet, the later decides its place.
    ordered = [in_order(sheet) for sheet in reversed(sheets)]
    return [sheet for each in reversed(ordered) for sheet in each], list(copies.values())


async def _load(store: Store, sheet: Sheet, copy: Mirror | None) -> Sheet:
    if sheet.text is not None or copy is None or copy.asset is None:
        return sheet
    packed = await store.get_blob(asset_key(copy.asset))
    text = unpack(packed).decode(errors="replace") if packed else None
    return Sheet(copy.url, text, sheet.conditions)


def _may_import(sheets: Sequence[Sheet]) -> bool:
    return any("@import" in sheet.text.lower() for sheet in sheets if sheet.text)


def _read_sheets(packed: PackedPage) -> tuple[str, list[Sheet]]:
    page = packed.parse()
    return page.sheets.fingerprint, page.sheets.named


def _imports(sheets: Sequence[Sheet]) -> list[list[Sheet]]:
    return [
        [
            each
            for said in import_statements(split_rules(s.text or ""))
            if (each := imported(s, said))
        ]
        for s in sheets
    ]


def _prune(sheets: Sequence[Sheet], words: str) -> tuple[Styles, str]:
    return styles_for(sheets, words), " ".join(sorted(selected_on(sheets)))
