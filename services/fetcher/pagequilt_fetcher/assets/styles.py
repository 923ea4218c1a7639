"""From a page's stylesheets to the two small ones that a clip is shown with."""

from collections.abc import Sequence

from pagequilt.compression import unpack
from pagequilt.engine.clipping import Markup
from pagequilt.engine.clipping.markup import assets_in_css, relink_css
from pagequilt.engine.clipping.pruning import selected_on
from pagequilt.engine.clipping.rules import imports_of
from pagequilt.engine.clipping.sheets import Sheet, fingerprint_of, sheets_of
from pagequilt.engine.clipping.styling import Styles, styles_for
from pagequilt.engine.clipping.vocabulary import significant_words
from pagequilt.ids import digest
from pagequilt.records.assets import Mirror, SheetWords, Style, asset_key
from pagequilt.runtime import Runtime
from pagequilt.snapshots import PackedPage
from pagequilt.store import Store
from pagequilt_fetcher.assets.mirroring import Mirrors, keep_asset

MAX_SHEETS = 100  # linked or imported by one page
MAX_IMPORT_DEPTH = 5
MAX_FILES = 200  # fonts and images named by one clip's rules
LONGEST_SECONDS = 86400.0


async def known_style(store: Store, source_id: str, markup: Markup) -> Style | None:
    """A block's next version mostly has the same tags and classes, and so the same style."""
    known = await store.get(SheetWords, source_id)
    if known is None or known.sheets != markup.sheets:
        return None
    return await store.get(Style, _style_id(source_id, markup, known.words))


async def make_style(
    runtime: Runtime, mirrors: Mirrors, source_id: str, page: PackedPage, markup: Markup
) -> Style:
    store = runtime.store
    fingerprint, sheets = await runtime.workers.run(_read_sheets, page)
    sheets, copies = await _with_their_text(runtime, mirrors, sheets)
    styles, words = await runtime.workers.run(_prune, sheets, markup.words)
    files = await mirrors.of(assets_in_css(styles.original)[:MAX_FILES])
    names = {url: f"asset:{mirror.asset}" for url, mirror in files.items() if mirror.asset}
    original = relink_css(styles.original, names.get)
    expiries = [mirror.fresh_until for mirror in (*copies, *files.values())]
    style = Style(
        id=_style_id(source_id, markup, words),
        source_id=source_id,
        original=await keep_asset(store, source_id, original.encode(), "text/css"),
        reading=await keep_asset(store, source_id, styles.reading.encode(), "text/css"),
        files=sorted({mirror.asset for mirror in files.values() if mirror.asset}),
        fresh_until=min([*expiries, runtime.clock() + LONGEST_SECONDS]),
    )
    # Otherwise the page has moved on since the clip was cut, and its new sheets are a stand-in.
    if fingerprint == markup.sheets:
        await store.put_many([style], overwrite=True)
        known = SheetWords(id=source_id, sheets=fingerprint, words=words)
        await store.put_many([known], overwrite=True)
    return style


def _style_id(source_id: str, markup: Markup, sheet_words: str) -> str:
    words = significant_words(markup.words, set(sheet_words.split(" ")))
    return f"{source_id}-{digest(f'{markup.sheets} {words}'.encode())}"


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
        *imported, sheet = loaded.pop(named, [named])
        return [*(s for each in imported for s in in_order(each)), *([sheet] if sheet.text else [])]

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
    return fingerprint_of(page), sheets_of(page)


def _imports(sheets: Sequence[Sheet]) -> list[list[Sheet]]:
    return [imports_of(sheet) for sheet in sheets]


def _prune(sheets: Sequence[Sheet], words: str) -> tuple[Styles, str]:
    return styles_for(sheets, words), " ".join(sorted(selected_on(sheets)))
