"""The lines that differ between two versions."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from pagequilt.engine.content.aligning import align, common_ends, stretches
from pagequilt.engine.content.gist import Gists, comparable
from pagequilt.engine.content.model import CELL, Content, Line, plain
from pagequilt.engine.content.targets import link_target, picture_target

Op = Literal["same", "added", "removed"]
Kind = Literal["text", "link", "image", "state"]
_WORDS = re.compile(r"\d[\d.,:]*\d|[\u3040-\u9fff]|\w+|.", re.S)


class Row(NamedTuple):
    op: Op
    kind: Kind
    text: str
    other: str = ""  # the line that this one replaces, or is replaced by


def hunks(old: Sequence[Line], new: Sequence[Line], gists: Gists) -> list[tuple[range, range]]:
    """The stretches that do not read the same, as places on each side."""
    head, tail = common_ends(old, new)
    before, after = old[head : len(old) - tail], new[head : len(new) - tail]
    if gists.read_the_same(before, after):
        return []
    pairs = [
        (here, there)
        for here, there in align([*map(gists.of, before)], [*map(gists.of, after)])
        if gists.read_the_same(before[here : here + 1], after[there : there + 1])
    ]
    found = [
        (left, right)
        for left, right in stretches(pairs, (len(before), len(after)))
        if not gists.read_the_same(before[left.start : left.stop], after[right.start : right.stop])
    ]
    return [
        (range(head + left.start, head + left.stop), range(head + right.start, head + right.stop))
        for left, right in found or [(range(len(before)), range(len(after)))]
    ]


def rows_of(old: Sequence[Line], new: Sequence[Line]) -> Iterator[Row]:
    """One hunk. Links and pictures are spelt out unless they came or went with their words."""
    before, after = _texts(old), _texts(new)
    reworded = before != after or [line.text for line in old] != [line.text for line in new]
    if before != after or (reworded and not any(_target_rows(old, new))):
        sides: tuple[tuple[Op, list[str], list[str]], ...] = (
            ("removed", before, after),
            ("added", after, before),
        )
        for op, texts, others in sides:
            for at, text in enumerate(texts):
                yield Row(op, "text", text, others[at] if at < len(others) else "")
        yield from _target_rows(old, new, ["image"])
    else:
        yield from (Row("same", "text", text) for text in after)
        yield from _target_rows(old, new)


def diff(old: Content, new: Content) -> Iterator[Row]:
    """All of the new version, with what it lost and gained."""
    old, new = comparable(old, new)
    before, done = old.lines, 0
    for left, right in hunks(before, new.lines, Gists()):
        yield from (Row("same", "text", text) for text in _texts(new.lines[done : right.start]))
        yield from rows_of(before[left.start : left.stop], new.lines[right.start : right.stop])
        done = right.stop
    yield from (Row("same", "text", text) for text in _texts(new.lines[done:]))


def words_marked(row: Row) -> list[tuple[str, bool]]:
    """A row's text in pieces, each with whether it differs from the other version."""
    own, other = _WORDS.findall(row.text), _WORDS.findall(row.other)
    # The same order of arguments for both rows of a pair, so that their marks agree.
    if row.op == "removed":
        kept = {here for here, _ in align(own, other)}
    else:
        kept = {there for _, there in align(other, own)}
    if 3 * sum(len(own[at].strip()) for at in kept) < len(row.text.replace(" ", "")) > 12:
        kept = set()  # another line altogether, with a word or two in common
    runs = groupby(range(len(own)), lambda at: row.op != "same" and at not in kept)
    return [("".join(own[at] for at in places), differs) for differs, places in runs]


def _texts(lines: Sequence[Line]) -> list[str]:
    return [plain((line.whole or line).text) for line in lines if line.text.strip(CELL)]


def _target_rows(
    old: Sequence[Line], new: Sequence[Line], kinds: Sequence[Kind] = ("link", "image", "state")
) -> Iterator[Row]:
    for kind in kinds:
        before, after = _targets(old, kind), _targets(new, kind)
        yield from (Row("removed", kind, url) for key, url in before.items() if key not in after)
        yield from (Row("added", kind, url) for key, url in after.items() if key not in before)


def _state_in(line: Line, state: str) -> str:
    text = plain(line.text).strip()
    return state if state.endswith(f": {text}") else f"{text} [{state}]".lstrip()


def _targets(lines: Sequence[Line], kind: Kind) -> dict[str, str]:
    if kind == "state":
        told = (_state_in(line, state) for line in lines for state in line.states)
        return {each: each for each in told}
    if kind == "link":
        return {link_target(url): url for line in lines for url in line.links}
    return {picture_target(url): url for line in lines for url in line.images}
