"""From a page to the bundle of its stylesheets, imports included."""

import logging
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, Protocol

import msgspec

from pagequilt.blobs.bundles import pack_bundle, unpack_bundle
from pagequilt.blobs.compression import unpack
from pagequilt.blobs.packed_pages import PackedPage
from pagequilt.engine.css.bundle import LARGE_INLINE, Bundle, Copy, name_of
from pagequilt.engine.css.compiling import CompiledSheet, compile_sheet
from pagequilt.workers.pool import JobFailedError, TooCostlyError, Workers

log = logging.getLogger(__name__)

_CACHE_BYTES = 4 << 20  # of compiled sheets, which are about a third of their text


class SheetSupply(Protocol):
    async def copies_of(self, urls: Sequence[str]) -> dict[str, Copy | None]:
        """What each address gives; None if it could not be had."""

    async def packed_text(self, name: str) -> bytes | None: ...


class Bundled(NamedTuple):
    packed: bytes | None  # None if the page is too costly to parse
    copies: dict[str, Copy | None]  # of the sheets that the page links or imports


class Bundler:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._compiled: OrderedDict[str, bytes] = OrderedDict()  # pages of one site share sheets

    async def bundle(self, page: PackedPage, supply: SheetSupply) -> Bundled:
        """`page.bundle` may hold the last one, whose sheets are then not compiled again."""
        copies: dict[str, Copy | None] = {}
        compiled: dict[str, bytes] = {}
        try:
            while True:
                packed, wanted, known = await self._workers.run(_assemble, page, copies, compiled)
                if not (new := [url for url in wanted if url not in copies]):
                    return Bundled(packed, copies)
                copies |= await supply.copies_of(new)
                for name in {copy.name for copy in copies.values() if copy} - known:
                    if encoded := await self._compile(name, supply):
                        compiled[name] = encoded
        except TooCostlyError:
            pass  # whoever reads the page will be told the same
        except JobFailedError:
            log.exception("a page's stylesheets could not be listed")
        return Bundled(None, {})

    async def with_stand_ins(self, packed: bytes, last: bytes, urls: Sequence[str]) -> bytes:
        return await self._workers.run(_with_stand_ins, packed, last, urls)

    async def _compile(self, name: str, supply: SheetSupply) -> bytes:
        """Empty for a sheet that is too costly, which is remembered too."""
        encoded = self._compiled.pop(name, None)
        if encoded is None:
            encoded, text = b"", await supply.packed_text(name)
            if text is None:
                return encoded
            with suppress(TooCostlyError):
                encoded = await self._workers.run(_compile, text)
        self._compiled[name] = encoded
        while len(self._compiled) > 1000 or sum(map(len, self._compiled.values())) > _CACHE_BYTES:
            self._compiled.popitem(last=False)
        return encoded


def _compile(packed_text: bytes) -> bytes:
    return msgspec.msgpack.encode(compile_sheet(unpack(packed_text).decode(errors="replace")))


def _assemble(
    page: PackedPage, copies: Mapping[str, Copy | None], encoded: Mapping[str, bytes]
) -> tuple[bytes, list[str], set[str]]:
    """The bundle so far, the addresses that it calls for, and the names that are compiled."""
    known = dict(unpack_bundle(page.bundle).compiled) if page.bundle else {}
    known |= {n: msgspec.msgpack.decode(each, type=CompiledSheet) for n, each in encoded.items()}
    linked = {url: copy for url, copy in copies.items() if copy and copy.name in known}
    sheets = replace(page, bundle=None).parse().sheets
    sheets.bundle = Bundle(linked, known)
    used = {}
    for sheet, copy, compiled in sheets.applied:
        if compiled and (copy or len(sheet.text or "") >= LARGE_INLINE):
            used[copy.name if copy else name_of(sheet.text or "")] = compiled
    wanted = [each.sheet.url for each in sheets.applied if each.sheet.text is None]
    return pack_bundle(Bundle(linked, used)), wanted, set(known)


def _with_stand_ins(packed: bytes, last: bytes, urls: Sequence[str]) -> bytes:
    new, old = unpack_bundle(packed), unpack_bundle(last)
    kept = {url: old.linked[url] for url in urls if url in old.linked}
    compiled = {copy.name: old.compiled[copy.name] for copy in kept.values()}
    return pack_bundle(Bundle(new.linked | kept, new.compiled | compiled, list(kept)))
