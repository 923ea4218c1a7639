"""Every file that can be made of a crawl."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Literal

from pagequilt.crawls import lines, offline, warc
from pagequilt.crawls.archive import Archive

Format = Literal["jsonl", "csv", "warc", "offline", "joined"]


@dataclass(frozen=True)
class Export:
    chunks: Callable[[Archive], AsyncIterator[bytes]]
    media_type: str
    ending: str


EXPORTS: dict[Format, Export] = {
    "jsonl": Export(lines.json_lines, "application/jsonl", ".jsonl"),
    "csv": Export(lines.csv_rows, "text/csv; charset=utf-8", ".csv"),
    "warc": Export(warc.warc_records, "application/gzip", ".warc.gz"),
    "offline": Export(offline.zipped_pages, "application/zip", ".zip"),
    "joined": Export(offline.joined_document, "text/html; charset=utf-8", ".html"),
}
