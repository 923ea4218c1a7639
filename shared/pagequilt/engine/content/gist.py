"""What a reader takes from a line, and whether two runs of lines read the same."""

import re
from collections.abc import Sequence
from itertools import accumulate, groupby, islice
from typing import NamedTuple

from msgspec.structs import replace

from pagequilt.engine.content.ages import Age, is_renewal, tells_same_time, without_ages
from pagequilt.engine.content.model import CELL, SEAM, Content, Line, plain
from pagequilt.engine.content.targets import link_target, picture_target

_ABOUT_THE_REQUEST = re.compile(
    r"(?:(?:request|ray|trace|correlation)[ -]id:? ?[0-9a-z][0-9a-z-]{5,}"
    r"|^(?:query|generation|render)_?(?:time_?)?ms ?: +[\d.]+(?:e-\d+)?$"  # a key in data
    r"|(?:(?:generated|rendered|served) in"
    # At the start of a phrase only: "Slowest query took 9 s" is about another request.
    r"|(?<!\w )\b(?:this |the |your )?(?:page (?:generation|creation|execution|render) time:?"
    r"|(?:page|quer(?:y|ies)|search) (?:took|(?:was )?(?:created|loaded|processed|executed) in)))"
    r" [\d.,]+ ?(?:ms|milliseconds|s|secs?|seconds)\b(?:,? (?:with|using) \d+ (?:sql )?queries)?)",
    re.I,
)
_MOST_TELLINGS = 3  # ways that a line may state one moment: its date, its hour and its age
_GAP = re.compile(f"([ \n{CELL}{SEAM}]+)")


class Gist(NamedTuple):
    letters: str  # the text without its noise and gaps
    links: tuple[str, ...]
    images: tuple[str, ...]
    states: tuple[str, ...]


class Gists:
    """Works each line out once, and only when it is asked about."""

    def __init__(self) -> None:
        self._known: dict[Line, tuple[Gist, str, tuple[Age, ...]]] = {}

    def of(self, line: Line) -> Gist:
        return self._read(line)[0]

    def of_all(self, lines: Sequence[Line]) -> Gist:
        """The gist of lines, wherever the markup breaks them."""
        if len(lines) == 1:
            return self.of(lines[0])
        gists = [self.of(line) for line in lines]
        return Gist(
            "".join([gist.letters for gist in gists]),
            _without_repeats([link for gist in gists for link in gist.links]),
            _without_repeats([image for gist in gists for image in gist.images]),
            tuple([state for gist in gists for state in gist.states]),
        )

    def read_the_same(self, old: Sequence[Line], new: Sequence[Line]) -> bool:
        if old == new:
            return True
        if self.of_all(old) != self.of_all(new):
            return False
        dated = _dates(old) != _dates(new)
        ages = ([age for line in lines for age in self._read(line)[2]] for lines in (old, new))
        if any(is_renewal(*pair, dated=dated) for pair in zip(*ages, strict=False)):
            return False
        before, after = ("\n".join([self._read(line)[1] for line in lines]) for lines in (old, new))
        return before == after or _same_gaps(before, after)

    def _read(self, line: Line) -> tuple[Gist, str, tuple[Age, ...]]:
        if (known := self._known.get(line)) is None:
            text, ages = _without_noise(line.text)
            gist = Gist(
                plain(text).replace(" ", "").replace(CELL, ""),
                _without_repeats([link_target(link) for link in line.links]),
                _without_repeats([picture_target(image) for image in line.images]),
                tuple([_without_noise(state)[0].replace(" ", "") for state in line.states]),
            )
            known = self._known[line] = gist, text, ages
        return known


def comparable(old: Content, new: Content) -> tuple[Content, Content]:
    """Both versions, without what only seems to differ."""
    return replace(old, lines=tuple(_retold(old.lines, new.lines))), new


def _retold(old: Sequence[Line], new: Sequence[Line]) -> Sequence[Line]:
    """The old lines, with each <time> reworded as the new lines word the same moment."""
    tellings: dict[str, dict[str, None]] = {}
    for line in new:
        for text, moment in line.times:
            tellings.setdefault(moment, {})[text] = None

    def retell(line: Line) -> Line:
        for text, moment in line.times:
            now = tellings.get(moment, ())
            others = () if text in now else islice(now, _MOST_TELLINGS)
            if told := next((each for each in others if _retells(text, each)), None):
                line = replace(line, text=line.text.replace(text, told, 1))
        return line

    return tuple(map(retell, old)) if tellings else old


def _retells(old: str, new: str) -> bool:
    return tells_same_time(plain(old), plain(new))


def _dates(lines: Sequence[Line]) -> list[str]:
    return [moment for line in lines for _, moment in line.times]


def _without_noise(text: str) -> tuple[str, tuple[Age, ...]]:
    # Markup may glue an age to its neighbour, or run through it.
    spaced = text.replace(SEAM, " ")
    quiet, ages = without_ages(_ABOUT_THE_REQUEST.sub("", spaced))
    if quiet == spaced:
        return text, ()
    return quiet.replace(" ", SEAM) if SEAM in text else quiet, ages


def _without_repeats(targets: list[str]) -> tuple[str, ...]:
    """Drop repeated links, since a picture and its headline may share one or have one each."""
    return tuple([target for target, _ in groupby(targets)])


def _same_gaps(old: str, new: str) -> bool:
    """Whether texts with the same letters also have the same words, numbers and cells.

    The edge of an element may or may not show as a gap, so it agrees with both.
    """
    before, after = _gaps(old), _gaps(new)
    letters = _GAP.sub("", old)

    def splits_number(at: int) -> bool:
        return letters[at - 1 : at + 1].isdigit()

    def splits_word(at: int) -> bool:
        pair = letters[at - 1 : at + 1]
        return pair.isalpha() or pair.isdigit()

    lost, gained = before.keys() - after.keys(), after.keys() - before.keys()
    if any(map(splits_number, lost)) and any(map(splits_number, gained)):
        return False
    for gaps, places in ((before, lost), (after, gained)):
        if any(gaps[at].strip(SEAM) and at > 0 and splits_word(at) for at in places):
            return False
    cells = [
        [(at, gap.count(CELL)) for at, gap in gaps.items() if CELL in gap]
        for gaps in (before, after)
    ]
    return not all(cells) or cells[0] == cells[1]


def _gaps(text: str) -> dict[int, str]:
    """Each gap, by the number of letters before it."""
    pieces = _GAP.split(f"\n{text}\n")
    return dict(zip(accumulate(map(len, pieces[::2])), pieces[1::2], strict=False))
