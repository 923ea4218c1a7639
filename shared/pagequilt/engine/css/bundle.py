"""The stylesheets that a snapshot had: what each address gave, and each content compiled."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

import msgspec
from selectolax.lexbor import LexborHTMLParser

from pagequilt.caching import SizedCache
from pagequilt.engine.css.compiling import CompiledSheet, compile_sheet
from pagequilt.engine.css.media import holds
from pagequilt.engine.css.rules import imported
from pagequilt.engine.css.sheets import Sheet, sheets_of
from pagequilt.ids import digest

MAX_SHEETS = 100  # linked or imported by one page
MAX_IMPORT_DEPTH = 5
LARGE_INLINE = 4000  # characters; a smaller <style> compiles in less time than storing it takes
_CACHED_CHARACTERS = 1 << 20  # of small inline sheets, and as many of large ones

# What these names mean in the common frameworks, for pages whose own sheets could not be had.
_CONVENTIONS = compile_sheet(
    '.hidden:not([class*=":"]), .d-none:not([class*="d-sm-"], [class*="d-md-"], [class*="d-lg-"],'
    '[class*="d-xl-"]), .hide, .is-hidden, .u-hidden, .invisible:not([class*=":"]), .sr-only,'
    ".visually-hidden, .visuallyhidden, .screen-reader-text {display: none}"
    ".line-through, .text-decoration-line-through, .strikethrough {text-decoration: line-through}"
)


class Copy(msgspec.Struct, frozen=True, array_like=True):
    url: str  # after redirects
    name: str  # the digest of its text


class Bundle(msgspec.Struct, frozen=True):
    """Empty for a page that came without its sheets, as a saved file does."""

    linked: dict[str, Copy] = {}  # by the address that the page or an import gives
    compiled: dict[str, CompiledSheet] = {}  # by name, large inline sheets too
    # Sheets of the snapshot before, which take the place of new ones that could not be had.
    stand_ins: list[str] = []


class Applied(NamedTuple):
    """A sheet at its place in the cascade."""

    sheet: Sheet
    copy: Copy | None  # of a linked sheet
    compiled: CompiledSheet | None  # None if it could not be had


class PageSheets:
    """The sheets that one page uses, worked out on first use."""

    def __init__(self, dom: LexborHTMLParser, base_url: str, bundle: Bundle) -> None:
        self._dom = dom
        self._base_url = base_url
        self.bundle = bundle
        self.may_assume = True  # that usual class names do what they usually do

    @cached_property
    def named(self) -> list[Sheet]:
        """Those that the page itself links or holds."""
        return sheets_of(self._dom, self._base_url)

    @cached_property
    def applied(self) -> list[Applied]:
        return in_cascade_order(self.named, self.bundle)

    @cached_property
    def deciding(self) -> list[Applied]:
        """Those that decide what is shown."""
        linked = [e for e in self.applied if e.sheet.text is None and holds(e.sheet.conditions)]
        # A page that links no sheet may have a script that makes one.
        lacks = (
            not all(e.compiled for e in linked) if linked else self._dom.css_first("script[src]")
        )
        assumed = [Applied(Sheet("", ""), None, _CONVENTIONS)] if lacks and self.may_assume else []
        return assumed + self.applied

    @cached_property
    def fingerprint(self) -> str:
        """Differs when the sheets do; empty if there are none."""
        checksum = size = 0
        for sheet in self.named:
            content = "".join((sheet.url, *sheet.conditions, sheet.text or "")).encode()
            checksum, size = crc32(content, checksum), size + len(content) + 1
        names = "".join(copy.name for copy in self.bundle.linked.values())
        return f"{crc32(names.encode(), checksum):08x}{size:x}" if size else ""


def name_of(css: str) -> str:
    return digest(css.encode(errors="replace"))


def in_cascade_order(sheets: Sequence[Sheet], bundle: Bundle) -> list[Applied]:
    """A page's sheets, each after those that it imports."""
    seen: set[Sheet] = set()

    def backwards(level: Sequence[Sheet], depth: int) -> Iterator[Applied]:
        # Of two mentions of a sheet, the later decides its place.
        for sheet in reversed(level):
            if sheet.text is None and (sheet in seen or len(seen) >= MAX_SHEETS):
                continue
            applied = _look_up(sheet, bundle)
            seen.update([sheet] if sheet.text is None else [])
            yield applied
            if applied.compiled and applied.compiled.imports and depth < MAX_IMPORT_DEPTH:
                base = sheet._replace(url=applied.copy.url) if applied.copy else sheet
                imports = (imported(base, each) for each in applied.compiled.imports)
                yield from backwards([each for each in imports if each], depth + 1)
                if applied.compiled.preamble:
                    yield _look_up(base._replace(text=applied.compiled.preamble), bundle)

    stand_ins = [Sheet(url, None) for url in bundle.stand_ins]
    return list(backwards([*stand_ins, *sheets], 0))[::-1]


def _look_up(sheet: Sheet, bundle: Bundle) -> Applied:
    if sheet.text is None:
        copy = bundle.linked.get(sheet.url)
        return Applied(sheet, copy, bundle.compiled[copy.name] if copy else None)
    if len(sheet.text) < LARGE_INLINE:
        return Applied(sheet, None, _compile_small(sheet.text))
    stored = bundle.compiled.get(name_of(sheet.text)) if bundle.compiled else None
    return Applied(sheet, None, stored or _compile_large(sheet.text))


_compile_small = SizedCache(compile_sheet, len, _CACHED_CHARACTERS)
_compile_large = SizedCache(compile_sheet, len, _CACHED_CHARACTERS)
