"""Copying a source's stylesheets, fonts and images into the store."""

import asyncio
import logging
from collections.abc import Container, Coroutine, Sequence
from contextlib import nullcontext
from typing import Self
from weakref import WeakValueDictionary

from pagequilt.background import cancel_all
from pagequilt.blobs.compression import pack
from pagequilt.errors import FetchError
from pagequilt.ids import digest
from pagequilt.records.assets import Asset, Mirror, asset_key, mirror_id, mirror_key
from pagequilt.records.sources import Source
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store, unsynced
from pagequilt_fetcher.assets import freshness
from pagequilt_fetcher.assets.files import FILE_SECONDS, MAX_FILE_BYTES, content_of
from pagequilt_fetcher.pacing import NotYetError
from pagequilt_fetcher.polite import Fetched, PoliteClient, Validators
from pagequilt_fetcher.sessions import secrets_for_files
from pagequilt_fetcher.source_proxies import through_proxy_of

log = logging.getLogger(__name__)

MAX_BATCH_BYTES = 50 * 2**20  # for a clip's images, its sheets, or its sheets' files
BATCH_SECONDS = 45.0  # after which no further download starts
CONNECTIONS = 6  # as many as a browser opens to one host

_ACCEPT_SHEET = "text/css,*/*;q=0.1"
_ACCEPT_FILE = "image/avif,image/webp,image/svg+xml,image/*,*/*;q=0.8"
_FINAL_ERRORS = ("address_refused", "blocklisted", "too_large", "bad_url", "redirect_loop")


async def keep_asset(
    store: Store, source: Source, content: bytes, media_type: str, recipe: str | None = None
) -> str:
    """Store a file for a source, and return its name."""
    name = digest(content)
    claim = Asset(
        id=f"{source.id}-{name}",
        source_id=source.id,
        owner_id=source.owner_id,
        name=name,
        media_type=media_type,
        recipe=recipe,
    )
    # The claim comes first, so that retention never takes the bytes for unclaimed.
    await store.put_many([claim], overwrite=True)
    if not await store.list_blobs(asset_key(name), limit=1):
        await store.put_blobs({asset_key(name): pack(content)})
    return name


class Downloads:
    """What is being downloaded in this process. Leaving the context cancels it."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await cancel_all(self._tasks)

    def lock(self, id: str) -> asyncio.Lock:
        return self._locks.setdefault(id, asyncio.Lock())

    def start(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        """Work that may outlast whoever asked for it."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


