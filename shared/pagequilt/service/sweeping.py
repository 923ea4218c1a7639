"""Finding the work that a crash left unfinished."""

from collections.abc import AsyncIterator
from typing import Generic

from pagequilt.store.port import R, Store


class UnfinishedRecords(Generic[R]):
    """Finds the records whose flag `mark` says that some work on them is unfinished."""

    def __init__(self, store: Store, kind: type[R], mark: str) -> None:
        self._store = store
        self._kind = kind
        self._mark = mark
        self._seen: set[str] | None = None

    async def find(self) -> AsyncIterator[R]:
        """At start-up, all that are marked.

        Later, only those that were marked at the last call too, since a fresh mark means work in
        progress.
        """
        earlier, self._seen = self._seen, set()
        async for record in self._store.scan(self._kind, {self._mark: True}):
            self._seen.add(record.id)
            if earlier is None or record.id in earlier:
                yield record
