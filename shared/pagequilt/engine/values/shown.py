"""A block's lines as one text in which numbers can be found."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from unicodedata import normalize

from pagequilt.engine.content.ages import without_ages
from pagequilt.engine.content.model import LIKELY_GAP, SEAM, Line
from pagequilt.engine.content.states import STRUCK
from pagequilt.engine.currencies import CURRENCY
from pagequilt.engine.values.patterns import lazy

_PLAIN_MARKS = str.maketrans("٫٬，．−", ".,,.-")
_RAISED = lazy(r"(?<=\d)(?:[⁰¹²³⁴-⁹]{2}|(?<=[.,]\d\d)⁹)")  # cents, or fuel's tenth of one
_SPACED_DIGITS = lazy(r"\d \d")
_WHOLE = r"\d{1,3}(?:[ .,]?\d{3})*[.,]?"
# Shops put the sign, the whole and the cents in boxes of their own, and CSS sets them in a row.
_PRICE_IN_PIECES = lazy(
    rf"""(?mx) ^(?:
        {CURRENCY} [ \0\n]? {_WHOLE} (?: (?:\n[.,])? [\0\n]? [.,]? \d\d )?
        | {_WHOLE} (?: (?:\n[.,])? [\0\n]? [.,]? \d\d )? [ \0\n]? {CURRENCY} (?:[\0\n]?[.,]?\d\d)?
    )$"""
)


class Shown(NamedTuple):
    text: str  # it opens with a line break
    struck: list[range]


def shown_text(lines: Sequence[Line]) -> Shown:
    texts, struck, size = [""], [], 1
    for line in lines:
        if text := without_ages(line.text)[0].replace(LIKELY_GAP, " "):
            text = _RAISED.sub(lambda found: SEAM + normalize("NFKC", found[0]), text)
            for start, end in [*_struck(text, line.states)]:
                struck.append(range(size + start, size + end))
                text = _parted(_parted(text, start - 1), end)
            texts.append(text)
            size += len(text) + 1
    # Neither step moves a character, so the ranges hold.
    whole = "\n".join(texts).translate(_PLAIN_MARKS)
    return Shown(_PRICE_IN_PIECES.sub(lambda found: found[0].replace("\n", SEAM), whole), struck)


def _parted(text: str, at: int) -> str:
    """Where a strike begins or ends, a space joins no thousands and no cents."""
    is_between_digits = at > 0 and _SPACED_DIGITS.match(text, at - 1)
    return f"{text[:at]}\N{EN SPACE}{text[at + 1 :]}" if is_between_digits else text


def _struck(text: str, states: Sequence[str]) -> Iterator[tuple[int, int]]:
    start = 0
    for state in states:
        name, _, words = state.partition(": ")
        if name != STRUCK:
            continue
        # A seam is no gap inside the struck words, but it does end a number.
        spelt = rf"[ {SEAM}]*".join(map(re.escape, words.replace(" ", "")))
        pattern = rf"(?<![\d.,]){spelt}(?![.,]?\d)" if words else ".+"
        if found := re.compile(pattern).search(text, start):
            yield found.span()
            start = found.end()
