"""Records with a compare-and-swap, and blobs. Everything else is built on these."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from math import inf
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeVar

from pydantic import BaseModel, ConfigDict

Key = str | int | float | bool


class Record(BaseModel):
    """A stored document. Times in records are seconds since the epoch."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    collection: ClassVar[str]
    # Each index lists top-level fields: those tested for equality, then the ordered one.
    # Any further fields are for `sift` to test. The id is the implicit last field of every index.
    indexes: ClassVar[tuple[tuple[str, ...], ...]] = ()
    is_bulky: ClassVar[bool] = False  # kilobytes that are written once, so worth compressing

    id: str
    revision: int = 0  # 0 until stored; the store raises it with each write

    def but(self, **changes: Any) -> Self:
        """As `model_copy`, in half its time. A check makes some twenty copies."""
        copy = object.__new__(type(self))
        copy.__setstate__(
            {
                "__dict__": self.__dict__ | changes,
                "__pydantic_fields_set__": self.__pydantic_fields_set__.union(changes),
                "__pydantic_extra__": self.__pydantic_extra__,
                "__pydantic_private__": self.__pydantic_private__,
            }
        )
        return copy


R = TypeVar("R", bound=Record)


class Condition(NamedTuple):
    """A test of one field, for `sift`. A field that is None passes only `not in`."""

    field: str
    test: Literal[">", "<", "in", "not in", "contains"]
    value: Key | Sequence[Key]


class ConflictError(Exception):
    """The record was written or deleted by someone else since it was read."""


@dataclass(frozen=True)
class BlobInfo:
    key: str
    size: int
    stored_at: float


BLOBS = "blobs"  # no kind of record may take this name


@dataclass(frozen=True)
class Exported:
    collection: str  # or BLOBS
    id: str
    content: bytes | None  # a record's JSON or a blob; None if it has since been deleted


must_sync: ContextVar[bool] = ContextVar("must_sync", default=True)


@contextmanager
def unsynced() -> Iterator[None]:
    """Let the writes in here return before they are on the disk, which is far cheaper.

    They survive a kill. A power cut may undo them, and then undoes all later writes too. So this
    is for writes that would simply be made again, and those that an ordinary write follows.
    """
    token = must_sync.set(False)
    try:
        yield
    finally:
        must_sync.reset(token)


