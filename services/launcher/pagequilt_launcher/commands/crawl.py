"""`pagequilt crawl`: the crawler, the fetcher and an embedded store, for one crawl."""

import argparse
import gc
from pathlib import Path

from pagequilt_launcher.field_options import add_field_options

DEFAULT_MAX_PAGES = 100_000
FILES = {
    "report": "the report, as one HTML file (or as JSON, if FILE ends in .json)",
    "table": "a row of fields for each page or item, as CSV (or JSON Lines, for .jsonl)",
    "changes": "with --again: the rows that are new, removed or changed, likewise",
    "jsonl": "every page as JSON Lines",
    "csv": "a row for each page",
    "warc": "a gzipped WARC archive",
    "offline": "a ZIP of the pages and their images, for reading offline",
    "joined": "all pages joined in one HTML document",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "After Ctrl-C or a crash, the same command takes the crawl up where it stopped."
    add = parser.add_argument
    add("url", metavar="URL", help="the first page")
    add(
        "--mode",
        choices=("static", "rendered", "both"),
        help="read the HTML, use a browser, or compare the two "
        "(default: both, or static if there is no browser)",
    )
    add("--json", action="store_true", help="print JSON Lines, a line for each page")

    add_field_options(parser)
    add(
        "--each",
        action=argparse.BooleanOptionalAction,
        help="give a row for each item of the list that the fields are in; inferred by default",
    )
    add("--products", action="store_true", help="take each product's name, price and stock")

    add = parser.add_argument_group("what to visit").add_argument
    add(
        "--max-pages", metavar="N", type=int, default=DEFAULT_MAX_PAGES, help="default: %(default)s"
    )
    add("--max-depth", metavar="N", type=int, help="in links from the first page, which is at 0")
    add("--scope", choices=("folder", "site", "subdomains", "any"), help="default: site")
    add("--include", metavar="PATTERN", action="append", help="follow only these, as /docs/*")
    add("--exclude", metavar="PATTERN", action="append", help="follow none of these, as *?sort=")
    add(
        "--strategy",
        choices=("breadth-first", "depth-first", "best-first"),
        help="default: best-first with keywords, else breadth-first",
    )
    add("--keywords", metavar="WORDS", action="append", help="visit pages about these first")
    add("--language", metavar="NAME", help="of the keywords (default: english)")
    for flag, name, meaning in (
        ("--no-sitemaps", "sitemaps", "do not read the site's sitemaps"),
        ("--no-hidden-links", "hidden_links", "follow only links that a visitor can see"),
        ("--no-meta-robots", "meta_robots", "ignore noindex, noarchive and nofollow"),
    ):
        add(flag, dest=name, action="store_false", help=meaning)

    add = parser.add_argument_group("what to check").add_argument
    add("--check-outside", action="store_true", help="with a report: links to other sites too")
    add(
        "--fail-on",
        metavar="WHAT",
        action="append",
        default=[],
        help="list these findings and exit with 3: error, warning, note, or a finding's code",
    )

    add = parser.add_argument_group("files to write at the end").add_argument
    for name, meaning in FILES.items():
        add(f"--{name}", metavar="FILE", type=Path, help=meaning)

    add = parser.add_argument_group("print what is found across pages, not the pages").add_argument
    add("--extract-pattern", metavar="REGEX", help="each match in the visible text")
    add("--extract-selector", metavar="CSS", help="the text of each matching element")
    add("--extract-attribute", metavar="NAME", help="with a selector: this attribute instead")
    add("--extract-images", action="store_true", help="each image's URL")

    add = parser.add_argument_group("the crawl's own state").add_argument
    add("--keep", metavar="DIR", type=Path, help="keep it in DIR, to make more files of it later")
    add("--again", action="store_true", help="with --keep: crawl anew, and compare the tables")
    add("--fresh", action="store_true", help="start again rather than resume")


def run(arguments: argparse.Namespace) -> int:
    gc.set_threshold(50_000)  # importing, like crawling, makes many objects and few cycles
    from pagequilt_launcher.crawling.session import crawl_from_command_line  # --help is quicker

    files = {name: path for name in FILES if (path := getattr(arguments, name))}
    return crawl_from_command_line(arguments, files)
