"""Extracting picked fields from sibling pages, beside Scrapling's relocation.

Each side is timed within its own process, from a page's text to its answers. One example of each
shop is used, and a part of the books, as Scrapling would take minutes over all of them.
"""

import json
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from benchmarks.accuracy.fields import Case, cases_in, verdict_of
from benchmarks.peers import peer_python, version_of
from benchmarks.rows import Row, Side, require
from pagequilt.engine.fields import extract_like, learn_fields
from pagequilt.engine.html.page import Page
from pagequilt.workers.process import collect_seldom

SIBLINGS = {"a price from a shop's other pages": 1, "three fields from a bookshop's pages": 20}


def compare_extracting(corpus: Path) -> list[Row]:
    collect_seldom()  # as in the workers, where every page is read
    folder, rows = corpus / "values", []
    by_site = {case["id"].partition("/")[0]: case for case in cases_in(folder, "like")}
    with peer_python("scrapling") as python:
        peer = f"Scrapling {version_of(python, 'scrapling')}"
        for (work, most), is_a_shop in zip(SIBLINGS.items(), (True, False), strict=True):
            cases = [each for each in by_site.values() if ("price" in each["fields"]) == is_a_shop]
            cases = [each | {"others": each["others"][:most]} for each in cases]
            _ours(folder, cases[0])  # patterns are compiled on first use
            ours = [each for case in cases for each in _ours(folder, case)]
            theirs = [each for case in cases for each in _theirs(folder, case, python)]
            require(sum(right for right, _ in ours) >= 0.9 * len(ours), "pagequilt is often wrong")
            sides = (fmean(seconds for _, seconds in ours), fmean(theirs))
            rows.append(Row(f"extracting {work}", peer, *(Side(1000 * each) for each in sides)))
    return rows


def _ours(folder: Path, case: Case) -> list[tuple[bool, float]]:
    """For each page, whether all is right, and the CPU seconds."""
    signatures = learn_fields(Page((folder / case["example"]).read_text("utf-8")), case["fields"])
    outcomes = []
    for other in case["others"]:
        html, started = (folder / other["page"]).read_text("utf-8"), time.process_time()
        fields = extract_like(Page(html), signatures)
        seconds = time.process_time() - started
        verdicts = {verdict_of(name, fields[name], each) for name, each in other["expect"].items()}
        outcomes.append((verdicts == {"right"}, seconds))
    return outcomes


def _theirs(folder: Path, case: Case, python: Path) -> Iterator[float]:
    example = Page((folder / case["example"]).read_text("utf-8"))
    marks = {f"data-picked-{name}": example.select(css) for name, css in case["fields"].items()}
    for mark, node in marks.items():
        node.attrs[mark] = "yes"
    others = [str(folder / other["page"]) for other in case["others"]]
    job = {"example": example.dom.html, "marks": [*marks], "others": others}
    command = [python, "-P", Path(__file__).with_name("scrapling_fields.py")]
    answers = json.loads(subprocess.check_output(command, input=json.dumps(job), text=True))
    require(len(answers) == len(others), "the sides answered for different pages")
    return (seconds for _, seconds in answers)
