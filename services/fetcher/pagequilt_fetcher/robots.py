"""robots.txt, as RFC 9309 reads it, fetched once a day for all replicas."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from protego import Protego

from pagequilt.durations import DAY
from pagequilt.errors import FetchError
from pagequilt.fairness import stepping_aside
from pagequilt.proxies import chosen_proxy
from pagequilt.records.sites import RobotsFile
from pagequilt.service.runtime import Clock
from pagequilt.store import Store
from pagequilt.web.outbound import Reply

AGENT = "pagequilt"
MAX_ROBOTS_BYTES = 512 * 1024  # the RFC asks for at least 500 KiB
FRESH_SECONDS = DAY
RECHECK_REFUSAL_SECONDS = 300.0  # so that an owner who lifts a ban need not wait a day
_KEPT_ORIGINS = 5000
_AGENT_LINE = re.compile(r"(?im)^[ \t]*user[- ]?agent(?:[ \t]*:|[ \t])([^\n#]*)")
_NAMES_US = re.compile(rf"(?i)(?:^|[\s,;(]){AGENT}(?![a-z_-])")  # also with a version


def _by_whole_name(line: re.Match[str]) -> str:
    """The parser would take `page` for our name, and miss `pagequilt/1.0`."""
    is_anyone = line[1].split()[:1] == ["*"]
    return f"User-agent: {AGENT if _NAMES_US.search(line[1]) else '*' if is_anyone else 'other'} "


class Rules:
    def __init__(self, text: str) -> None:
        lines = "\n".join(text.splitlines())
        self._parsed = Protego.parse(_AGENT_LINE.sub(_by_whole_name, lines))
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
        # Through a proxy the site may answer otherwise, or not at all.
        key = f"{origin} {proxy.id}" if (proxy := chosen_proxy.get()) else origin
        known = self._known.get(key)
        if known is None or known.fetched_at < self._clock() - max_age:
            if key not in self._loading:
                self._loading[key] = asyncio.create_task(self._load(key, origin, max_age))
                self._loading[key].add_done_callback(lambda _: self._loading.pop(key))
            loading = self._loading[key]
            async with stepping_aside():
                known = await asyncio.shield(loading)
        return known.rules

    async def _load(self, key: str, origin: str, max_age: float) -> _Known:
        file = await self._store.get(RobotsFile, key)
        now = self._clock()
        if file is None or file.fetched_at < now - max_age:
            try:
                file = RobotsFile(id=key, text=await self._fetch(origin), fetched_at=now)
                await self._store.put_many([file], overwrite=True)
            except FetchError:
                if file is None:
                    raise
                # The RFC lets an old copy stand in; ask again soon.
                file = file.but(fetched_at=now - FRESH_SECONDS + RECHECK_REFUSAL_SECONDS)
        self._known.pop(key, None)
        self._known[key] = known = _Known(Rules(file.text), file.fetched_at)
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
