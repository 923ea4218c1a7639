"""What several calls ask of one collection, as one request to MongoDB."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import bson
from bson.raw_bson import RawBSONDocument
from pymongo import InsertOne, ReplaceOne
from pymongo.errors import BulkWriteError

from pagequilt.errors import UnavailableError
from pagequilt.store.mongo_export import STAMP

Collection = Any  # the driver's
Document = dict[str, Any]

MOST_FOUND = 400  # for all the queries of a batch; past it, each is made alone
_DUPLICATE_KEY = 11000


class Write(NamedTuple):
    """Encoded beforehand, so that a document that cannot be fails no other call."""

    id: str
    revision: int  # the one that it replaces
    stamp: int
    document: RawBSONDocument

    @classmethod
    def of(cls, document: Document) -> "Write":
        encoded = RawBSONDocument(bson.encode(document))
        return cls(document["_id"], document["revision"] - 1, document[STAMP], encoded)


async def fetch(
    collection: Collection, fields: list[str] | None, calls: list[Sequence[str]]
) -> list[list[Document]]:
    """For each call, those of its documents that exist."""
    ids = list({id for call in calls for id in call})
    cursor = collection.find({"_id": {"$in": ids}}, fields, batch_size=len(ids) + 1)
    found = {document["_id"]: document for document in await cursor.to_list()}
    return [[found[id] for id in call if id in found] for call in calls]


async def find_by(
    collection: Collection, index: list[tuple[str, int]], calls: list[tuple[Any, Any]]
) -> list[list[Document] | None]:
    """A call is a value of the index's first field, and a lower bound for its second or None.

    Each gets all its documents in the index's order, or None if it had better ask alone.
    """
    (field, _), (order, _) = index[:2]
    values, bounds = zip(*calls, strict=True)
    if len(calls) == 1:
        return [None]
    is_past = {"$ne": None} if None in bounds else {"$gt": min(bounds)}
    query = {field: {"$in": list(set(values))}, order: is_past}
    cursor = collection.find(
        query, sort=index, hint=index, limit=MOST_FOUND, batch_size=MOST_FOUND + 1
    )
    if len(documents := await cursor.to_list()) == MOST_FOUND:
        return [None] * len(calls)
    by_value = defaultdict(list)
    for document in documents:
        by_value[document[field]].append(document)
    return [
        [each for each in by_value[value] if above is None or each[order] > above]
        for value, above in calls
    ]


async def insert(collection: Collection, calls: list[list[Write]]) -> list[list[bool]]:
    """Insert in order, and say for each document whether its id was free."""
    writes = [write for call in calls for write in call]
    inserted = [False] * len(writes)
    left = list(range(len(writes)))
    while left:
        done = len(left)
        try:
            await collection.bulk_write([InsertOne(writes[at].document) for at in left])
        except BulkWriteError as error:
            faults = error.details["writeErrors"]
            if error.details["writeConcernErrors"] or faults[0]["code"] != _DUPLICATE_KEY:
                raise
            done = faults[0]["index"]
        for at in left[:done]:
            inserted[at] = True
        if left := left[done + 1 :]:
            # An ordered write stops at a taken id, so the other taken ones are set aside at once.
            ids = [writes[at].id for at in left]
            taken = {one["_id"] async for one in collection.find({"_id": {"$in": ids}}, ["_id"])}
            left = [at for at in left if writes[at].id not in taken]
    outcomes = iter(inserted)
    return [[next(outcomes) for _ in call] for call in calls]


async def swap(collection: Collection, writes: list[Write]) -> Sequence[bool | Exception]:
    """Say for each document whether it has replaced the revision that it expected."""
    won: dict[int, bool | Exception] = {}
    # Of those that expect the same, the first is as good as any. Rivals go in separate requests.
    left = list({(each.id, each.revision): each for each in reversed(writes)}.values())
    while left:
        distinct = list({each.id: each for each in left}.values())
        outcomes = await _swap_distinct(collection, distinct)
        won |= zip((each.stamp for each in distinct), outcomes, strict=True)
        left = [each for each in left if each.stamp not in won]
    return [won.get(each.stamp, False) for each in writes]


async def _swap_distinct(collection: Collection, writes: list[Write]) -> Sequence[bool | Exception]:
    result = await collection.bulk_write(
        [ReplaceOne({"_id": each.id, "revision": each.revision}, each.document) for each in writes]
    )
    if result.matched_count in (0, len(writes)):
        return [bool(result.matched_count)] * len(writes)
    cursor = collection.find({"_id": {"$in": [each.id for each in writes]}}, ["revision", STAMP])
    stored = {each["_id"]: (each["revision"], each[STAMP]) for each in await cursor.to_list()}
    return winners(writes, result.matched_count, stored)


def winners(
    writes: list[Write], matched: int, stored: dict[str, tuple[int, int]]
) -> list[bool | Exception]:
    """MongoDB says only how many matched. `stored` has the revisions and stamps just afterwards."""

    def has_won(write: Write) -> bool | None:
        revision, stamp = stored.get(write.id, (0, None))
        if stamp == write.stamp:
            return True
        # If another's write is the very next revision, ours was not. Otherwise it left no trace.
        return False if revision == write.revision + 1 else None

    known = [*map(has_won, writes)]
    untraced, doubtful = matched - known.count(True), known.count(None)
    doubt = UnavailableError("MongoDB did not say whether a write was made.")
    guess = False if not untraced else True if untraced == doubtful else doubt
    return [guess if each is None else each for each in known]


async def replace_all(collection: Collection, calls: list[list[ReplaceOne[Any]]]) -> list[None]:
    await collection.bulk_write([each for call in calls for each in call])
    return [None] * len(calls)
