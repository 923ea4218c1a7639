"""A kind of record as an SQLite table: the JSON body, and a column for each indexed field."""

import sqlite3
from collections.abc import Sequence
from typing import Generic

import zstandard

from pagequilt.store import sqlite_packs as packs
from pagequilt.store.indexes import Index, indexed_fields, indexes_of
from pagequilt.store.port import R

Row = tuple[str, bytes, *tuple[object, ...]]  # the id, the body and the indexed fields


class Table(Generic[R]):
    def __init__(self, kind: type[R]) -> None:
        self.kind = kind
        self.name = f'"{kind.collection}"'
        self._fields = indexed_fields(kind)
        self.select = f"SELECT revision, {packs.BODY} FROM {self.name} t"
        self.select_one = f"{self.select} WHERE id = ?"
        listed = f"FROM json_each(?) CROSS JOIN {self.name} t ON t.id = value"
        self.select_many = f"SELECT revision, {packs.BODY} {listed}"
        self.select_revisions = f"SELECT t.id, revision {listed}"
        columns = ["body", *map(column, self._fields)]
        changes = "revision = revision + 1, " + ", ".join(
            f"{name} = ?{number}" for number, name in enumerate(columns, 2)
        )
        insert = (
            f"INSERT INTO {self.name} (revision, id, {', '.join(columns)}) "
            f"VALUES (1, ?{', ?' * len(columns)}) ON CONFLICT (id) DO"
        )
        self._insert = f"{insert} NOTHING"
        self._overwrite = f"{insert} UPDATE SET {changes}"
        self._swap = f"UPDATE {self.name} SET {changes} WHERE id = ?1 AND revision = ?"

    def create(self, db: sqlite3.Connection) -> None:
        """Make what is missing of the table, so that a new index needs no migration."""
        db.execute(packs.SCHEMA)
        db.execute(
            f"CREATE TABLE IF NOT EXISTS {self.name} (id TEXT PRIMARY KEY, revision INTEGER, body)"
        )
        present = {f'"{row[1]}"' for row in db.execute(f"PRAGMA table_info({self.name})")}
        for field in self._fields:
            if column(field) not in present:
                db.execute(f"ALTER TABLE {self.name} ADD COLUMN {column(field)}")
                db.create_function("json_in", 1, lambda body: json_in(body).decode())
                db.execute(
                    f"UPDATE {self.name} AS t "
                    f"SET {column(field)} = json_extract(json_in({packs.BODY}), '$.{field}')"
                )
        for index in indexes_of(self.kind):
            db.execute(
                f"CREATE INDEX IF NOT EXISTS {self._index_name(index)} "
                f"ON {self.name} ({', '.join(map(column, index))})"
            )

    def using(self, index: Index) -> str:
        return "" if index == ("id",) else f"INDEXED BY {self._index_name(index)}"

    def row_of(self, record: R) -> Row:
        body = record.__pydantic_serializer__.to_json(record, exclude={"revision"})
        if self.kind.is_bulky:
            body = zstandard.compress(body, 3)
        return (record.id, body, *[getattr(record, field) for field in self._fields])

    def record_of(self, revision: int, body: bytes) -> R:
        return self.kind.model_validate_json(b'{"revision":%d,%b' % (revision, json_in(body)[1:]))

    def swap(self, db: sqlite3.Connection, row: Row, expected: int) -> int | None:
        """The new revision, or None if the stored one is not the one expected."""
        if expected:
            written = db.execute(self._swap, (*row, expected))
        else:
            written = db.execute(self._insert, row)
        return expected + 1 if written.rowcount else None

    def overwrite(self, db: sqlite3.Connection, row: Row) -> int:
        db.execute(self._overwrite, row)
        stored = db.execute(f"SELECT revision FROM {self.name} WHERE id = ?", row[:1])
        return int(stored.fetchall()[0][0])

    def pack(self, db: sqlite3.Connection, ids: Sequence[str]) -> int:
        """Put the first of these rows in one pack. Returns how many of the ids that took."""
        bodies: dict[str, bytes] = {}
        taken = 0
        for id in ids[: packs.MOST_LINES]:
            taken += 1
            for _, body in db.execute(self.select_one, (id,)).fetchall():
                bodies[id] = json_in(body)
            if sum(map(len, bodies.values())) >= packs.FULL_BYTES:
                break
        if not bodies:
            return taken
        numbers = packs.add_pack(db, self.kind.collection, [*bodies.values()])
        kept = ", ".join(["id", "revision", *map(column, self._fields)])
        repoint = f"UPDATE {self.name} SET body = ? WHERE id = ? AND typeof(body) = 'integer'"
        # A row that shrank in its place would leave its page nearly empty.
        move = (
            f"REPLACE INTO {self.name} (body, {kept}) "
            f"SELECT ?, {kept} FROM {self.name} WHERE id = ?"
        )
        for row in zip(numbers, bodies, strict=True):
            if not db.execute(repoint, row).rowcount:
                db.execute(move, row)
        return taken

    def _index_name(self, index: Index) -> str:
        return f'"{self.kind.collection} by {" ".join(index)}"'


def json_in(body: bytes) -> bytes:
    return zstandard.decompress(body) if body.startswith(zstandard.FRAME_HEADER) else body


def json_size(body: bytes) -> int:
    is_packed = body.startswith(zstandard.FRAME_HEADER)
    return zstandard.frame_content_size(body) if is_packed else len(body)


def column(field: str) -> str:
    # The dot keeps a field named `body` apart from the table's own column.
    return "id" if field == "id" else f'".{field}"'
