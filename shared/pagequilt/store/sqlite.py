"""The embedded store: records and blobs in one SQLite file."""

import asyncio
import json
import sqlite3
import time
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from itertools import starmap
from math import inf
from pathlib import Path
from types import NoneType
from typing import Any, cast

from pagequilt.store import sqlite_packs as packs
from pagequilt.store.indexes import after_prefix, comparable, index_for, index_holding
from pagequilt.store.port import (
    BLOBS,
    BlobInfo,
    Condition,
    ConflictError,
    Exported,
    Key,
    R,
    Store,
    unsynced,
)
from pagequilt.store.row_cache import RowCache
from pagequilt.store.sqlite_file import SqliteFile, open_file, rebuild
from pagequilt.store.sqlite_table import Table, column, json_in, json_size

_SCHEMA = """
CREATE TABLE IF NOT EXISTS blobs (key TEXT PRIMARY KEY, stored_at REAL, content BLOB)
"""
# A longer list of records bypasses the cache, or it would evict those that checks are using.
_MAX_CACHED_AT_ONCE = 32
_TESTS = {
    ">": "{0} > ?",
    "<": "{0} < ?",
    "in": "{0} IN (SELECT value FROM json_each(?))",
    "not in": "({0} IS NULL OR {0} NOT IN (SELECT value FROM json_each(?)))",
    "contains": "instr({0}, ?)",
}


