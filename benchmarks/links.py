"""The report's findings beside LinkChecker's: python -m benchmarks.links [python] [sqlite]

Both check a manual on loopback, and neither follows a link that leaves it. LinkChecker has its
default settings, and so checks no anchors. Those are compared with a reading of the files.
"""

import csv
import json
import sys
import tempfile
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin

from benchmarks.crawling import LOOPBACK, MANUALS, manual, ours
from benchmarks.measuring import measure_run
from benchmarks.peers import peer_python, version_of

# It exits with 1 when it finds a broken link.
_PEER = """import contextlib, linkcheck.command.linkchecker as command
with contextlib.suppress(SystemExit): command.linkchecker()"""
_SETTINGS = "[checking]\nmaxrequestspersecond=10000\n[filtering]\ncheckextern=0\n"


class _Anchors(HTMLParser):
    def __init__(self, file: Path) -> None:
        super().__init__()
        self.names: set[str] = set()
        self.links: set[str] = set()
        self.feed(file.read_text("utf-8", "replace"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value for name, value in reversed(attrs) if value}
        self.names.add(given.get("id", ""))
        if tag == "a":
            self.names.add(given.get("name", ""))
        if tag in ("a", "area") and "#" in given.get("href", ""):
            self.links.add(given["href"].strip())


def dead_anchors_in_files(root: Path, origin: str, urls: list[str]) -> set[str]:
    """By the standard library's parser, which shares no code with ours."""
    files = {url: root / unquote(url.removeprefix(f"{origin}/")) for url in urls}
    pages = {url: _Anchors(file) for url, file in files.items() if file.is_file()}
    links = {urldefrag(urljoin(url, link)) for url, page in pages.items() for link in page.links}
    return {
        f"{url}#{anchor}"
        for url, anchor in links
        if url in pages and anchor != "top" and not {anchor, unquote(anchor)} & pages[url].names
    }


def _show(what: str, peer: str, found: set[str], theirs: set[str], origin: str) -> None:
    print(f"  {what}: pagequilt {len(found)}, {peer} {len(theirs)}, both {len(found & theirs)}")
    for side, urls in (("pagequilt", found - theirs), (peer, theirs - found)):
        for url in sorted(urls):
            print(f"    only {side}: {url.removeprefix(origin)}")


def compare(name: str, python: Path, folder: Path) -> None:
    report_file, their_file, settings = (folder / each for each in ("r.json", "r.csv", "rc"))
    settings.write_text(_SETTINGS)
    with manual(name) as url:
        origin = url.rpartition("/")[0]
        command = [*ours(url, "--mode", "static"), "--report", report_file]
        environment = LOOPBACK | {"XDG_CACHE_HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}
        our_cost = measure_run(command, output=folder / "pages", environment=environment)
        options = ("-f", settings, "--no-status", "--no-warnings", "-o", "csv", url)
        their_cost = measure_run(
            [python, "-c", _PEER, *options], output=their_file, environment=environment
        )
    report = json.loads(report_file.read_text())
    broken = {f["code"]: {each["url"] for each in f["addresses"]} for f in report["findings"]}
    anchors = broken.pop("broken-anchor", set())
    lines = (line for line in their_file.read_text().splitlines() if not line.startswith("#"))
    theirs = {
        urldefrag(row["url"] or row["urlname"]).url
        for row in csv.DictReader(lines, delimiter=";")
        if row["valid"] == "False"
    }
    pages = [page["url"] for page in report["pages"] if page["url"].endswith((".html", ".htm"))]
    print(
        f"{name}: {report['coverage']['checked']:,} addresses. CPU seconds: "
        f"pagequilt {our_cost.cpu_seconds:.1f}, LinkChecker {their_cost.cpu_seconds:.1f}"
    )
    _show("broken addresses", "LinkChecker", set().union(*broken.values()), theirs, origin)
    in_files = dead_anchors_in_files(MANUALS[name].root, origin, pages)
    _show("dead anchors", "html.parser", anchors, in_files, origin)


def main() -> None:
    names = sys.argv[1:] or list(MANUALS)
    if not set(names) <= MANUALS.keys():
        sys.exit(__doc__)
    with peer_python("linkchecker") as python, tempfile.TemporaryDirectory() as folder:
        print(f"LinkChecker {version_of(python, 'linkchecker')}")
        for name in names:
            compare(name, python, Path(folder))


if __name__ == "__main__":
    main()
