"""A lease on one record: its holder renews it while working, and it runs out if the holder dies."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import Generic

from pagequilt.background import every
from pagequilt.service.runtime import Runtime
from pagequilt.store.port import R


def lease_end(runtime: Runtime) -> float:
    """When a lease that is taken or renewed now runs out."""
    return runtime.clock() + runtime.settings.lease_seconds


class RenewingLease(ABC, Generic[R]):
    """A subclass says which of the record's fields hold the lease."""

    def __init__(self, runtime: Runtime, kind: type[R], id: str) -> None:
        self._runtime = runtime
        self._kind = kind
        self._id = id
        self._renewed: R | None = None  # spares the next renewal a read

    @abstractmethod
    def _is_ours(self, record: R) -> bool: ...

    @abstractmethod
    def _extended(self, record: R, until: float) -> R: ...

    def kept_alive(self) -> AbstractAsyncContextManager[None]:
        # At a third of its length, the lease outlives one renewal that fails.
        return every(self._runtime.settings.lease_seconds / 3, self._renew, wait_first=True)

    async def update(self, change: Callable[[R], R], known: R | None = None) -> R | None:
        """Change the record. If the lease has passed to another, write nothing and return None."""
        return await self._runtime.store.update(
            self._kind,
            self._id,
            lambda record: change(record) if self._is_ours(record) else None,
            known=known,
        )

    async def _renew(self) -> None:
        self._renewed = await self.update(
            lambda record: self._extended(record, lease_end(self._runtime)), self._renewed
        )
