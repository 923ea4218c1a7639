"""The URLs that a crawl knows, and the order in which it takes them."""

from collections.abc import Collection, Sequence

from pagequilt.records.crawls import FrontierEntry, Plan, Strategy, Visit
from pagequilt.store import Store

REMEMBERED_KEYS = 20_000  # about 2 MB; enough for the links that every page of a site repeats
MAX_SITEMAPS = 500
_CHUNK = 500
_LINKS_A_PAGE = 1e5
_RANKS_A_LEVEL = 1e12
BEFORE_PAGES = -1e18  # the rank of images and sitemaps


def strategy_of(plan: Plan) -> Strategy:
    return plan.strategy or ("best-first" if plan.keywords else "breadth-first")


def rank_of(strategy: Strategy, depth: int, parent: int, place: int, promise: float) -> float:
    """For the link at `place` on the page with the number `parent`."""
    if strategy == "depth-first":
        return place - parent * _LINKS_A_PAGE
    level = -round(promise * 1000) if strategy == "best-first" else depth
    return level * _RANKS_A_LEVEL + parent * _LINKS_A_PAGE + place


class Frontier:
    """Every write here can be repeated, by this replica or another, without harm."""

    def __init__(self, store: Store, crawl_id: str) -> None:
        self._store = store
        self._crawl_id = crawl_id
        self.remembered: set[str] = set()  # keys that a committed step has stored

    def entry(
        self, key: str, found_in: int, rank: float | None = None, visit: Visit | None = None
    ) -> FrontierEntry:
        return FrontierEntry(
            id=self._id(key), crawl_id=self._crawl_id, found_in=found_in, rank=rank, visit=visit
        )

    def remember(self, keys: Collection[str]) -> None:
        if len(self.remembered) + len(keys) > REMEMBERED_KEYS:
            self.remembered.clear()
        if len(keys) <= REMEMBERED_KEYS:
            self.remembered.update(keys)

    async def look_up(self, keys: Sequence[str]) -> dict[str, FrontierEntry]:
        ids = {self._id(key): key for key in keys}
        found = await self._store.get_many(FrontierEntry, list(ids))
        return {ids[id]: entry for id, entry in found.items()}

    async def add(self, entries: Sequence[FrontierEntry]) -> None:
        """Store new entries. One that already exists is not overwritten."""
        for start in range(0, len(entries), _CHUNK):
            await self._store.put_many(entries[start : start + _CHUNK])

    async def close(self, keys: Collection[str]) -> None:
        """Take these out of the queue for good."""
        await self._store.put_many([self.entry(key, 0) for key in keys], overwrite=True)

    async def first(self, count: int, *, pending: Collection[str]) -> list[Visit]:
        """The next visits. An entry stays queued until its visit is recorded, hence `pending`."""
        entries = await self._store.find(
            FrontierEntry, {"crawl_id": self._crawl_id}, order="rank", limit=count + len(pending)
        )
        visits = (entry.visit for entry in entries if entry.visit)
        return [visit for visit in visits if visit.key not in pending][:count]

    def _id(self, key: str) -> str:
        return f"{self._crawl_id}-{key}"
