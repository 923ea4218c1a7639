"""Fit the segmenter's weights, and measure it on sites that it was not fitted to.

    python -m benchmarks.accuracy.segmentation CORPUS [--write]

CORPUS holds the folders `segmentation`, `tracking` and `tracking-small`.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import fmean

import msgspec

from benchmarks.accuracy.corpus import histories_in, read_page, same_content
from benchmarks.accuracy.segmentation_fitting import Example, fit, followed_example, marked_example
from benchmarks.accuracy.segmentation_measures import Wording, runs_of
from pagequilt.engine import classic, segmentation
from pagequilt.engine.html.page import Page
from pagequilt.engine.segmentation import Block
from pagequilt.engine.segmentation.model import WEIGHTS

SEED = 2005
FOLDS = 10
_EVERY = 3  # of a site's later pages; neighbouring snapshots are much alike


@dataclass(frozen=True)
class Site:
    """The page that a site is measured on, and all that it gives to learn from."""

    page: Page
    selectors: list[str]
    fully_marked: bool  # or else the selectors name only a few blocks that somebody followed
    examples: list[Example]


@dataclass(frozen=True)
class Figures:
    block_f1: float
    bcubed_f1: float
    offered: float  # the share of followed blocks that are among the components
    offered_small: float  # the same for `tracking-small`, which nothing is fitted to
    components: float  # a page, on the sites with followed blocks


def read_sites(corpus: Path) -> list[Site]:
    return [*_marked_sites(corpus / "segmentation"), *_followed_sites(corpus / "tracking")]


def _marked_sites(folder: Path) -> Iterator[Site]:
    for case in map(json.loads, (folder / "cases.jsonl").read_text("utf-8").splitlines()):
        page, paths = read_page(folder / case["page"]), [each["path"] for each in case["blocks"]]
        yield Site(page, paths, True, [marked_example(page, paths)])


def _followed_sites(folder: Path) -> Iterator[Site]:
    for history in histories_in(folder):
        page, picked = read_page(history.training[-1]), [each.selector for each in history.blocks]
        later = defaultdict(list)
        for block in history.blocks:
            for path, check in block.checks.items():
                if check.selector:
                    later[path].append(check.selector)
        examples = [followed_example(read_page(at), later[at]) for at in sorted(later)[1::_EVERY]]
        yield Site(page, picked, False, [followed_example(page, picked), *examples])


def cross_validated(sites: Sequence[Site], seed: int = SEED) -> list[list[Block]]:
    """Each site's components, by a model that saw no page of that site."""
    order = Random(seed).sample(range(len(sites)), len(sites))
    order.sort(key=lambda number: sites[number].fully_marked)
    found = {}
    for fold in range(FOLDS):
        held_out = order[fold::FOLDS]
        others = (site for number, site in enumerate(sites) if number not in held_out)
        model = fit([example for site in others for example in site.examples], seed)
        found |= {number: segmentation.segment(sites[number].page, model) for number in held_out}
    return [found[number] for number in range(len(sites))]


def share_offered(folder: Path, method: Callable[[Page], list[Block]]) -> float:
    offered = []
    for history in histories_in(folder):
        page = read_page(history.training[-1])
        chosen = [block.node for block in method(page)]
        wanted = (page.select(block.selector) for block in history.blocks)
        offered += [any(same_content(page, one, other) for other in chosen) for one in wanted]
    return fmean(offered)


def measure(sites: Sequence[Site], found: Sequence[list[Block]], small: float) -> Figures:
    block_f1, bcubed_f1, offered, components = [], [], [], []
    for site, blocks in zip(sites, found, strict=True):
        page, outline = site.page, site.page.outline
        wanted, chosen = [*map(page.select, site.selectors)], [block.node for block in blocks]
        if site.fully_marked:
            wording = Wording(outline)
            sides = [{runs_of(outline, outline.index_of(n)) for n in x} for x in (wanted, chosen)]
            block_f1.append(wording.block_f1(*sides))
            bcubed_f1.append(wording.bcubed_f1(*sides))
        else:
            offered += [any(same_content(page, one, other) for other in chosen) for one in wanted]
            components.append(len(chosen))
    return Figures(fmean(block_f1), fmean(bcubed_f1), fmean(offered), small, fmean(components))


def compare_methods(corpus: Path) -> dict[str, Figures]:
    sites, small = read_sites(corpus), corpus / "tracking-small"
    return {
        "default": measure(
            sites, cross_validated(sites), share_offered(small, segmentation.segment)
        ),
        "classic": measure(
            sites,
            [classic.segment(site.page) for site in sites],
            share_offered(small, classic.segment),
        ),
    }


def table(figures: dict[str, Figures]) -> str:
    """In Markdown."""
    rows = (
        f"| {method} | {each.block_f1:.3f} | {each.bcubed_f1:.3f} | {each.offered:.0%} "
        f"| {each.offered_small:.0%} | {each.components:.0f} |"
        for method, each in figures.items()
    )
    head = "| method | block F1 | BCubed F1 | `tracking` | `tracking-small` | offers a page |"
    return "\n".join([head, "|---" * 6 + "|", *rows])


def write_weights(corpus: Path) -> Path:
    model = fit([example for site in read_sites(corpus) for example in site.examples], SEED)
    path = Path(segmentation.__file__).with_name(WEIGHTS)
    path.write_bytes(msgspec.json.encode(model) + b"\n")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit or measure the segmenter.")
    parser.add_argument("corpus", type=Path, help="holds the three corpora")
    parser.add_argument("--write", action="store_true", help="refit the package's weights")
    arguments = parser.parse_args()
    corpus = arguments.corpus
    print(write_weights(corpus) if arguments.write else table(compare_methods(corpus)))


if __name__ == "__main__":
    main()
