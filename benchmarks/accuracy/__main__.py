"""Print the tables of docs/accuracy.md.

    python -m benchmarks.accuracy CORPUS [--no-peers] [--failures]

CORPUS holds the folders `tracking`, `tracking-small`, `values` and `segmentation`.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.accuracy import fields, prices, segmentation, shops, tracking, values
from benchmarks.accuracy.corpus import CORPORA, History, all_histories, histories_in
from benchmarks.accuracy.descent import fit_network, tabulate
from benchmarks.accuracy.examples import all_examples
from benchmarks.peers import peer_python, version_of
from pagequilt.engine.following.network import Network
from pagequilt.workers.process import collect_seldom

FOLDS = 5
FOLDERS = (*CORPORA, "values", "segmentation")


def held_out_networks(corpus: Path, histories: list[History]) -> dict[str, Network]:
    """For each site, a network that was fitted to none of its pages."""
    print("Fitting a network for each fold; this takes some minutes.", file=sys.stderr)
    table = tabulate(all_examples(corpus))
    names = [*dict.fromkeys(history.name for history in histories)]  # a site may have several
    networks = {}
    for fold in range(min(FOLDS, len(names))):
        held_out = names[fold::FOLDS]
        networks |= dict.fromkeys(held_out, Network(fit_network(table, without=held_out)))
    return networks


def compare_methods(
    sites: list[History], networks: dict[str, Network], *, peers: bool
) -> dict[str, list[tracking.Result]]:
    methods = {
        "default": [r for site in sites for r in tracking.by_default(site, networks[site.name])],
        "default, from one snapshot": [
            r for site in sites for r in tracking.by_default(site, networks[site.name], 1)
        ],
        "classic": [r for site in sites for r in tracking.by_classic(site)],
        "copied selector": [r for site in sites for r in tracking.by_selector(site)],
    }
    if peers:
        with peer_python("scrapling") as python:
            name = f"Scrapling {version_of(python, 'scrapling')}"
            methods[name] = [r for site in sites for r in tracking.by_scrapling(site, python)]
    return methods


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure tracking, fields and segmentation.")
    parser.add_argument("corpus", type=Path, help=f"holds {', '.join(FOLDERS)}")
    parser.add_argument("--no-peers", action="store_true", help="leave out Scrapling, the slowest")
    parser.add_argument("--failures", action="store_true", help="list the default's failures")
    arguments = parser.parse_args()
    corpus = arguments.corpus
    for folder in FOLDERS:
        if not (corpus / folder / "cases.jsonl").exists():
            parser.error(f"{corpus} has no {folder}/cases.jsonl")

    collect_seldom()  # as in the workers, where every page is read
    networks = held_out_networks(corpus, all_histories(corpus))
    default = []
    for folder in CORPORA:
        sites = histories_in(corpus / folder)
        methods = compare_methods(sites, networks, peers=not arguments.no_peers)
        default += methods["default"]
        print(f"{folder}:", tracking.table(methods), sep="\n\n", end="\n\n")
    for result in default:
        if arguments.failures and result.verdict != "right":
            print(result.verdict, result.kind, result.block, result.page.name, result.confidence)
    print(tracking.calibration(default), shops.table(corpus / "values"), sep="\n\n", end="\n\n")
    print(values.table(prices.measure(corpus)), end="\n\n")
    print(fields.table(fields.measure(corpus)), end="\n\n")
    print(segmentation.table(segmentation.compare_methods(corpus)))


if __name__ == "__main__":
    main()