class SqliteStore(Store):
    def __init__(self, file: SqliteFile) -> None:
        self._file = file
        self._tables: dict[type, Table[Any]] = {}

    async def get(self, kind: type[R], id: str) -> R | None:
        return self._one(await self._table(kind), self._file.cache(), id)

    async def get_many(self, kind: type[R], ids: Sequence[str]) -> dict[str, R]:
        table, cache = await self._table(kind), self._file.cache()
        if len(ids) <= _MAX_CACHED_AT_ONCE:
            return {id: record for id in ids if (record := self._one(table, cache, id))}
        rows = self._file.read(table.select_many, (json.dumps(list(ids)),))
        return {record.id: record for record in starmap(table.record_of, rows)}

    async def revisions(self, kind: type[R], ids: Sequence[str]) -> dict[str, int]:
        table = await self._table(kind)
        cache = self._file.cache()
        key = cache.query_key(table.name, *ids)
        if kept := cache.get(key):
            return dict(kept[0])
        rows = self._file.read(table.select_revisions, (json.dumps(list(ids)),))
        cache.keep(key, rows, sum(map(len, ids)))
        return dict(rows)

    async def put_many(
        self,
        records: Sequence[R],
        *,
        overwrite: bool = False,
        blobs: Mapping[str, bytes] | None = None,
    ) -> list[R]:
        if not records:
            await self.put_blobs(blobs or {})
            return []
        table = await self._table(type(records[0]))
        rows = [table.row_of(record) for record in records]

        def write(db: sqlite3.Connection) -> list[R]:
            _write_blobs(db, blobs or {})
            written, cache = [], self._file.cache()
            for record, row in zip(records, rows, strict=True):
                expected = record.revision
                revision = table.overwrite(db, row) if overwrite else table.swap(db, row, expected)
                if revision:
                    written.append(record.but(revision=revision))
                    cache.note_write(table.name, record.id, (written[-1], json_size(row[1])))
            return written

        return await self._file.write(write)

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
        # A read never waits, so a long scan would otherwise keep the event loop to itself.
        await asyncio.sleep(0)
        table, cache = await self._table(kind), self._file.cache()
        # A bounded query is a step of a scan, or asks what is due now. It never repeats, so it is
        # not cached.
        is_bounded = above is not None or below is not None
        query = (kind, order, descending, limit, *where.items())
        if not is_bounded and (kept := cache.get(cache.query_key(table.name, *query))):
            return list(kept[0])
        index = index_for(kind, where, order)
        tests = {f"{column(field)} IS ?": value for field, value in where.items()}
        if above is not None:
            tests[f"{column(order)} > ?"] = above
        if below is not None:
            tests[f"{column(order)} < ?"] = below
        direction = " DESC" if descending else ""
        sorting = ", ".join(column(field) + direction for field in index[len(where) :])
        rows = self._file.read(
            f"{table.select} {table.using(index)} "
            f"WHERE {' AND '.join([*tests, f'{column(order)} IS NOT NULL'])} "
            f"ORDER BY {sorting} LIMIT ?",
            [*map(comparable, tests.values()), max(limit, 0)],
        )
        records = [table.record_of(*row) for row in rows]
        if not is_bounded:
            size = sum(json_size(body) for _, body in rows)
            cache.keep(cache.query_key(table.name, *query), tuple(records), size)
        return records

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
        table = await self._table(kind)
        tests = [f"{column(field)} IS ?" for field in where]
        tests += [_TESTS[each.test].format(column(each.field)) for each in conditions]
        values = [*where.values(), *(each.value for each in conditions), max(limit, 0)]
        statement = (
            f"SELECT {column(order)}, id FROM {table.name} {table.using(index)} "
            # The plus keeps SQLite from walking the index by this test when it could seek in it.
            f"WHERE {' AND '.join([*tests, f'+{column(order)} IS NOT NULL'])} "
            f"ORDER BY {column(order)} DESC LIMIT ?"
        )

        def read() -> list[tuple[Key, str]]:
            bound = [each if isinstance(each, Key) else json.dumps(list(each)) for each in values]
            with self._file.frozen() as db:
                return db.execute(statement, bound).fetchall()

        return await asyncio.to_thread(read)  # it may walk all of a long index

    async def count(self, kind: type[R], where: Mapping[str, Key] | None = None) -> int:
        where = where or {}
        index = index_for(kind, where, None)
        table = await self._table(kind)
        tests = " AND ".join(f"{column(field)} IS ?" for field in where)
        rows = self._file.read(
            f"SELECT count(*) FROM {table.name} {table.using(index)} {tests and f'WHERE {tests}'}",
            [*map(comparable, where.values())],
        )
        return int(rows[0][0])

    async def delete(self, kind: type[R], *ids: str, expect: int | None = None) -> None:
        if not ids:
            return
        table = await self._table(kind)
        statement = f"DELETE FROM {table.name} WHERE id = ? AND revision = ifnull(?, revision)"
        rows = [(id, expect) for id in ids]

        def write(db: sqlite3.Connection) -> int:
            for id in ids:
                self._file.cache().note_write(table.name, id)
            return db.executemany(statement, rows).rowcount

        deleted = await self._file.write(write)
        if expect is not None and deleted < len(ids):
            raise ConflictError(f"{kind.collection}/{','.join(ids)}")

    async def put_blobs(self, blobs: Mapping[str, bytes]) -> None:
        if blobs:
            await self._file.write(lambda db: _write_blobs(db, blobs))

    async def get_blobs(self, keys: Sequence[str]) -> dict[str, bytes]:
        statement = "SELECT key, content FROM blobs WHERE key = ?"
        return dict(row for key in keys for row in self._file.read(statement, (key,)))

    async def list_blobs(self, prefix: str, *, above: str = "", limit: int = 100) -> list[BlobInfo]:
        await asyncio.sleep(0)
        rows = self._file.read(
            f"SELECT key, length(content), stored_at FROM blobs "
            f"WHERE key {'>' if above >= prefix else '>='} ? AND key < ? ORDER BY key LIMIT ?",
            (max(prefix, above), after_prefix(prefix), max(limit, 0)),
        )
        return [BlobInfo(*row) for row in rows]

    async def delete_blobs(self, *keys: str, stored_before: float = inf) -> None:
        if rows := [(key, stored_before) for key in keys]:
            statement = "DELETE FROM blobs WHERE key = ? AND stored_at < ?"
            await self._file.write(lambda db: db.executemany(statement, rows).rowcount)

    async def export(self) -> AsyncGenerator[Exported, None]:
        with self._file.frozen() as db:
            tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            names = [name for (name,) in tables]
            body = packs.BODY if packs.PACKS in names else "body"  # an older file has none
            for name in (name for name in names if name != packs.PACKS):
                columns = "key, content" if name == BLOBS else f"id, {body}"
                for id, content in db.execute(f'SELECT {columns} FROM "{name}" t'):
                    yield Exported(name, id, content if name == BLOBS else json_in(content))

    async def is_ready(self) -> bool:
        return await self._file.is_writable()

    async def scrub(self) -> None:
        await asyncio.to_thread(rebuild, self._file.path)

    async def compact(self, kind: type[R], ids: Sequence[str]) -> None:
        table = await self._table(kind)
        rows = self._file.read(packs.select_packing(table.name), (json.dumps(list(ids)),))
        with unsynced():
            for run in packs.runs_to_pack([*starmap(packs.Packing, rows)]):
                while run:
                    del run[: await self._file.write(partial(table.pack, ids=run))]

    async def stamp(self) -> int | None:
        return int(self._file.read_apart("PRAGMA data_version")[0][0])

    def _one(self, table: Table[R], cache: RowCache, id: str) -> R | None:
        key = cache.row_key(table.name, id)
        if (kept := cache.get(key)) and type(kept[0]) in (table.kind, NoneType):
            return cast("R | None", kept[0])
        rows = self._file.read(table.select_one, (id,))
        record = table.record_of(*rows[0]) if rows else None
        cache.keep(key, record, json_size(rows[0][1]) if rows else len(id))
        return record

    async def _table(self, kind: type[R]) -> Table[R]:
        if kind not in self._tables:
            table = Table(kind)
            await self._file.write(table.create)
            self._tables[kind] = table
        return self._tables[kind]


def _write_blobs(db: sqlite3.Connection, blobs: Mapping[str, bytes]) -> int:
    rows = [(key, time.time(), content) for key, content in blobs.items()]
    return (
        db.executemany("INSERT OR REPLACE INTO blobs VALUES (?, ?, ?)", rows).rowcount
        if rows
        else 0
    )


@asynccontextmanager
async def open_sqlite(path: Path) -> AsyncIterator[Store]:
    async with open_file(path, _SCHEMA) as file:
        yield SqliteStore(file)
