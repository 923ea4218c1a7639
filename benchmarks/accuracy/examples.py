"""What the matcher is fitted to: labelled real changes, aligned ones, and made-up ones."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray
from selectolax.lexbor import LexborNode

from benchmarks.accuracy import stories
from benchmarks.accuracy.alignment import align, lasting_labels
from benchmarks.accuracy.corpus import History, all_histories, read_page, same_content
from benchmarks.accuracy.markup import elements_of
from benchmarks.accuracy.redesigns import rebuild
from benchmarks.accuracy.stories import Case
from benchmarks.accuracy.wording import Writer, guess_what_is_volatile
from pagequilt.engine.following.candidates import candidates_for
from pagequilt.engine.following.evidence import weigh
from pagequilt.engine.following.history import signature_from
from pagequilt.engine.following.learning import looks_of
from pagequilt.engine.following.signature import Sample
from pagequilt.engine.following.spot import spots_of
from pagequilt.engine.html.page import Page

LABELLED_PER_BLOCK = 36
ALIGNED_PAIRS_PER_SITE = 26
STORIES_PER_PAGE = 4
BLOCKS_PER_PAGE = 14
MADE_UP_STORIES = 13_000
REBUILT_SITES = 1500


@dataclass(frozen=True)
class Example:
    source: str  # labelled, aligned, changed or made-up
    site: str  # of the tracking corpus, so that it can be held out; else empty
    note: str
    shared: NDArray[np.float16]
    each: NDArray[np.float16]
    right: list[bool]  # for each candidate; none is right if the block is gone or not among them
    exact: list[bool]
    gone: bool


def example_of(case: Case, source: str, site: str = "") -> Example:
    page, expected = case.page, case.expected
    spots = spots_of(page)
    candidates = candidates_for(case.signature, spots)
    evidence = weigh(case.signature, candidates)
    wanted = None if expected is None else spots.at(page.outline.index_of(expected))
    right = [
        spot is wanted
        or (
            wanted is not None
            and spot.overlaps(wanted)
            and 0.6 < (spot.length + 9) / (wanted.length + 9) < 1.6
            and same_content(page, *(page.outline.nodes[each.top] for each in (spot, wanted)))
        )
        for spot in candidates
    ]
    return Example(
        source,
        site,
        case.note,
        np.array(evidence.shared, np.float16),
        np.array(evidence.each, np.float16),
        right,
        [spot is wanted for spot in candidates],
        gone=expected is None,
    )


def all_examples(corpus: Path) -> list[Example]:
    """Every job has its own seed, so the number of processes changes nothing."""
    seeds = range(MADE_UP_STORIES)
    with ProcessPoolExecutor() as pool:
        batches = chain(
            pool.map(from_history, all_histories(corpus)),
            pool.map(from_page, sorted((corpus / "segmentation" / "pages").iterdir())),
            pool.map(from_seeds, [seeds[at : at + 250] for at in seeds[::250]]),
            pool.map(from_rebuilding, [seeds[at : at + 250] for at in seeds[:REBUILT_SITES:250]]),
        )
        return [example for batch in batches for example in batch]


def from_history(history: History) -> list[Example]:
    pages = {path: read_page(path) for path in history.training + history.later}
    random = Random(history.name)
    return [
        *(example_of(c, "labelled", history.name) for c in _labelled(history, pages, random)),
        *(example_of(c, "aligned", history.name) for c in _aligned([*pages.values()], random)),
    ]


def from_page(path: Path) -> list[Example]:
    """Made-up changes to a real page."""
    page, random = read_page(path), Random(path.name)
    writer = Writer(random, page.outline.text_of(0).split())
    examples = []
    for _ in range(STORIES_PER_PAGE):
        elements = elements_of(page)
        guess_what_is_volatile(elements[0], random)
        if blocks := stories.pick_blocks(elements, random, BLOCKS_PER_PAGE):
            plan = stories.plan_for(blocks, random, 0.5)
            cases = stories.story(elements[0], writer, blocks, plan)
            examples += [example_of(case, "changed") for case in cases]
    return examples


def from_seeds(seeds: range) -> list[Example]:
    cases = (case for seed in seeds for case in stories.made_up_story(seed, blocks=2))
    return [example_of(case, "made-up") for case in cases]


def from_rebuilding(seeds: range) -> list[Example]:
    cases = (case for seed in seeds for case in stories.made_up_story(seed, rebuild))
    return [example_of(case, "made-up") for case in cases]


def _labelled(history: History, pages: dict[Path, Page], random: Random) -> Iterator[Case]:
    """From any labelled page to any other, forwards or backwards in time."""
    for block in history.blocks:
        selectors = {history.training[-1]: block.selector} | {
            path: check.selector for path, check in block.checks.items()
        }
        nodes = {path: pages[path].select(css) for path, css in selectors.items() if css}

        @cache
        def sample(path: Path, nodes: dict[Path, LexborNode] = nodes) -> Sample:
            return looks_of(pages[path], nodes[path])

        pairs = [(start, end) for start in nodes for end in selectors if start != end]
        for start, end in random.choices(pairs, k=LABELLED_PER_BLOCK):
            behind = [p for p in nodes if p != start and (p < start) == (start < end)]
            behind.sort(reverse=start > end)
            earlier = behind[len(behind) - random.choice([0, 1, 2, 3]) :] if behind else []
            signature = signature_from([sample(path) for path in [*earlier, start]])
            yield Case(
                signature, pages[end], nodes.get(end), f"{block.name} {start.stem}>{end.stem}"
            )


def _aligned(pages: list[Page], random: Random) -> Iterator[Case]:
    """Real changes of content and markup, with made-up ones on top."""

    lasting = lasting_labels(pages)

    @cache
    def aligned(start: int, end: int) -> dict[int, int | None]:
        return align(pages[start], pages[end], lasting)

    for _ in range(ALIGNED_PAIRS_PER_SITE):
        start, way = random.randrange(len(pages)), random.choice([1, 1, -1])
        way = way if 0 <= start + way < len(pages) else -way
        end = min(len(pages) - 1, max(0, start + way * random.choice([1, 1, 2, 3, 5, 8])))
        before = [start - way * n for n in range(random.choice([0, 0, 1, 2]), 0, -1)]
        ours, theirs = elements_of(pages[start]), elements_of(pages[end])
        known = aligned(start, end)
        blocks = stories.pick_blocks([ours[index] for index in known], random, BLOCKS_PER_PAGE)
        picked = {ours.index(block): block.key for block in blocks}

        days = []
        for day in (day for day in before if 0 <= day < len(pages)):
            there = {key: aligned(start, day).get(index) for index, key in picked.items()}
            nodes = pages[day].outline.nodes
            days.append((pages[day], {k: nodes[at] for k, at in there.items() if at is not None}))
        nodes = pages[start].outline.nodes
        days.append((pages[start], {key: nodes[index] for index, key in picked.items()}))

        survivors = []
        for index, key in picked.items():
            if (there_now := known[index]) is not None:
                theirs[there_now].key = key
                survivors.append(theirs[there_now])
        guess_what_is_volatile(theirs[0], random)
        writer = Writer(random, pages[end].outline.text_of(0).split())
        plan = stories.plan_for(survivors, random, 0.35)
        notes = stories.apply_changes(theirs[0], plan, writer)
        yield from stories.cases_from(days, theirs[0], [*picked.values()], notes, random)
