"""The store on MongoDB: a collection for each kind of record, and two for blobs.

This is the one module that imports Motor, and it keeps to calls that PyMongo's own asynchronous
client also has.
"""

import asyncio
import re
import secrets
import time
from collections.abc import (
    AsyncGenerator,
    AsyncIterator,
    Awaitable,
    Callable,
    Iterator,
    Mapping,
    Sequence,
)
from contextlib import aclosing, asynccontextmanager, contextmanager
from functools import partial
from math import inf
from typing import Any, TypeVar

from bson.errors import InvalidDocument
from motor.motor_asyncio import AsyncIOMotorClient, AsyncIOMotorCollection, AsyncIOMotorDatabase
from pymongo import IndexModel, ReplaceOne, UpdateOne
from pymongo.errors import ConfigurationError, OperationFailure, PyMongoError

from pagequilt.errors import InputError, PagequiltError, UnavailableError
from pagequilt.ids import digest
from pagequilt.store import mongo_batches
from pagequilt.store.batching import Batches
from pagequilt.store.indexes import (
    Index,
    after_prefix,
    comparable,
    index_for,
    index_holding,
    indexes_of,
)
from pagequilt.store.mongo_batches import Document, Write
from pagequilt.store.mongo_export import BLOB_LISTING, BLOB_PARTS, STAMP, WriteGate, export_all
from pagequilt.store.port import BLOBS, BlobInfo, Condition, ConflictError, Exported, Key, R, Store

T = TypeVar("T")
A = TypeVar("A")
Collection = AsyncIOMotorCollection[Document]

_PART_BYTES = 8 << 20  # a document holds 16 MiB at most
_READY_SECONDS = 3.0
_MOST_SHARED_BYTES = 256 << 10
_USUAL_BYTES = 16 << 10  # of a document that is yet to be read
_NOT_AUTHORISED = (13, 18)
_TOO_LARGE = (10334, 17419)
_TESTS = {">": "$gt", "<": "$lt", "in": "$in", "not in": "$nin"}


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except (InvalidDocument, OverflowError) as error:
        raise InputError(f"MongoDB cannot hold this record: {str(error)[:200]}.") from error
    except PyMongoError as error:
        details = error.details or {} if isinstance(error, OperationFailure) else {}
        cause = details.get("errmsg") or str(error).partition(" (configured timeouts")[0][:300]
        if details.get("code") in _TOO_LARGE:
            raise InputError("MongoDB cannot hold this record: it is over 16 MiB.") from error
        if details.get("code") in _NOT_AUTHORISED:
            raise PagequiltError(f"MongoDB refused PAGEQUILT_MONGO_URL's user: {cause}") from None
        raise UnavailableError(f"MongoDB is not available: {cause}.") from error


