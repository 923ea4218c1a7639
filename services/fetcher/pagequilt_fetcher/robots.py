"""robots.txt, as RFC 9309 reads it, fetched once a day for all replicas."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from protego import Protego

from pagequilt import __version__
from pagequilt.durations import DAY
from pagequilt.errors import FetchError
from pagequilt.fairness import stepping_aside
from pagequilt.records.sites import RobotsFile
from pagequilt.service.runtime import Clock
from pagequilt.store import Store
from pagequilt.web.outbound import Reply

AGENT = f"pagequilt/{__version__}"  # so a group that names the version matches too
MAX_ROBOTS_BYTES = 512 * 1024  # the RFC asks for at least 500 KiB
FRESH_SECONDS = DAY
RECHECK_REFUSAL_SECONDS = 300.0  # so that an owner who lifts a ban need not wait a day
_KEPT_ORIGINS = 5000


class Rules:
    def __init__(self, text: str) -> None:
        self._parsed = Protego.parse(text)
        self.crawl_delay = float(self._parsed.crawl_delay(AGENT) or 0)
        self.sitemaps: list[str] = list(self._parsed.sitemaps)

    def allows(self, url: str) -> bool:
        return bool(self._parsed.can_fetch(url, AGENT))


@dataclass(frozen=True)
class _Known:
    rules: Rules
    fetched_at: float


class Robots:
    def __init__(
        self, store: Store, clock: Clock, download: Callable[[str], Awaitable[Reply]]
    ) -> None:
        self._store = store
        self._clock = clock
        self._download = download
        self._known: dict[str, _Known] = {}
        self._loading: dict[str, asyncio.Task[_Known]] = {}

    async def rules_for(self, origin: str, max_age: float = FRESH_SECONDS) -> Rules:
        """Raises FetchError while the site cannot say what it allows."""
        known = self._known.get(origin)
        if known is None or known.fetched_at < self._clock() - max_age:
            if origin not in self._loading:
                self._loading[origin] = asyncio.create_task(self._load(origin, max_age))
                self._loading[origin].add_done_callback(lambda _: self._loading.pop(origin))
            loading = self._loading[origin]
            async with stepping_aside():
                known = await asyncio.shield(loading)
        return known.rules

    async def _load(self, origin: str, max_age: float) -> _Known:
        file = await self._store.get(RobotsFile, origin)
        now = self._clock()
        if file is None or file.fetched_at < now - max_age:
            try:
                file = RobotsFile(id=origin, text=await self._fetch(origin), fetched_at=now)
                await self._store.put_many([file], overwrite=True)
            except FetchError:
                if file is None:
                    raise
                # The RFC lets an old copy stand in; ask again soon.
                file = file.but(fetched_at=now - FRESH_SECONDS + RECHECK_REFUSAL_SECONDS)
        self._known.pop(origin, None)
        self._known[origin] = known = _Known(Rules(file.text), file.fetched_at)
        if len(self._known) > _KEPT_ORIGINS:
            del self._known[next(iter(self._known))]
        return known

    async def _fetch(self, origin: str) -> str:
        try:
            reply = await self._download(f"{origin}/robots.txt")
        except FetchError as error:
            if error.code == "redirect_loop":
                return ""
            raise
        if reply.status >= 500 or reply.status == 429:
            raise FetchError(
                "robots_unavailable",
                f"The site answers HTTP {reply.status} for robots.txt, "
                "so its pages wait until it says what may be fetched.",
            )
        return reply.body.decode("utf-8-sig", "replace") if reply.status < 300 else ""
