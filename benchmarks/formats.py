"""Checks of JSON, a feed, CSV and PDF, beside changedetection.io and beside our own of HTML."""

import asyncio
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from benchmarks.changedetection import PACKAGE
from benchmarks.checks import EDITIONS, changed_check, own_changed_checks
from benchmarks.documents import as_csv, as_html, catalogue, feed, landings, report
from benchmarks.editions import EditedPage, news_of
from benchmarks.peers import peer_python, version_of
from benchmarks.rows import Row, require
from pagequilt.engine.formats import selector_for
from tests.support.printing import printed

SOURCES = 5
_JSON_WORK, _IN_JSON = "a changed value in 200 KB of JSON", selector_for("/products/400/note")
_CSV_WORK, _IN_CSV = "a changed cell in 200 KB of CSV", selector_for("/2200/note")


@dataclass(frozen=True)
class _Document(EditedPage):
    editions: Sequence[bytes] = ()

    def edition(self, number: int, outside: int = 0) -> bytes:
        return self.editions[number]


def _editions(write: Callable[[str], str]) -> list[bytes]:
    return [write(news_of(number)).encode() for number in range(EDITIONS)]


def _json(news: str) -> str:
    return catalogue(800, news)


def _csv(news: str) -> str:
    return as_csv(landings(4400, news))


def _pages(
    content_type: str, editions: list[bytes], ours: str, theirs: str = ""
) -> list[EditedPage]:
    return [
        _Document(f"file{number}", "", [ours], {}, content_type, [theirs], editions)
        for number in range(SOURCES)
    ]


def compare_formats() -> list[Row]:
    require(shutil.which("pdftohtml"), f"{PACKAGE} needs pdftohtml, from poppler-utils")
    reports = [report(10, news_of(number)) for number in range(EDITIONS)]
    cases = [
        (
            _JSON_WORK,
            "application/json",
            _editions(_json),
            (_IN_JSON, "json:$.products[?(@.id==1400)].note", "JSONPath"),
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
            _CSV_WORK,
            "text/csv",
            _editions(_csv),
            (_IN_CSV, "", "whole"),
        ),
    ]
    rows = []
    with peer_python(PACKAGE) as python:
        peer = f"{PACKAGE} {version_of(python, PACKAGE)}"
        for work, content_type, editions, (ours, theirs, how) in cases:
            pages = _pages(content_type, editions, ours, theirs)
            rows.append(Row(work, f"{peer}, {how}", *asyncio.run(changed_check(python, pages))))
    return rows + compare_with_html()


def compare_with_html() -> list[Row]:
    """Each is 200 KB, and one value in its middle is followed."""
    table = _editions(lambda news: as_html(landings(3100, news)))
    json, csv, html = asyncio.run(
        own_changed_checks(
            _pages("application/json", _editions(_json), _IN_JSON),
            _pages("text/csv", _editions(_csv), _IN_CSV),
            _pages("text/html", table, "tbody tr:nth-child(1551) td:nth-child(5)"),
        )
    )
    peer = "pagequilt, a cell in 200 KB of HTML"
    return [Row(_JSON_WORK, peer, json, html), Row(_CSV_WORK, peer, csv, html)]
