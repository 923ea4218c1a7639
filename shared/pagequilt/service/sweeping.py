"""Finding the work that a crash left unfinished."""

from collections.abc import AsyncIterator
from typing import Generic

from pagequilt.store.port import R, Store


class UnfinishedRecords(Generic[R]):
    """Records that still carry a mark of unfinished work, though nobody seems to be at it."""

    def __init__(self, store: Store, kind: type[R], mark: str) -> None:
        self._store = store
        self._kind = kind
        self._mark = mark
        self._seen: set[str] | None = None

    async def find(self) -> AsyncIterator[R]:
        """At start-up all that are marked; later only those that were also marked last time."""
        earlier, self._seen = self._seen, set()
        async for record in self._store.scan(self._kind, {self._mark: True}):
            self._seen.add(record.id)
            if earlier is None or record.id in earlier:
                yield record
