"""Lists come a part at a time: pass an answer's `next` as `after` until it is null."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Generic, TypeVar

from fastapi import Query
from pydantic import BaseModel

from pagequilt.store import Key, Store
from pagequilt.store.port import R

T = TypeVar("T")

DEFAULT_LIMIT = 100
After = Annotated[str | None, Query(max_length=100, description="The last answer's `next`.")]
Offset = Annotated[int, Query(ge=0, le=10**15, description="The last answer's `next`.")]
Limit = Annotated[int, Query(ge=1, le=1000, description="The most items to return.")]


class Listing(BaseModel, Generic[T]):
    items: list[T]
    next: str | None = None


async def find_part(
    store: Store,
    kind: type[R],
    where: Mapping[str, Key] | None,
    after: str | None,
    limit: int,
    *,
    descending: bool = False,
) -> tuple[list[R], str | None]:
    """Records by id, and the `next` that continues them."""
    above, below = (None, after or None) if descending else (after or None, None)
    records = await store.find(
        kind, where, above=above, below=below, descending=descending, limit=limit + 1
    )
    return cut_part(records, limit, lambda record: record.id)


def cut_part(found: Sequence[T], limit: int, key: Callable[[T], Key]) -> tuple[list[T], str | None]:
    """The items to answer with, and their `next`. Fetch `limit + 1`, to learn if there are more."""
    return list(found[:limit]), str(key(found[limit - 1])) if len(found) > limit else None


def slice_part(items: Sequence[T], after: int, limit: int) -> tuple[list[T], str | None]:
    """The same for a list that is all in memory, where `after` counts the items already sent."""
    end = after + limit
    return list(items[after:end]), str(end) if end < len(items) else None
