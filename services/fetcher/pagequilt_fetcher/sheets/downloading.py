"""The stylesheets of pages that are read once, by a crawl or a command."""

import asyncio
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from pagequilt.blobs.compression import pack
from pagequilt.blobs.packed_pages import PackedPage
from pagequilt.engine.css.bundle import Copy
from pagequilt.errors import FetchError
from pagequilt.ids import digest
from pagequilt_fetcher.assets.files import FILE_SECONDS, MAX_FILE_BYTES, content_of
from pagequilt_fetcher.pacing import NotYetError
from pagequilt_fetcher.polite import Fetched, PoliteClient
from pagequilt_fetcher.sheets.bundling import Bundler
from pagequilt_fetcher.sheets.mentions import mentions_in

MAX_DOWNLOADS = 300  # past either of these, further sheets count as not to be had
MAX_PACKED_BYTES = 8 << 20
_BUNDLES = 32  # a site has a few kinds of page


class DownloadedSheets:
    """Asks for each address once, if robots.txt allows it."""

    def __init__(self, client: PoliteClient, bundler: Bundler) -> None:
        self._client = client
        self._bundler = bundler
        self._copies: dict[str, Copy | None] = {}
        self.answers: dict[str, Fetched] = {}  # without their bodies
        self._texts: dict[str, bytes] = {}
        self._bundles: OrderedDict[str, bytes | None] = OrderedDict()
        self._lock = asyncio.Lock()

    async def bundle_for(self, body: bytes, content_type: str, url: str) -> bytes | None:
        if not (mentions := mentions_in(body, url)):
            return None
        if mentions not in self._bundles:
            async with self._lock:
                if mentions not in self._bundles:
                    page = PackedPage(pack(body), content_type, url)
                    self._bundles[mentions] = (await self._bundler.bundle(page, self)).packed
        self._bundles.move_to_end(mentions)
        if len(self._bundles) > _BUNDLES:
            self._bundles.popitem(last=False)
        return self._bundles[mentions]

    async def copies_of(self, urls: Sequence[str]) -> dict[str, Copy | None]:
        for url in urls:
            size = sum(map(len, self._texts.values()))
            if (
                url not in self._copies
                and len(self._copies) < MAX_DOWNLOADS
                and size < MAX_PACKED_BYTES
            ):
                self._copies[url] = await self._download(url)
        return {url: self._copies.get(url) for url in urls}

    async def packed_text(self, name: str) -> bytes | None:
        return self._texts.get(name)

    async def _download(self, url: str) -> Copy | None:
        with suppress(FetchError, NotYetError, TimeoutError):
            async with asyncio.timeout(FILE_SECONDS):
                await self._client.admit(url)
                answer = await self._client.get_asset(url, max_bytes=MAX_FILE_BYTES, part="sheet")
            self.answers[url] = replace(answer, body=b"")
            if found := content_of(answer, is_sheet=True):
                name = digest(found[0])
                self._texts[name] = pack(found[0])
                return Copy(answer.url, name)
        return None
