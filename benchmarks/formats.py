"""Checks of JSON, a feed, CSV and PDF, beside changedetection.io. It needs Poppler for PDF."""

import asyncio
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from benchmarks.changedetection import PACKAGE
from benchmarks.checks import EDITIONS, changed_check
from benchmarks.documents import as_csv, catalogue, feed, landings, report
from benchmarks.editions import EditedPage, news_of
from benchmarks.peers import peer_python, version_of
from benchmarks.rows import Row, require
from pagequilt.engine.formats import selector_for
from tests.support.printing import printed

SOURCES = 5


@dataclass(frozen=True)
class _Document(EditedPage):
    editions: Sequence[bytes] = ()

    def edition(self, number: int) -> bytes:
        return self.editions[number]


def _editions(write: Callable[[str], str]) -> list[bytes]:
    return [write(news_of(number)).encode() for number in range(EDITIONS)]


def compare_formats() -> list[Row]:
    require(shutil.which("pdftohtml"), f"{PACKAGE} needs pdftohtml, from poppler-utils")
    reports = [report(10, news_of(number)) for number in range(EDITIONS)]
    cases = [
        (
            "a changed value in 200 KB of JSON",
            "application/json",
            _editions(lambda news: catalogue(800, news)),
            (selector_for("/products/400/note"), "json:$.products[?(@.id==1400)].note", "JSONPath"),
        ),
        (
            "a changed 10-page PDF",
            "application/pdf",
            asyncio.run(printed(*reports)),
            ("main", "", "whole"),
        ),
        (
            "a changed entry in a 100 KB feed",
            "application/rss+xml",
            _editions(lambda news: feed(50, news)),
            (selector_for("/items"), "", "whole"),
        ),
        (
            "a changed cell in 200 KB of CSV",
            "text/csv",
            _editions(lambda news: as_csv(landings(4400, news))),
            (selector_for("/2200/note"), "", "whole"),
        ),
    ]
    rows = []
    with peer_python(PACKAGE) as python:
        peer = f"{PACKAGE} {version_of(python, PACKAGE)}"
        for work, content_type, editions, (ours, theirs, how) in cases:
            pages: list[EditedPage] = [
                _Document(f"file{number}", "", [ours], {}, content_type, [theirs], editions)
                for number in range(SOURCES)
            ]
            rows.append(Row(work, f"{peer}, {how}", *asyncio.run(changed_check(python, pages))))
    return rows
