"""Following the corpus's blocks with each method, one block at a time, and counting verdicts."""

import json
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import TypeVar

from selectolax.lexbor import LexborNode

from benchmarks.accuracy.corpus import KINDS, Block, History, Verdict, judge, read_page
from pagequilt.engine import classic, following
from pagequilt.engine.following import Found, Missing
from pagequilt.engine.following.network import Network
from pagequilt.engine.html.page import Page, SelectorError

_MARK = "data-picked"
_BANDS = (0.0, 0.3, 0.7, 0.9, 0.99)

State = TypeVar("State")


@dataclass(frozen=True)
class Result:
    block: str
    page: Path
    kind: str
    verdict: Verdict
    seconds: float  # of CPU, parsing and learning included
    confidence: float = 1.0
    best_is_right: bool = False  # shown or not


def _expected(page: Page, block: Block, path: Path) -> LexborNode | None:
    selector = block.checks[path].selector
    return page.select(selector) if selector else None


def _follow(
    history: History,
    train: Callable[[Sequence[Page], Sequence[str]], State],
    advance: Callable[[Page, State], tuple[list[Found | Missing], State]],
    training_pages: int,
) -> Iterator[Result]:
    training = [read_page(path) for path in history.training[-training_pages:]]
    for block in history.blocks:
        state = train(training, [block.selector])
        for path in history.later:
            html = path.read_text("utf-8")
            started = time.process_time()
            page = Page(html)
            (answer,), state = advance(page, state)
            seconds = time.process_time() - started
            if path in block.checks:
                expected = _expected(page, block, path)
                shown = answer.node if isinstance(answer, Found) else None
                best = [answer] if isinstance(answer, Found) else answer.candidates[:1]
                yield Result(
                    block.name,
                    path,
                    block.checks[path].kind,
                    judge(page, shown, expected),
                    seconds,
                    answer.confidence,
                    any(judge(page, each.node, expected) == "right" for each in best),
                )


def by_default(history: History, network: Network, training_pages: int = 99) -> Iterator[Result]:
    train, advance = (partial(f, network=network) for f in (following.train, following.advance))
    return _follow(history, train, advance, training_pages)


def by_classic(history: History) -> Iterator[Result]:
    return _follow(history, classic.train, classic.advance, len(history.training))


def by_selector(history: History) -> Iterator[Result]:
    """A path from the nearest id, as a browser's "Copy selector" gives."""

    def train(pages: Sequence[Page], selectors: Sequence[str]) -> str:
        return pages[-1].selector_of(pages[-1].select(selectors[0]))

    def advance(page: Page, selector: str) -> tuple[list[Found | Missing], str]:
        try:
            return [Found(page.select(selector), 1.0, "")], selector
        except SelectorError:
            return [Missing(0.0, "")], selector

    return _follow(history, train, advance, 1)


def by_scrapling(history: History, python: Path) -> Iterator[Result]:
    for block in history.blocks:
        training = read_page(history.training[-1])
        training.select(block.selector).attrs[_MARK] = "yes"
        job = {"training": training.dom.html, "mark": _MARK, "later": [*map(str, block.checks)]}
        command = [python, "-P", Path(__file__).with_name("scrapling_peer.py")]
        answers = json.loads(subprocess.check_output(command, input=json.dumps(job), text=True))
        for (path, check), (html, seconds) in zip(block.checks.items(), answers, strict=True):
            # It parses pages its own way, so its answer is judged beside a copy of the right one.
            expected = _expected(read_page(path), block, path)
            parts = (html, expected.html if expected else None)
            page = Page("".join(f"<object data-side={n}>{p}</object>" for n, p in enumerate(parts)))
            sides = (page.select(f"[data-side='{n}']") if p else None for n, p in enumerate(parts))
            yield Result(block.name, path, check.kind, judge(page, *sides), seconds)


def table(methods: dict[str, list[Result]]) -> str:
    """In Markdown."""
    names = ["method", "right", "wrong block", "missed", *KINDS, "CPU ms, median", "mean"]
    rows = [names, ["---"] * len(names)]
    for method, results in methods.items():
        verdicts = Counter(result.verdict for result in results)
        seconds = [result.seconds for result in results]
        kinds = ([r.verdict == "right" for r in results if r.kind == kind] for kind in KINDS)
        rows.append(
            [
                method,
                *(f"{verdicts[v] / len(results):.1%}" for v in ("right", "wrong", "missed")),
                *(f"{sum(rights)}/{len(rights)}" for rights in kinds),
                *(f"{1000 * average(seconds):.1f}" for average in (median, fmean)),
            ]
        )
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def calibration(results: list[Result]) -> str:
    """How often the best candidate is the block, by the confidence given to it."""
    rows = ["| confidence | checks | the best candidate is the block |", "| --- | --- | --- |"]
    for low, high in zip(_BANDS, [*_BANDS[1:], 1.01], strict=True):
        if band := [r.best_is_right for r in results if low <= r.confidence < high]:
            rows.append(f"| {low:g} to {min(high, 1):g} | {len(band)} | {fmean(band):.1%} |")
    return "\n".join(rows)
