"""Finding a block again in a site's later pages, beside Scrapling's relocation.

Each side is timed within its own process, from a page's text to its answer. The first block of
each site is followed, as Scrapling would take many minutes over all of them.
"""

from dataclasses import replace
from pathlib import Path
from statistics import fmean, median

from benchmarks.accuracy.corpus import histories_in
from benchmarks.accuracy.tracking import by_default, by_scrapling
from benchmarks.peers import peer_python, version_of
from benchmarks.rows import Row, Side, require
from pagequilt.engine.following.network import fitted_network


def compare_following(corpus: Path) -> list[Row]:
    sites = [replace(site, blocks=site.blocks[:1]) for site in histories_in(corpus / "tracking")]
    ours = [result for site in sites for result in by_default(site, fitted_network())]
    with peer_python("scrapling") as python:
        peer = f"Scrapling {version_of(python, 'scrapling')}"
        theirs = [result for site in sites for result in by_scrapling(site, python)]
    require(len(ours) == len(theirs), "the sides answered for different pages")
    mine, its = (sum(each.verdict == "right" for each in side) for side in (ours, theirs))
    require(mine >= its > 0, f"pagequilt is right {mine} times and the peer {its} times")
    return [
        Row(
            f"following a block, the {name}",
            peer,
            *(Side(1000 * average([each.seconds for each in side])) for side in (ours, theirs)),
        )
        for name, average in (("median", median), ("mean", fmean))
    ]
