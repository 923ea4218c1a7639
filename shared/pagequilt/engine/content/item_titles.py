"""Which of an item's words are its name."""

import re
from collections.abc import Sequence
from itertools import dropwhile
from typing import NamedTuple
from urllib.parse import unquote

from pagequilt.engine.content.model import CELL
from pagequilt.engine.content.typos import words_of

_HEADLINE_LENGTH = 20  # characters; "Continue reading" and "120 comments" are shorter
_CONTROL_LENGTH = 12
_MOST_CONTROLS = 12
_RANK = re.compile(r"#?\d{1,4}[.)]?")
_LETTER = re.compile(r"[^\W\d]")
_WORD = re.compile(r"[^\W\d]{2}|[\u2e80-\ud7ff]")
_TITLE_CLASS = re.compile(r"(?:^|[-_])(?:title|headline)(?:-?link)?$", re.I)
_TICK = "☑"


class Label(NamedTuple):
    """A link or a heading."""

    text: str
    link: str | None
    is_title: bool = False  # by its class
    tooltip: str = ""


def headline(headings: Sequence[Label]) -> Label | None:
    """A short kicker often stands above the headline."""
    return max(headings[:2], key=lambda heading: len(heading.text), default=None)


def title_among(cells: Sequence[str], anchors: Sequence[Label]) -> Label:
    if not anchors:
        return Label(first_name(cells), None)
    if named := next((each for each in anchors if each.is_title and each.text), None):
        return named
    longest = max(anchors, key=lambda anchor: len(anchor.text), default=None)
    if longest and len(longest.text) >= _HEADLINE_LENGTH and CELL not in longest.text:
        return longest
    first, *rest = naming_cells(cells) or ("",)
    leading = _link_opening(first, anchors)
    if not _WORD.search(first):  # an hour, a figure or flags, before the linked name
        worded = next(filter(_WORD.search, rest), "")
        leading = _link_opening(worded, anchors) or leading
    if leading and not _WORD.search(leading.text):
        return _named_by_tooltip(leading)
    return leading or Label(first, longest.link if longest else None)


def _link_opening(cell: str, anchors: Sequence[Label]) -> Label | None:
    return next((each for each in anchors if each.text and cell.startswith(each.text)), None)


def _named_by_tooltip(anchor: Label) -> Label:
    """A tooltip that the link's address repeats is a name, unlike "Show details"."""
    words = set(words_of(anchor.tooltip))
    is_name = words and words <= set(words_of(unquote(anchor.link or "").replace("_", " ")))
    return Label(anchor.tooltip, anchor.link) if is_name else anchor


def first_name(cells: Sequence[str]) -> str:
    if cells and cells[0][:1].isalpha():
        return cells[0]
    return next(iter(naming_cells(cells)), "")


def naming_cells(cells: Sequence[str]) -> list[str]:
    """The cells that say something, without the tick, bullet or rank that a row starts with."""
    if cells and cells[0][:1].isalpha() and _TICK not in "".join(cells):
        return [*filter(None, map(str.lstrip, cells))]
    filled = [cell for cell in cells if cell]
    unticked = [text for cell in filled if (text := cell.removeprefix(_TICK).lstrip())]
    said = list(dropwhile(lambda cell: not any(map(str.isalnum, cell)), unticked)) or filled
    is_ranked = len(said) > 1 and _RANK.fullmatch(said[0]) and _LETTER.search(said[1])
    return said[1:] if is_ranked else said


def is_title_class(classes: str) -> bool:
    return any(map(_TITLE_CLASS.search, classes.split()))


def controls_among(anchors: Sequence[Label]) -> tuple[str, ...]:
    """Words such as "reply". Unlike a name, each leads to another address wherever it stands."""
    first: dict[str, str | None] = {}
    found: dict[str, None] = {}
    for text, link, _, _ in anchors:
        is_small = len(text) <= _CONTROL_LENGTH and text.islower() and text.isalpha()
        if is_small and first.setdefault(text, link) != link:
            found[text] = None
    return tuple(found)[:_MOST_CONTROLS]