class Mirrors:
    """The files of one source."""

    def __init__(
        self,
        runtime: Runtime,
        client: PoliteClient,
        downloads: Downloads,
        source: Source,
        page_url: str,
    ) -> None:
        self._runtime = runtime
        self._client = client
        self._downloads = downloads
        self._source = source
        self.page_url = page_url

    async def of(self, urls: Sequence[str], again: Container[str] = ()) -> dict[str, Mirror]:
        """A mirror for every URL, brought up to date. One without an asset could not be had.

        Those in `again` are asked for even if they are fresh.
        """
        mirrors, now = await self._stored(urls), self._runtime.clock()
        stale = [
            url
            for url, mirror in mirrors.items()
            if mirror.fresh_until <= now or _has_new_signature(mirror, url) or url in again
        ]
        await self._update(mirrors, stale, are_sheets=False)
        return mirrors

    async def sheets(
        self, urls: Sequence[str], patience: float, *, eagerly: bool
    ) -> dict[str, Mirror]:
        """The same for stylesheets, as far as they have come after `patience` seconds."""
        mirrors, now = await self._stored(urls), self._runtime.clock()
        stale = [
            url
            for url, mirror in mirrors.items()
            if (mirror.vouched_until if eagerly else mirror.fresh_until) <= now
            or (eagerly and freshness.is_awaited(mirror))
            or _has_new_signature(mirror, url)
        ]
        if stale:
            downloads = self._downloads.start(self._update(mirrors, stale, are_sheets=True))
            if (await asyncio.wait([downloads], timeout=max(patience, 0)))[0]:
                downloads.result()
        return dict(mirrors)

    async def _stored(self, urls: Sequence[str]) -> dict[str, Mirror]:
        ids = {url: mirror_id(self._source.id, mirror_key(url)) for url in urls}
        stored = await self._runtime.store.get_many(Mirror, list(ids.values())) if ids else {}
        return {
            url: stored.get(id) or Mirror(id=id, source_id=self._source.id, url=url)
            for url, id in ids.items()
        }

    async def _update(
        self, mirrors: dict[str, Mirror], stale: list[str], *, are_sheets: bool
    ) -> None:
        now, waiting = self._runtime.clock(), iter(stale)
        size = sum(mirror.size for mirror in mirrors.values())
        deadline = asyncio.get_running_loop().time() + BATCH_SECONDS

        async def download() -> None:
            nonlocal size
            for url in waiting:
                old = mirrors[url] if mirrors[url].asset else mirrors[url].but(url=url)
                is_full = size >= MAX_BATCH_BYTES and not old.asset
                if is_full or asyncio.get_running_loop().time() > deadline:
                    mirrors[url] = await self._save(freshness.failed(old, now, is_final=is_full))
                else:
                    mirrors[url] = await self._refresh(url, old, are_sheets)
                    size += mirrors[url].size - old.size

        await asyncio.gather(*(download() for _ in stale[:CONNECTIONS]))

    async def _refresh(self, url: str, old: Mirror, is_sheet: bool) -> Mirror:
        lock = self._downloads.lock(old.id)
        # Only a source's checks ask for its sheets, and those come one at a time.
        may_be_done = lock.locked() or not is_sheet
        async with lock:
            latest = await self._runtime.store.get(Mirror, old.id) if may_be_done else None
            if latest and latest.revision != old.revision:
                return latest
            try:
                async with (
                    asyncio.timeout(FILE_SECONDS),
                    through_proxy_of(self._runtime, self._source),
                ):
                    answer = await self._request(url, old, is_sheet)
            except (FetchError, NotYetError, TimeoutError) as error:
                # The URL stays out of the log: a private page's may hold a secret.
                log.debug("an asset of source %s failed: %s", self._source.id, error)
                is_final = isinstance(error, FetchError) and error.code in _FINAL_ERRORS
                return await self._save(
                    freshness.failed(old, self._runtime.clock(), is_final=is_final)
                )
            new, now = await self._after(answer, old, is_sheet), self._runtime.clock()
            # A sheet without a max-age is confirmed at each changed check, which needs no record.
            times = {"vouched_until": old.vouched_until, "fresh_until": old.fresh_until}
            is_known = new.vouched_until <= now < old.fresh_until and new.but(**times) == old
            return new if is_known else await self._save(new)

    async def _request(self, url: str, old: Mirror, is_sheet: bool) -> Fetched:
        referer = self.page_url.partition("#")[0]  # sites refuse images to other sites' pages
        headers = {"referer": referer, "accept": _ACCEPT_SHEET if is_sheet else _ACCEPT_FILE}
        if mirror_key(old.url) == mirror_key(url):
            headers |= Validators(url, old.etag, old.last_modified).for_request(url)
        secrets = await secrets_for_files(self._runtime, self._source)
        return await self._client.get_asset(
            url,
            max_bytes=MAX_FILE_BYTES,
            part="sheet" if is_sheet else "file",
            headers=headers,
            secrets=secrets,
        )

    async def _after(self, answer: Fetched, mirror: Mirror, is_sheet: bool) -> Mirror:
        now, headers = self._runtime.clock(), answer.headers
        if answer.status != 304 or not mirror.asset:
            found = content_of(answer, is_sheet)
            if found is None:
                is_final = answer.status < 500 and answer.status not in (408, 429)
                return freshness.failed(mirror, now, is_final=is_final)
            if digest(found[0]) != mirror.asset:
                name = await keep_asset(self._runtime.store, self._source, *found)
                mirror = mirror.but(asset=name, changed_at=freshness.changed_at(headers, now))
            mirror = mirror.but(
                url=answer.url,
                size=len(found[0]),
                etag=headers.get("etag"),
                last_modified=headers.get("last-modified"),
            )
        # A source's files are asked for no more often than its page.
        least = self._source.min_interval or self._runtime.settings.min_interval
        return freshness.confirmed(mirror, headers, now, least)

    async def _save(self, mirror: Mirror) -> Mirror:
        # A failure that a power cut undoes only means that the file is asked for again.
        with unsynced() if mirror.failures else nullcontext():
            await self._runtime.store.put_many([mirror], overwrite=True)
        return mirror


def _has_new_signature(mirror: Mirror, url: str) -> bool:
    """Of a file that could not be had, perhaps because the last one had run out."""
    return not mirror.asset and mirror.url != url