class Store(ABC):
    """A write that returns is durable. One that cannot be made raises UnavailableError."""

    @abstractmethod
    async def get(self, kind: type[R], id: str) -> R | None: ...

    @abstractmethod
    async def get_many(self, kind: type[R], ids: Sequence[str]) -> dict[str, R]:
        """Those of the records that exist, by id."""

    @abstractmethod
    async def revisions(self, kind: type[R], ids: Sequence[str]) -> dict[str, int]:
        """The revision of each record that exists, without reading the records."""

    async def put(self, record: R, *, blobs: Mapping[str, bytes] | None = None) -> R:
        """Store the record if the stored revision is still `record.revision` (0: none is stored).

        Returns it with its new revision, or raises ConflictError.
        """
        for written in await self.put_many([record], blobs=blobs):
            return written
        raise ConflictError(f"{record.collection}/{record.id}")

    @abstractmethod
    async def put_many(
        self,
        records: Sequence[R],
        *,
        overwrite: bool = False,
        blobs: Mapping[str, bytes] | None = None,
    ) -> list[R]:
        """Write records of one kind in a batch that is not atomic, and return those written.

        Each is a compare-and-swap as in `put`, and conflicts are skipped. With `overwrite`,
        each replaces whatever is stored. A reader never sees a new record before those ahead of it.
        The `blobs` that the records name are stored first, conflict or not.
        """

    @abstractmethod
    async def find(
        self,
        kind: type[R],
        where: Mapping[str, Key] | None = None,
        *,
        order: str = "id",
        above: Key | None = None,
        below: Key | None = None,
        descending: bool = False,
        limit: int = 100,
    ) -> list[R]:
        """Records equal to `where`, sorted by `order` and then id, strictly between the bounds.

        Records whose `order` field is None are left out. A query that no declared index serves
        raises ValueError.
        """

    @abstractmethod
    async def sift(
        self,
        kind: type[R],
        where: Mapping[str, Key],
        order: str,
        conditions: Sequence[Condition],
        *,
        limit: int,
    ) -> list[tuple[Key, str]]:
        """The `order` value and the id of records that meet all conditions, the highest first.

        It reads no record, but walks an index that leads with `where` and `order` and also holds
        the fields that are tested. Without one, it raises ValueError.
        """

    @abstractmethod
    async def count(self, kind: type[R], where: Mapping[str, Key] | None = None) -> int:
        """How many records equal `where`, whose fields must lead a declared index."""

    @abstractmethod
    async def delete(self, kind: type[R], *ids: str, expect: int | None = None) -> None:
        """Delete the records that exist. With `expect`, ConflictError unless at that revision."""

    @abstractmethod
    async def put_blobs(self, blobs: Mapping[str, bytes]) -> None:
        """Store or replace blobs. A key starts with its owner's prefix, such as `clip/`."""

    @abstractmethod
    async def get_blobs(self, keys: Sequence[str]) -> dict[str, bytes]:
        """Those of the blobs that exist, by key."""

    async def get_blob(self, key: str) -> bytes | None:
        return (await self.get_blobs([key])).get(key)

    @abstractmethod
    async def list_blobs(self, prefix: str, *, above: str = "", limit: int = 100) -> list[BlobInfo]:
        """Blobs whose key starts with `prefix` and sorts after `above`, by key."""

    @abstractmethod
    async def delete_blobs(self, *keys: str, stored_before: float = inf) -> None:
        """`stored_before` spares a blob that someone has stored again since it was listed."""

    @abstractmethod
    def export(self) -> AsyncGenerator[Exported, None]:
        """Everything, while others write. Applied in order, it is the store at one instant."""

    @abstractmethod
    async def is_ready(self) -> bool: ...

    async def scrub(self) -> None:  # noqa: B027
        """Wipe what was replaced or deleted from the store's files, if it has any of its own."""

    async def compact(self, kind: type[R], ids: Sequence[str]) -> None:  # noqa: B027
        """A hint that each of these records is much like the next. No reader can tell its effect.

        A store may compress them together. What is then deleted or replaced may stay in its files
        until the rest are compacted again, or deleted too.
        """

    async def stamp(self) -> int | None:
        """A number that differs after any write by anyone. None if the store cannot tell."""
        return None

    async def update(
        self, kind: type[R], id: str, change: Callable[[R], R | None], *, known: R | None = None
    ) -> R | None:
        """Apply `change` until the write wins. None if there is no record or `change` declines.

        `known` is a recent copy, which spares a read if nobody has written since.
        """
        if known and (changed := change(known)):
            with suppress(ConflictError):
                return await self.put(changed)
        while (record := await self.get(kind, id)) and (changed := change(record)):
            try:
                return await self.put(changed)
            except ConflictError:
                continue
        return None

    async def batches(
        self,
        kind: type[R],
        where: Mapping[str, Key] | None = None,
        *,
        order: str = "id",
        above: Key | None = None,
        below: Key | None = None,
        descending: bool = False,
        size: int = 500,
    ) -> AsyncIterator[list[R]]:
        """All that `find` would give without a limit, `size` records at a time.

        Each batch starts past the last one's `order` value, so records that tie there are skipped.
        """
        while records := await self.find(
            kind, where, order=order, above=above, below=below, descending=descending, limit=size
        ):
            yield records
            if len(records) < size:
                return
            last = getattr(records[-1], order)
            above, below = (above, last) if descending else (last, below)

    async def scan(
        self,
        kind: type[R],
        where: Mapping[str, Key] | None = None,
        *,
        order: str = "id",
        below: Key | None = None,
        descending: bool = False,
        batch: int = 500,
    ) -> AsyncIterator[R]:
        """The records of `batches`, one by one."""
        async for records in self.batches(
            kind, where, order=order, below=below, descending=descending, size=batch
        ):
            for record in records:
                yield record

    async def delete_where(
        self,
        kind: type[R],
        where: Mapping[str, Key],
        order: str = "id",
        *,
        above: Key | None = None,
        below: Key | None = None,
    ) -> None:
        """Delete every record that `find` would give. `order` completes the index to use."""
        while records := await self.find(
            kind, where, order=order, above=above, below=below, limit=500
        ):
            await self.delete(kind, *(record.id for record in records))

    async def delete_blobs_under(self, prefix: str) -> None:
        while blobs := await self.list_blobs(prefix, limit=500):
            await self.delete_blobs(*(blob.key for blob in blobs))
