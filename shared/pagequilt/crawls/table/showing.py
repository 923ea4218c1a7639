"""A crawl's table as people get it: searched, sorted and in parts, or as a file."""

import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from pagequilt.crawls.archive import Archive
from pagequilt.crawls.lines import as_json_lines
from pagequilt.crawls.table.assembling import rows_of
from pagequilt.crawls.table.model import Cell, Change, ChangeKind, Row
from pagequilt.crawls.table.stored import PackedRun, load_run
from pagequilt.spreadsheets import csv_start

Rows = Literal["all", "complete", "changes", ChangeKind]
FileFormat = Literal["csv", "jsonl"]

_CHANGES = ("added", "removed", "changed", "discovered")
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class TableQuery:
    columns: tuple[str, ...]
    rows: Rows = "all"
    search: str = ""
    sort: str | None = None  # a column; by default, the order of visit
    descending: bool = False


@dataclass(frozen=True)
class _Line:
    row: Row
    change: Change | None


async def table_part(archive: Archive, query: TableQuery, after: int, limit: int) -> bytes:
    packed = await load_run(archive.runtime.store, archive.crawl_id)
    return await archive.runtime.workers.run(_part, packed, query, after, limit)


async def table_file(
    archive: Archive, query: TableQuery, format: FileFormat
) -> AsyncIterator[bytes]:
    packed = await load_run(archive.runtime.store, archive.crawl_id)
    yield await archive.runtime.workers.run(_file, packed, query, format)


def _part(packed: PackedRun, query: TableQuery, after: int, limit: int) -> bytes:
    lines, end = _select(packed, query), after + limit
    items = [_as_json(line, query.columns) for line in lines[after:end]]
    more = str(end) if end < len(lines) else None
    return msgspec.json.encode(
        {"columns": query.columns, "total": len(lines), "items": items, "next": more}
    )


def _file(packed: PackedRun, query: TableQuery, format: FileFormat) -> bytes:
    lines = _select(packed, query)
    if format == "jsonl":
        return as_json_lines(_as_json(line, query.columns) for line in lines)
    has_changes = query.rows not in ("all", "complete")
    return csv_start(_as_cells(lines, query.columns, has_changes))


def _select(packed: PackedRun, query: TableQuery) -> list[_Line]:
    run = packed.unpack()
    if query.rows in ("all", "complete"):
        changes = {change.row.key: change for change in run.changes}
        lines = [_Line(row, changes.get(key)) for key, row in rows_of(run.pages).items()]
    else:
        kinds = _CHANGES if query.rows == "changes" else (query.rows,)
        lines = [_Line(change.row, change) for change in run.changes if change.kind in kinds]
    if query.rows == "complete":
        lines = [line for line in lines if len(line.row.cells) == len(query.columns)]
    if words := query.search.casefold().split():
        lines = [line for line in lines if _mentions(line.row, words)]
    if column := query.sort:
        filled = [line for line in lines if column in line.row.cells]
        filled.sort(key=lambda line: _rank(line.row.cells[column]), reverse=query.descending)
        lines = [*filled, *(line for line in lines if column not in line.row.cells)]
    return lines


def _mentions(row: Row, words: Sequence[str]) -> bool:
    text = " ".join([row.link or row.url, *(cell.text for cell in row.cells.values())]).casefold()
    return all(word in text for word in words)


def _rank(cell: Cell) -> tuple[bool, float, str]:
    """Numbers by their size, and then text as a reader would order it: 9 comes before 10."""
    if isinstance(cell.value, float | int):
        return False, cell.value, ""
    return True, 0, _DIGITS.sub(lambda digits: digits[0].zfill(20), cell.text.casefold())


def _as_json(line: _Line, columns: Sequence[str]) -> dict[str, Any]:
    def written(cell: Cell | None) -> dict[str, Any]:
        return {part: getattr(cell, part, None) for part in Cell.__struct_fields__}

    row, change = line.row, line.change
    return {
        "url": row.url,
        "link": row.link,
        "fields": {name: written(row.cells.get(name)) for name in columns},
        "change": change.kind if change else None,
        "before": {name: written(cell) for name, cell in change.before.items()} if change else {},
    }


def _as_cells(lines: Sequence[_Line], names: Sequence[str], has_changes: bool) -> list[list[Any]]:
    def value_of(cell: Cell | None) -> object:
        return cell and (cell.text if cell.value is None else cell.value)

    columns: list[list[Any]] = [["url", *(line.row.url for line in lines)]]
    if any(line.row.link for line in lines):
        columns.append(["link", *(line.row.link for line in lines)])
    if has_changes:
        columns.append(["change", *(line.change and line.change.kind for line in lines)])
    for name in names:
        cells = [line.row.cells.get(name) for line in lines]
        columns.append([name, *map(value_of, cells)])
        if any(cell and cell.currency for cell in cells):
            columns.append([f"{name}.currency", *(cell and cell.currency for cell in cells)])
        if has_changes:
            earlier = (line.change.before.get(name) if line.change else None for line in lines)
            columns.append([f"{name}.before", *map(value_of, earlier)])
    return [list(row) for row in zip(*columns, strict=True)]
