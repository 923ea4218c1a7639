"""The lines that differ between two versions."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from pagequilt.engine.content.aligning import align, common_ends, stretches
from pagequilt.engine.content.gist import Gists
from pagequilt.engine.content.model import CELL, Item, Line, plain
from pagequilt.engine.content.targets import link_target, picture_target

Op = Literal["same", "added", "removed"]
Kind = Literal["text", "link", "image", "state"]
_WORDS = re.compile(r"\d[\d.,:]*\d|[\u3040-\u9fff]|\w+|.", re.S)


class Row(NamedTuple):
    op: Op
    kind: Kind
    text: str
    other: str = ""  # the line that this one replaces, or is replaced by
    item: Item | None = None  # that it is a line of
    is_moved: bool = False


def hunks(old: Sequence[Line], new: Sequence[Line], gists: Gists) -> list[tuple[range, range]]:
    """The stretches that do not read the same, as places on each side."""
    if old == new:
        return []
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


def rows_of(old: Sequence[Line], new: Sequence[Line], *, is_edit: bool) -> Iterator[Row]:
    """One hunk. Links are spelt out unless they came or went with their words.

    `is_edit`: a line that takes another's place is that line edited, and no new item.
    """
    if _texts(old) == _texts(new):
        targets = list(_target_rows(old, new))
        if targets or [line.text for line in old] == [line.text for line in new]:
            yield from same_rows(new)
            yield from targets
            return
        kept = []
    else:
        # A line whose words stay is here for its link, picture or state.
        pairs = align([line.text for line in old], [line.text for line in new])
        kept = [(here, there) for here, there in pairs if _texts([new[there]])]
    left = right = 0
    for here, there in [*kept, (len(old), len(new))]:
        before, after = old[left:here], new[right:there]
        yield from _text_rows("removed", before, after)
        yield from _text_rows("added", after, before)
        is_in_place = is_edit and len(_texts(before)) == len(_texts(after))
        yield from _target_rows(before, after, ["link", "image"] if is_in_place else ["image"])
        if here < len(old):
            yield from rows_of([old[here]], [new[there]], is_edit=is_edit)
        left, right = here + 1, there + 1


def same_rows(lines: Sequence[Line]) -> Iterator[Row]:
    return (Row("same", "text", text) for text in _texts(lines))


def _text_rows(op: Op, lines: Sequence[Line], other: Sequence[Line]) -> Iterator[Row]:
    others = _texts(other)
    for at, text in enumerate(_texts(lines)):
        yield Row(op, "text", text, others[at] if at < len(others) else "")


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
