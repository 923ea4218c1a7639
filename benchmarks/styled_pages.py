"""Real pages with the stylesheets that they link: two documentation themes."""

import subprocess
import tempfile
from pathlib import Path

from benchmarks.crawling import MANUALS
from benchmarks.editions import EditedPage, add_slot
from benchmarks.peers import peer_python
from benchmarks.rows import require
from pagequilt.engine.html.page import Page

PAGES_A_SITE = 10
_MKDOCS = "site_name: Manual\ndocs_dir: {}\ntheme: {{name: material, font: false}}\n"


def styled_pages() -> list[EditedPage]:
    """From Python's manual, and from ours as Material for MkDocs builds it."""
    manual = MANUALS["python"].root
    require(manual.exists(), f"{manual} is missing. Install python3.11-doc.")
    with tempfile.TemporaryDirectory() as folder, peer_python("mkdocs-material") as python:
        config = Path(folder, "mkdocs.yml")
        config.write_text(_MKDOCS.format(Path(__file__).parents[1] / "docs"))
        subprocess.run([python, "-m", "mkdocs", "build", "-q", "-f", config], check=True)
        built = Path(folder, "site")
        return _pages_of(manual, "howto/[a-l]*.html") + _pages_of(built, "*/index.html")


def _pages_of(root: Path, pattern: str) -> list[EditedPage]:
    """Each lies one folder below its root, as it will on the benchmark's site."""
    sheets = {f"/{path.relative_to(root)}": path.read_bytes() for path in root.rglob("*.css")}
    pages = []
    for path in sorted(root.glob(pattern)):
        page = Page(path.read_text())
        paragraphs = page.dom.css("[role=main] p, article p")[:10]
        longest = max(paragraphs, key=lambda each: len(each.text()), default=None)
        if longest and add_slot(page, selector := page.selector_of(longest)):
            name = f"{path.parent.name}-{path.stem}"
            pages.append(EditedPage(name, page.dom.html or "", [selector], sheets))
    return pages[:PAGES_A_SITE]
