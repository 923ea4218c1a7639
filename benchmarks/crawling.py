"""`pagequilt crawl` beside Scrapy and Crawlee.

Each side crawls the same site on loopback and prints every page's title, text and links. It also
stores the pages and its queue. The cost is the CPU time of its whole process tree, with start-up.

Run by itself, it shows the memory of a long crawl.
"""

import json
import statistics
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from benchmarks.measuring import Cost, measure_run
from benchmarks.peers import peer_python, version_of
from benchmarks.rows import Row, Side, require
from pagequilt_fetcher.browser.program import find_browser, how_to_install


class Manual(NamedTuple):
    title: str
    root: Path
    package: str  # Debian's
    example: str  # a page, and three fields on it
    fields: tuple[str, ...]


# The crawler was tuned on the first alone.
MANUALS = {
    "python": Manual(
        "Python's manual",
        Path("/usr/share/doc/python3.11/html"),
        "python3.11-doc",
        "library/json.html",
        (
            "title=h1",
            "source=#module-json > p:nth-of-type(1)",
            "chapter=.nav-item-2 a[accesskey]",
        ),
    ),
    "sqlite": Manual(
        "SQLite's manual",
        Path("/usr/share/doc/sqlite3"),
        "sqlite3-doc",
        "c3ref/close.html",
        ("title=.nosearch > h2", "prototype=blockquote > pre", "summary=body > p:nth-of-type(1)"),
    ),
    "postgresql": Manual(
        "PostgreSQL's manual",
        Path("/usr/share/doc/postgresql-doc-15/html"),
        "postgresql-doc-15",
        "sql-abort.html",
        ("title=.refnamediv > h2", "purpose=.refnamediv > p", "synopsis=pre.synopsis"),
    ),
}
RENDERED_PAGES = 100
MEMORY_PAGES = 50_000
CRAWLERS = Path(__file__).parent / "crawlers"
LOOPBACK = {
    "PAGEQUILT_ALLOW_NETWORKS": "127.0.0.0/8",
    "PAGEQUILT_ONLY_ALLOWED_NETWORKS": "true",
    "PAGEQUILT_HOST_DELAY": "0",
}

_BYTECODE = tempfile.TemporaryDirectory(prefix="pagequilt-bytecode-")

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Run:
    cost: Cost
    urls: frozenset[str]
    lines: int
    words: int
    found: int  # pages with all the fields that were asked for

    @property
    def rate(self) -> float:
        return len(self.urls) / self.cost.cpu_seconds


class _Files(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def end_headers(self) -> None:
        self.send_header("LinkChecker", "1")  # without it, that peer keeps to 10 requests a second
        super().end_headers()

    def log_message(self, *_: object) -> None:
        pass


class EndlessSite(_Files):
    """Page n links to the ten pages from 10n + 1, so the frontier grows as fast as it can."""

    def do_GET(self) -> None:
        number = self.path.rpartition("/")[2]
        if not number.isdigit():
            self.send_error(404)
            return
        word = number.translate(str.maketrans("0123456789", "aeioubdgkt"))
        targets = [*range(10), *range(10 * int(number) + 1, 10 * int(number) + 11)]
        links = "".join(f'<li><a href="/page/{n}">Page {n}</a>' for n in targets)
        body = f"<title>{word}</title><p>{f'About {word}. ' * 200}<ul>{links}</ul>".encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_: object) -> None:
        pass  # crawlers hang up on what they do not want


@contextmanager
def serving(handler: Callable[..., BaseHTTPRequestHandler]) -> Iterator[str]:
    with _Server(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def run(command: Command) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "pages.jsonl")
        cost = measure_run(
            command, output=output, environment=LOOPBACK | {"XDG_CACHE_HOME": folder}
        )
        words, lines, found = {}, 0, 0
        with output.open() as file:
            for page in map(json.loads, file):
                lines += 1
                found += all(field["selector"] for field in page.get("fields", {}).values())
                # Not a download or a broken link, nor the first page under another name.
                if (
                    page["status"] == 200
                    and page["title"]
                    and urlsplit(page["url"]).path.strip("/")
                ):
                    words[page["url"]] = len(page["text"].split())
    return Run(cost, frozenset(words), lines, sum(words.values()), found)


def ours(url: str, *options: str) -> Command:
    """Compiled beforehand, as an installer leaves a package and as the peers are."""
    python = ["env", "-u", "PYTHONDONTWRITEBYTECODE", f"PYTHONPYCACHEPREFIX={_BYTECODE.name}"]
    command = [
        *python,
        sys.executable,
        "-m",
        "pagequilt_launcher",
        "crawl",
        url,
        "--json",
        *options,
    ]
    run([*command, "--max-pages", "1"])
    return command