class MongoStore(Store):
    def __init__(self, database: AsyncIOMotorDatabase[Document]) -> None:
        self._database = database
        self._gate = WriteGate(database)
        self._batches = Batches()
        self._prepared: dict[object, Collection] = {}

    async def get(self, kind: type[R], id: str) -> R | None:
        return (await self.get_many(kind, [id])).get(id)

    async def get_many(self, kind: type[R], ids: Sequence[str]) -> dict[str, R]:
        found = await self._fetch(kind.collection, ids)
        return {document["_id"]: _record_of(kind, document) for document in found}

    async def revisions(self, kind: type[R], ids: Sequence[str]) -> dict[str, int]:
        found = await self._fetch(kind.collection, ids, "revision")
        return {one["_id"]: one["revision"] for one in found}

    async def put_many(
        self,
        records: Sequence[R],
        *,
        overwrite: bool = False,
        blobs: Mapping[str, bytes] | None = None,
    ) -> list[R]:
        if blobs:
            await self.put_blobs(blobs)
        if not records:
            return []
        with self._trying():
            collection = await self._collection(type(records[0]))
            await self._gate.passed()
            if overwrite:
                return await self._overwrite(collection, records)
            writes = [Write.of(_document_of(record)) for record in records]
            inserted = iter(await self._insert(collection, [w for w in writes if not w.revision]))
            swaps = [self._swap(collection, each) for each in writes if each.revision]
            swapped = iter(await asyncio.gather(*swaps))
        return [
            record.but(revision=record.revision + 1)
            for record in records
            if next(swapped if record.revision else inserted)
        ]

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
        where = where or {}
        index = index_for(kind, where, order)
        if limit <= 0:
            return []
        ends = {"$gt": above, "$lt": below}
        bounds = {name: comparable(end) for name, end in ends.items() if end is not None}
        with self._trying():
            collection = await self._collection(kind)
            # These ask for all that belongs to one record, or all that is new of it: seldom much.
            if len(where) == 1 and below is None and (limit >= 100 or above is not None):
                send = partial(mongo_batches.find_by, collection, _keys(index))
                call = comparable(*where.values()), bounds.get("$gt")
                found = await self._batches.call(("find", kind, index), send, call)
                if found is not None:
                    ordered = found[::-1] if descending else found
                    return [_record_of(kind, document) for document in ordered[:limit]]
            cursor = collection.find(
                {**_equal(where), _stored(order): bounds or {"$ne": None}},
                sort=_keys(index[len(where) :], -1 if descending else 1),
                hint=_keys(index),
                limit=limit,
                batch_size=limit + 1,
            )
            return [_record_of(kind, document) for document in await cursor.to_list()]

    async def sift(
        self,
        kind: type[R],
        where: Mapping[str, Key],
        order: str,
        conditions: Sequence[Condition],
        *,
        limit: int,
    ) -> list[tuple[Key, str]]:
        index = index_holding(kind, where, order, [each.field for each in conditions])
        if limit <= 0:
            return []
        tests = [_equal(where), {order: {"$ne": None}}, *map(_test_of, conditions)]
        with self._trying():
            cursor = (await self._collection(kind)).find(
                {"$and": tests},
                [order],
                sort=[(order, -1)],
                hint=_keys(index),
                limit=limit,
                batch_size=limit + 1,
            )
            return [(found[order], found["_id"]) for found in await cursor.to_list()]

    async def count(self, kind: type[R], where: Mapping[str, Key] | None = None) -> int:
        index = index_for(kind, where or {}, None)
        with self._trying():
            collection = await self._collection(kind)
            return await collection.count_documents(_equal(where or {}), hint=_keys(index))

    async def delete(self, kind: type[R], *ids: str, expect: int | None = None) -> None:
        if not ids:
            return
        revision = {} if expect is None else {"revision": expect}
        with self._trying():
            await self._gate.passed()
            result = await self._database[kind.collection].delete_many(
                {"_id": {"$in": ids}, **revision}
            )
        if expect is not None and result.deleted_count < len(ids):
            raise ConflictError(f"{kind.collection}/{','.join(ids)}")

    async def put_blobs(self, blobs: Mapping[str, bytes]) -> None:
        heads, parts = [], []
        for key, content in blobs.items():
            starts = range(_PART_BYTES, len(content), _PART_BYTES)
            # Named by content, so that a reader never joins parts of two versions.
            rest = {f"{key}\0{digest(content)}-{start}": start for start in starts}
            for id, start in rest.items():
                part = {"content": content[start : start + _PART_BYTES]}
                parts.append(ReplaceOne({"_id": id}, part, upsert=True))
            head = {"size": len(content), "stored_at": time.time(), STAMP: _new_stamp()}
            body = {"parts": list(rest), "content": content[:_PART_BYTES]}
            heads.append(ReplaceOne({"_id": key}, {**head, **body}, upsert=True))
        with self._trying():
            await self._gate.passed()
            if parts:
                await self._database[BLOB_PARTS].bulk_write(parts)
            if heads:
                send = partial(mongo_batches.replace_all, await self._blobs())
                await self._send("replace", BLOBS, send, heads, sum(map(len, blobs.values())))

    async def get_blobs(self, keys: Sequence[str]) -> dict[str, bytes]:
        with self._trying():
            found = await self._fetch(BLOBS, keys)
            contents = {blob["_id"]: await self._content_of(blob) for blob in found}
        return {key: content for key, content in contents.items() if content is not None}

    async def list_blobs(self, prefix: str, *, above: str = "", limit: int = 100) -> list[BlobInfo]:
        if limit <= 0:
            return []
        with self._trying():
            cursor = (await self._blobs()).find(
                {"_id": {"$gte": prefix, "$gt": above, "$lt": after_prefix(prefix)}},
                ["size", "stored_at"],
                sort=[("_id", 1)],
                hint=BLOB_LISTING,
                limit=limit,
            )
            return [BlobInfo(one["_id"], one["size"], one["stored_at"]) async for one in cursor]

    async def delete_blobs(self, *keys: str, stored_before: float = inf) -> None:
        if not keys:
            return
        blobs, named = self._database[BLOBS], {"_id": {"$in": keys}}
        with self._trying():
            await self._gate.passed()
            doomed = {**named, "stored_at": {"$lt": stored_before}}
            large = await blobs.find({**doomed, "size": {"$gt": _PART_BYTES}}, ["_id"]).to_list()
            await blobs.delete_many(doomed)
            for key in (blob["_id"] for blob in large):
                if not await blobs.count_documents({"_id": key}):
                    parts = {"_id": {"$gt": f"{key}\0", "$lt": f"{key}\1"}}
                    await self._database[BLOB_PARTS].delete_many(parts)

    async def export(self) -> AsyncGenerator[Exported, None]:
        with self._trying():
            async with aclosing(export_all(self._database, self._content_of)) as entries:
                async for entry in entries:
                    yield entry

    async def is_ready(self) -> bool:
        try:
            await asyncio.wait_for(self._database.command("ping"), _READY_SECONDS)
        except (PyMongoError, TimeoutError):
            return False
        return True

    @contextmanager
    def _trying(self) -> Iterator[None]:
        try:
            with _translated():
                yield
        except UnavailableError:
            self._prepared.clear()  # the cause may be that somebody has dropped an index
            raise

    async def _send(
        self,
        action: str,
        collection: str,
        send: Callable[[list[T]], Awaitable[Sequence[A | Exception]]],
        argument: T,
        size: int,
    ) -> A:
        """A call of a large `size` goes alone, so that it neither holds up nor fails another."""
        key = (action, collection) if size <= _MOST_SHARED_BYTES else object()
        return await self._batches.call(key, send, argument)

    async def _fetch(self, collection: str, ids: Sequence[str], *only: str) -> list[Document]:
        if not ids:
            return []
        send = partial(mongo_batches.fetch, self._database[collection], list(only) or None)
        with self._trying():
            size = len(ids) * _USUAL_BYTES
            return await self._send(f"fetch {only}", collection, send, ids, size)

    async def _insert(self, collection: Collection, writes: list[Write]) -> list[bool]:
        if not writes:
            return []
        send = partial(mongo_batches.insert, collection)
        size = sum(len(each.document.raw) for each in writes)
        return await self._send("insert", collection.name, send, writes, size)

    async def _swap(self, collection: Collection, write: Write) -> bool:
        send = partial(mongo_batches.swap, collection)
        return await self._send("swap", collection.name, send, write, len(write.document.raw))

    async def _overwrite(self, collection: Collection, records: Sequence[R]) -> list[R]:
        stamp = _new_stamp()
        await collection.bulk_write(
            [
                UpdateOne(
                    {"_id": record.id},
                    {"$set": _fields_of(record, stamp), "$inc": {"revision": 1}},
                    upsert=True,
                )
                for record in records
            ]
        )
        ids = [record.id for record in records]
        # If someone has written since, return an outdated revision, so that our next swap
        # conflicts.
        revisions = {
            stored["_id"]: stored["revision"] - (stored[STAMP] != stamp)
            for stored in await self._fetch(collection.name, ids, "revision", STAMP)
        }
        return [record.but(revision=revisions.get(record.id, 1)) for record in records]

    async def _content_of(self, blob: Document) -> bytes | None:
        pieces = [blob["content"]]
        for id in blob["parts"]:
            if (part := await self._database[BLOB_PARTS].find_one({"_id": id})) is None:
                return None  # it is being deleted
            pieces.append(part["content"])
        return b"".join(pieces)

    async def _collection(self, kind: type[R]) -> Collection:
        return await self._indexed(kind, kind.collection, [*map(_keys, indexes_of(kind))])

    async def _blobs(self) -> Collection:
        return await self._indexed(BLOBS, BLOBS, [BLOB_LISTING])

    async def _indexed(self, user: object, name: str, indexes: list[Any]) -> Collection:
        if user not in self._prepared:
            if indexes:
                await self._database[name].create_indexes([*map(IndexModel, indexes)])
            self._prepared[user] = self._database[name]
        return self._prepared[user]


