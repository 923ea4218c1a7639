"""`pagequilt crawl` beside Scrapy and Crawlee: python -m benchmarks.crawling [PART...].

Each side crawls the same site on loopback and prints every page's title, text and links. The cost
is the CPU time of its whole process tree, start-up and storage included.
"""

import argparse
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

from benchmarks.measuring import Cost, measure_run
from benchmarks.peers import peer_python, version_of
from pagequilt_fetcher.browser.program import find_browser, how_to_install

DOCS = Path("/usr/share/doc/python3.11/html")  # Debian's python3.11-doc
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

    @property
    def rate(self) -> float:
        return len(self.urls) / self.cost.cpu_seconds


class _Files(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_: object) -> None:
        pass


class _EndlessSite(_Files):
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
        words, lines = {}, 0
        with output.open() as file:
            for page in map(json.loads, file):
                lines += 1
                if page["status"] == 200 and page["title"]:  # not a download or a broken link
                    words[page["url"]] = len(page["text"].split())
    return Run(cost, frozenset(words), lines, sum(words.values()))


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


def compare(commands: dict[str, Command], repeats: int) -> list[Run]:
    """Each side's median run, ours first. They take turns, so a busy spell slows them alike."""
    rounds = [[run(command) for command in commands.values()] for _ in range(repeats)]
    medians = [
        sorted(runs, key=lambda r: r.rate)[repeats // 2] for runs in zip(*rounds, strict=True)
    ]
    print(f"{'':34}{'pages':>7}{'words':>11}{'CPU s':>8}{'pages/CPU s':>13}{'MB':>6}{'ours':>7}")
    for name, each in zip(commands, medians, strict=True):
        print(
            f"{name:34}{len(each.urls):7}{each.words:11,}{each.cost.cpu_seconds:8.1f}"
            f"{each.rate:13.1f}{each.cost.peak_mb:6.0f}{medians[0].rate / each.rate:6.1f}x"
        )
    return medians


def require(condition: bool, complaint: str) -> None:
    if not condition:
        sys.exit(f"The comparison does not hold: {complaint}")


def static(url: str, arguments: argparse.Namespace) -> None:
    with peer_python("scrapy") as python:
        name, spider = f"Scrapy {version_of(python, 'scrapy')}", CRAWLERS / "scrapy_crawl.py"
        commands = {
            "pagequilt, static": ours(url, "--mode", "static"),
            name: [python, spider, url],
            f"{name}, filter in spider": [python, spider, url, "own-filter"],
        }
        first, *peers = compare(commands, arguments.repeats)
    for peer in peers:
        require(first.urls == peer.urls, f"only one side has {sorted(first.urls ^ peer.urls)[:10]}")
        require(0.9 < first.words / peer.words < 1.1, "the sides read different amounts of text")
    print("All sides reached the same pages.")


def rendered(url: str, arguments: argparse.Namespace) -> None:
    browser, pages = find_browser() or sys.exit(how_to_install()), arguments.rendered_pages
    # Two crawlers take a large site in different orders, so the peer is kept to our pages.
    wanted = sorted(run(ours(url, "--mode", "static", "--max-pages", str(pages))).urls)
    with peer_python("crawlee[playwright]") as python:
        name = f"Crawlee {version_of(python, 'crawlee')}, Playwright"
        commands = {
            "pagequilt, rendered": ours(url, "--mode", "rendered", "--max-pages", str(pages)),
            name: [python, CRAWLERS / "crawlee_crawl.py", browser, url, *wanted],
        }
        first, peer = compare(commands, arguments.repeats)
    shared = len(first.urls & peer.urls)
    require(first.lines == pages, f"pagequilt rendered {first.lines} pages")
    require(shared >= 0.9 * pages, f"the sides have only {shared} pages in common")
    require(0.8 < first.words / peer.words < 1.25, "the sides read different amounts of text")
    print(f"The sides have {shared} pages in common.")


def memory(pages: int) -> None:
    with serving(_EndlessSite) as origin:
        crawl = run(ours(f"{origin}/page/0", "--mode", "static", "--max-pages", str(pages)))
    require(crawl.lines == len(crawl.urls) == pages, f"{crawl.lines} lines for {pages} pages")
    samples, fifth = crawl.cost.memory_mb, max(len(crawl.cost.memory_mb) // 5, 1)
    levels = [statistics.median(samples[at : at + fifth]) for at in range(0, 5 * fifth, fifth)]
    print(f"{pages:,} small pages: {crawl.rate:.0f} pages a CPU-second.")
    print(f"MB in each fifth of the crawl: {', '.join(f'{level:.0f}' for level in levels)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help="static, rendered or memory")
    parser.add_argument("--site", type=Path, default=DOCS, help="a folder with an index.html")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--rendered-pages", type=int, default=100)
    parser.add_argument("--memory-pages", type=int, default=50_000)
    arguments = parser.parse_args()
    parts = arguments.parts or ["static", "rendered", "memory"]
    if not (arguments.site / "index.html").exists():
        sys.exit(f"{arguments.site} has no index.html. Install python3.11-doc, or give --site.")
    with serving(partial(_Files, directory=arguments.site)) as origin:
        for name, part in (("static", static), ("rendered", rendered)):
            if name in parts:
                part(f"{origin}/index.html", arguments)
    if "memory" in parts:
        memory(arguments.memory_pages)


if __name__ == "__main__":
    main()
