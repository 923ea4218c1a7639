"""The bodies of rows that are alike, compressed together as lines of JSON.

A packed row's body is a number, which names a pack and a line. A pack goes with its last row.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import zstandard

PACKS = "row packs"
MOST_LINES = 32  # part of the stored layout, since a body's number is divided by it
FULL_BYTES = 256 << 10  # reading one row unpacks all of its pack, at about 1 MB a millisecond

SCHEMA = f"""
CREATE TABLE IF NOT EXISTS "{PACKS}" (id INTEGER PRIMARY KEY, is_full, lines, in_use, body)
"""
_ITS_PACK = f'"{PACKS}" p WHERE p.id = t.body / {MOST_LINES}'
# The body of a row of the table `t`, wherever it is kept.
BODY = f"""CASE typeof(t.body) WHEN 'integer'
    THEN (SELECT line_of(p.body, t.body % {MOST_LINES}) FROM {_ITS_PACK}) ELSE t.body END"""


class Packing(NamedTuple):
    """How one row is kept."""

    id: str
    is_full: bool | None  # its pack; None if it is in none
    is_whole: bool | None  # no row has left that pack


def line_of(pack: bytes, number: int) -> bytes:
    return _lines_in(pack)[number]


@lru_cache(maxsize=2)  # rows are mostly read in order
def _lines_in(pack: bytes) -> list[bytes]:
    return zstandard.decompress(pack).split(b"\n")


def select_packing(table: str) -> str:
    """Takes a JSON list of ids, and gives a `Packing` for each."""
    return (
        f"SELECT t.id, is_full, in_use = lines FROM json_each(?) "
        f'CROSS JOIN {table} t ON t.id = value LEFT JOIN "{PACKS}" p '
        f"ON typeof(t.body) = 'integer' AND p.id = t.body / {MOST_LINES}"
    )


def runs_to_pack(rows: Sequence[Packing]) -> Iterator[list[str]]:
    """Loose rows join a pack beside them that has room. One that has lost a row is made anew."""
    for _, neighbours in groupby(rows, lambda row: bool(row.is_full and row.is_whole)):
        run = list(neighbours)
        if not all(row.is_whole for row in run):
            yield [row.id for row in run]


def add_pack(db: sqlite3.Connection, collection: str, bodies: Sequence[bytes]) -> range:
    """Returns the numbers that stand for the bodies."""
    for name, when in (("deleted", "DELETE"), ("rewritten", "UPDATE OF body")):
        db.execute(
            f"""CREATE TRIGGER IF NOT EXISTS "{collection} {name}" AFTER {when} ON "{collection}"
            WHEN typeof(old.body) = 'integer' BEGIN
                UPDATE "{PACKS}" SET in_use = in_use - 1 WHERE id = old.body / {MOST_LINES};
                DELETE FROM "{PACKS}" WHERE id = old.body / {MOST_LINES} AND in_use = 0;
            END"""
        )
    whole, count = b"\n".join(bodies), len(bodies)
    is_full = count == MOST_LINES or len(whole) >= FULL_BYTES
    added = db.execute(
        f'INSERT INTO "{PACKS}" VALUES (NULL, ?, ?, ?, ?)',
        (is_full, count, count, zstandard.compress(whole, 6)),
    )
    first = (added.lastrowid or 0) * MOST_LINES
    return range(first, first + count)
