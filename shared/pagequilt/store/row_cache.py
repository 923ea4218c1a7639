"""What was lately read from an SQLite file, kept for as long as it is still true.

A check reads the same few records some forty times, and parsing one costs more than finding it.
"""

from collections import Counter, OrderedDict
from collections.abc import Hashable
from typing import Any

MAX_BYTES = 2 << 20  # of stored JSON; as objects it takes several times that
_ENTRY_BYTES = 300


class RowCache:
    """Rows are known by table and id. A query's answer lasts until its table is written."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._bytes = 0
        self._editions: Counter[str] = Counter()
        # Rows and tables that the open transaction has written. They are not cached until it ends,
        # since a reader may see the commit before we do.
        self._unsettled_rows: dict[Hashable, tuple[Any, int] | None] = {}
        self._unsettled_tables: set[str] = set()

    def row_key(self, table: str, id: str) -> Hashable | None:
        return None if (table, id) in self._unsettled_rows else (table, id)

    def query_key(self, table: str, *query: Hashable) -> Hashable | None:
        return None if table in self._unsettled_tables else (table, self._editions[table], query)

    def get(self, key: Hashable | None) -> tuple[Any, int] | None:
        if kept := self._kept.get(key):
            self._kept.move_to_end(key)
        return kept

    def keep(self, key: Hashable | None, value: object, size: int) -> None:
        if key is None or size > MAX_BYTES // 8:
            return
        self._drop(key)
        self._kept[key] = value, size + _ENTRY_BYTES
        self._bytes += size + _ENTRY_BYTES
        while self._bytes > MAX_BYTES:
            self._bytes -= self._kept.popitem(last=False)[1][1]

    def note_write(self, table: str, id: str, written: tuple[Any, int] | None = None) -> None:
        """Note a write. `written` (value and size) is cached at the commit if the old row was."""
        self._unsettled_tables.add(table)
        self._unsettled_rows[table, id] = written if self._drop((table, id)) else None

    def settle(self, *, committed: bool) -> None:
        for key, written in self._unsettled_rows.items():
            if committed and written:
                self.keep(key, *written)
        self._editions.update(self._unsettled_tables)
        self._unsettled_rows.clear()
        self._unsettled_tables.clear()

    def clear(self) -> None:
        self._kept.clear()
        self._bytes = 0

    def _drop(self, key: Hashable) -> bool:
        old = self._kept.pop(key, None)
        self._bytes -= old[1] if old else 0
        return old is not None
