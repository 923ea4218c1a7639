"""The tracking corpus, and how an answer is judged against it."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from selectolax.lexbor import LexborNode

from pagequilt.engine.html.page import Page

MIN_OVERLAP = 0.8
CORPORA = ("tracking", "tracking-small")
KINDS = ("steady", "drift", "redesign", "gone")

Verdict = Literal["right", "wrong", "missed"]


@dataclass(frozen=True)
class Check:
    kind: str
    selector: str | None  # None where the block is gone


@dataclass(frozen=True)
class Block:
    name: str
    selector: str  # in the last training page
    checks: dict[Path, Check]


@dataclass(frozen=True)
class History:
    """One site: its pages in time order, and the blocks followed through them."""

    name: str
    training: list[Path]
    later: list[Path]
    blocks: list[Block]


def histories_in(folder: Path) -> list[History]:
    by_training: dict[tuple[str, ...], list[Block]] = {}
    for line in (folder / "cases.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        checks = {folder / c["page"]: Check(c["kind"], c["expect"]) for c in case["later"]}
        block = Block(case["id"], case["target"], checks)
        by_training.setdefault(tuple(case["train"]), []).append(block)
    return [
        History(
            name=blocks[0].name.partition("/")[0],
            training=[folder / name for name in training],
            later=sorted({path for block in blocks for path in block.checks}),
            blocks=blocks,
        )
        for training, blocks in by_training.items()
    ]


def all_histories(corpus: Path) -> list[History]:
    return [history for name in CORPORA for history in histories_in(corpus / name)]


def read_page(path: Path) -> Page:
    return Page(path.read_text("utf-8"))


def _bag(page: Page, node: LexborNode) -> Counter[str]:
    outline, index = page.outline, page.outline.index_of(node)
    sources = (outline.attributes[image].get("src") for image in outline.tagged("img", index))
    files = (re.split("[?#]", each)[0] for each in sources if each and not each.startswith("data:"))
    bag = Counter(re.findall(r"\w+", outline.text_of(index).lower()))
    bag.update(f"/{file.rpartition('/')[2]}" for file in files)
    return bag


def same_content(page: Page, one: LexborNode, other: LexborNode) -> bool:
    """Whether their words and image names overlap by a Jaccard similarity of 0.8."""
    ours, theirs = _bag(page, one), _bag(page, other)
    return (ours & theirs).total() >= MIN_OVERLAP * max(1, (ours | theirs).total())


def judge(page: Page, shown: LexborNode | None, expected: LexborNode | None) -> Verdict:
    if shown is None:
        return "right" if expected is None else "missed"
    if expected is None:
        return "wrong"
    same = shown.mem_id == expected.mem_id or same_content(page, shown, expected)
    return "right" if same else "wrong"
