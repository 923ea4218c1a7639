"""Finding a block again in a site's later pages, beside Scrapling's relocation.

Each side is timed within its own process, from a page's text to its answer. The first block of
each site is followed, as Scrapling would take many minutes over all of them.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from benchmarks.accuracy.corpus import History, histories_in, read_page
from benchmarks.accuracy.tracking import by_default, by_scrapling
from benchmarks.peers import peer_python, version_of
from benchmarks.rows import Row, Side, require
from pagequilt.engine.following import advance, follow, train
from pagequilt.engine.following.network import fitted_network
from pagequilt.engine.html.page import Page
from pagequilt.workers.process import collect_seldom


def compare_following(corpus: Path) -> list[Row]:
    collect_seldom()  # as in the workers, where every page is read
    sites = [replace(site, blocks=site.blocks[:1]) for site in histories_in(corpus / "tracking")]
    ours = [result for site in sites for result in by_default(site, fitted_network())]
    with peer_python("scrapling") as python:
        peer = f"Scrapling {version_of(python, 'scrapling')}"
        theirs = [result for site in sites for result in by_scrapling(site, python)]
    require(len(ours) == len(theirs), "the sides answered for different pages")
    mine, its = (sum(each.verdict == "right" for each in side) for side in (ours, theirs))
    require(mine >= its > 0, f"pagequilt is right {mine} times and the peer {its} times")
    peer_side = Side(1000 * fmean(each.seconds for each in theirs))
    finding = fmean(seconds for site in sites for seconds in _finding_alone(site))
    learning = fmean(each.seconds for each in ours)
    return [
        Row("finding a block again", peer, Side(1000 * finding), peer_side),
        Row(
            "finding it and learning from it",
            f"{peer}, which only finds",
            Side(1000 * learning),
            peer_side,
        ),
    ]


def _finding_alone(site: History) -> Iterator[float]:
    (block,) = site.blocks
    signatures = train([read_page(path) for path in site.training], [block.selector])
    for path in site.later:
        html, started = path.read_text("utf-8"), time.process_time()
        follow(page := Page(html), signatures, learning=False)
        if path in block.checks:
            yield time.process_time() - started
        _, signatures = advance(page, signatures)
