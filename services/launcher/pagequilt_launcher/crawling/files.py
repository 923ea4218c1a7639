"""The files that a command-line crawl writes at its end."""

import os
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, cast

from pagequilt.crawls.archive import Archive
from pagequilt.crawls.exports import EXPORTS, Format
from pagequilt.crawls.report import report_as_html, report_as_json
from pagequilt.crawls.table.showing import TableQuery, table_file
from pagequilt.errors import InputError, PagequiltError
from pagequilt.records.crawls import Plan


def check_writable(path: Path) -> None:
    """Refuse a file that cannot be written now, rather than after an hour of crawling."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        cause = "permission denied" if path.parent.is_dir() else "its folder does not exist"
        raise InputError(f"Cannot write {path}: {cause}.")


async def write_file(path: Path, chunks: AsyncIterator[bytes]) -> None:
    try:
        with path.open("wb") as file:
            async for chunk in chunks:
                file.write(chunk)
    except OSError as error:
        raise PagequiltError(f"Cannot write {path}: {error.strerror}.") from None


async def report_chunks(report: dict[str, Any], path: Path) -> AsyncIterator[bytes]:
    yield await (report_as_json if path.suffix == ".json" else report_as_html)(report)


def export_chunks(kind: str, path: Path, archive: Archive, plan: Plan) -> AsyncIterator[bytes]:
    if kind in ("table", "changes"):
        query = TableQuery(plan.columns, "all" if kind == "table" else "changes")
        return table_file(
            archive, query, "jsonl" if path.suffix in (".jsonl", ".ndjson") else "csv"
        )
    return EXPORTS[cast(Format, kind)].chunks(archive)