def _compare(work: str, commands: dict[str, Command], repeats: int) -> tuple[list[Run], list[Row]]:
    """Each side's median run, ours first. They take turns, so a busy spell slows them alike."""
    rounds = [[run(command) for command in commands.values()] for _ in range(repeats)]
    medians = [
        sorted(runs, key=lambda r: r.rate)[repeats // 2] for runs in zip(*rounds, strict=True)
    ]
    first, *sides = (Side(1000 / each.rate, each.cost.peak_mb) for each in medians)
    peers = zip(list(commands)[1:], sides, strict=True)
    return medians, [Row(work, name, first, side) for name, side in peers]


@contextmanager
def manual(name: str) -> Iterator[str]:
    """The address of its first page."""
    root, package = MANUALS[name].root, MANUALS[name].package
    require((root / "index.html").exists(), f"{root} is missing. Install {package}.")
    with serving(partial(_Files, directory=root)) as origin:
        yield f"{origin}/index.html"


def compare_static(site: str, repeats: int = 3) -> list[Row]:
    with manual(site) as url, peer_python("scrapy") as python:
        name, spider = f"Scrapy {version_of(python, 'scrapy')}", CRAWLERS / "scrapy_crawl.py"
        commands = {
            "pagequilt": ours(url, "--mode", "static"),
            name: [python, spider, url],
            f"{name}, duplicates filtered in the spider": [python, spider, url, "own-filter"],
        }
        work = f"a page of a static crawl of {MANUALS[site].title}"
        (first, *peers), rows = _compare(work, commands, repeats)
    for peer in peers:
        require(first.urls == peer.urls, f"only one side has {sorted(first.urls ^ peer.urls)[:10]}")
        # The peer's text also has hidden menus, which are many in SQLite's.
        require(0.8 < first.words / peer.words < 1.1, "the sides read different amounts of text")
    return rows


def compare_fields(site: str, repeats: int = 3) -> list[Row]:
    """The ratio is what the crawl costs without fields, over what it costs with them."""
    with manual(site) as url:
        picks = ["--like", url.replace("index.html", MANUALS[site].example)]
        picks += [f"--field={field}" for field in MANUALS[site].fields]
        commands = {
            "pagequilt": ours(url, "--mode", "static", *picks),
            "the same crawl without fields": ours(url, "--mode", "static"),
        }
        work = f"a page of {MANUALS[site].title}, with three fields"
        (first, plain), rows = _compare(work, commands, repeats)
    require(first.urls == plain.urls, "the crawls read different pages")
    require(first.found > 0.1 * len(first.urls), f"only {first.found} pages had the fields")
    return rows


def compare_rendered(site: str) -> list[Row]:
    browser, pages = find_browser() or sys.exit(how_to_install()), RENDERED_PAGES
    with manual(site) as url, peer_python("crawlee[playwright]") as python:
        # Two crawlers take a large site in different orders, so the peer is kept to our pages.
        wanted = sorted(run(ours(url, "--mode", "static", "--max-pages", str(pages))).urls)
        name = f"Crawlee {version_of(python, 'crawlee')}, Playwright"
        commands = {
            "pagequilt": ours(url, "--mode", "rendered", "--max-pages", str(pages)),
            name: [python, CRAWLERS / "crawlee_crawl.py", browser, url, *wanted],
        }
        work = f"a page of a rendered crawl of {MANUALS[site].title}"
        (first, peer), rows = _compare(work, commands, repeats=1)
    shared = len(first.urls & peer.urls)
    require(first.lines == pages, f"pagequilt rendered {first.lines} pages")
    require(shared >= 0.9 * pages, f"the sides have only {shared} pages in common")
    require(0.8 < first.words / peer.words < 1.25, "the sides read different amounts of text")
    return rows


def main() -> None:
    pages = MEMORY_PAGES
    with serving(EndlessSite) as origin:
        crawl = run(ours(f"{origin}/page/0", "--mode", "static", "--max-pages", str(pages)))
    require(crawl.lines == len(crawl.urls) == pages, f"{crawl.lines} lines for {pages} pages")
    samples, fifth = crawl.cost.memory_mb, max(len(crawl.cost.memory_mb) // 5, 1)
    levels = [statistics.median(samples[at : at + fifth]) for at in range(0, 5 * fifth, fifth)]
    print(f"{pages:,} small pages: {crawl.rate:.0f} pages a CPU-second.")
    print(f"MB in each fifth of the crawl: {', '.join(f'{level:.0f}' for level in levels)}")


if __name__ == "__main__":
    main()
