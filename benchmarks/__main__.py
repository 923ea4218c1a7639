"""pagequilt beside its peers, on loopback: python -m benchmarks CORPUS [NAME...]

Set BENCH_PEERS to a folder to keep the peers' environments from one run to the next.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks.accuracy.corpus import CORPORA
from benchmarks.checks import (
    compare_checks,
    compare_five_blocks,
    compare_services,
    compare_styled_checks,
)
from benchmarks.crawling import MANUALS, compare_fields, compare_rendered, compare_static
from benchmarks.editions import edited_pages, shop_pages
from benchmarks.extracting import compare_extracting
from benchmarks.following import compare_following
from benchmarks.formats import compare_formats
from benchmarks.installing import compare_sizes
from benchmarks.personal_page import compare_views
from benchmarks.rows import Row, table

COMPARISONS: dict[str, Callable[[Path], list[Row]]] = {
    # The product is profiled on the tracking corpora, so the figures come from other pages.
    "checks": lambda corpus: compare_checks(shop_pages(corpus / "values")),
    "services": lambda corpus: compare_services(shop_pages(corpus / "values")),
    "tuned": lambda corpus: compare_checks(edited_pages(corpus / "tracking", 1)),
    "small": lambda corpus: compare_checks(edited_pages(corpus / "tracking-small", 1)),
    "styled": lambda _: compare_styled_checks(),
    "five": lambda corpus: compare_five_blocks(corpus / "tracking"),
    "formats": lambda _: compare_formats(),
    "following": compare_following,
    "extracting": compare_extracting,
    "static": lambda _: [row for site in MANUALS for row in compare_static(site)],
    "crawl-fields": lambda _: [row for site in MANUALS for row in compare_fields(site)],
    "rendered": lambda _: [row for site in MANUALS for row in compare_rendered(site)],
    "page": lambda _: compare_views(),
    "size": lambda _: compare_sizes(),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that holds the corpora")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(COMPARISONS))
    arguments = parser.parse_args()
    for name in (*CORPORA, "values"):
        if not (arguments.corpus / name / "cases.jsonl").exists():
            parser.error(f"{arguments.corpus} has no {name}/cases.jsonl")
    if unknown := [name for name in arguments.names if name not in COMPARISONS]:
        parser.error(f"there is no {unknown[0]}; choose from {', '.join(COMPARISONS)}")
    rows: list[Row] = []
    try:
        for name in arguments.names or COMPARISONS:
            print(f"Comparing: {name}", file=sys.stderr)
            rows += COMPARISONS[name](arguments.corpus.resolve())
    finally:
        print(table(rows))  # what was measured before a failure still stands


if __name__ == "__main__":
    main()