def _new_stamp() -> int:
    return secrets.randbits(63)


def _fields_of(record: R, stamp: int) -> Document:
    return {STAMP: stamp, **record.model_dump(mode="json", exclude={"id", "revision"})}


def _document_of(record: R) -> Document:
    return {"_id": record.id, "revision": record.revision + 1, **_fields_of(record, _new_stamp())}


def _record_of(kind: type[R], document: Document) -> R:
    fields = {name: value for name, value in document.items() if name not in ("_id", STAMP)}
    return kind.model_validate({"id": document["_id"], **fields})


def _stored(field: str) -> str:
    return "_id" if field == "id" else field


def _keys(index: Index, direction: int = 1) -> list[tuple[str, int]]:
    return [(_stored(field), direction) for field in index]


def _test_of(condition: Condition) -> Document:
    field, test, value = condition
    if test == "contains":
        return {_stored(field): {"$regex": re.escape(str(value))}}
    return {_stored(field): {_TESTS[test]: value}}


def _equal(where: Mapping[str, Key]) -> Document:
    return {_stored(field): {"$eq": comparable(value)} for field, value in where.items()}


@asynccontextmanager
async def open_mongo(url: str) -> AsyncIterator[Store]:
    """Raises UnavailableError if the server does not answer."""
    try:
        client: AsyncIOMotorClient[Document] = AsyncIOMotorClient(
            url,
            appname="pagequilt",
            # What the port promises: an acknowledged write lasts, and the next read sees it.
            w="majority",
            journal=True,
            readPreference="primary",
            serverSelectionTimeoutMS=5_000,
            connectTimeoutMS=5_000,
            socketTimeoutMS=30_000,
        )
        database = client.get_default_database("pagequilt")
    except (ConfigurationError, ValueError, OSError) as error:
        # The parser's own words can quote a password that lacks its escapes.
        raise InputError(
            f"PAGEQUILT_MONGO_URL cannot be used ({type(error).__name__}). Its form is "
            "mongodb://user:password@host:27017/database, with any : / ? # @ % in the password "
            "percent-encoded."
        ) from None
    try:
        with _translated():
            await database.command("ping")
        yield MongoStore(database)
    finally:
        await asyncio.to_thread(client.close)
