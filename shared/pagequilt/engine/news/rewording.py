"""Telling what a text was and is: "Gold: 12" and "Gold: 13" are Gold, from 12 to 13."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from pagequilt.engine.content.ages import without_ages
from pagequilt.engine.content.aligning import align, common_ends, stretches
from pagequilt.engine.content.item_titles import naming_cells
from pagequilt.engine.currencies import CURRENCY
from pagequilt.engine.news.wording import NewsLine

_FIGURE = re.compile(r"[-+−]?\d[\d.,:]*")
_SIGN = re.compile(CURRENCY)
_SORT_MARKS = " ▲▼▴▾↑↓↕⇅"
_MOST_VALUE_WORDS = 4
_CONTEXT_WORDS = 5  # kept on each side of what differs in a long text
_LONGEST_NAME = 80  # characters


def has_figure(text: str) -> bool:
    return _FIGURE.search(text) is not None


def is_bare_figure(text: str) -> bool:
    """With at most a currency or a unit, so that it does not say what it counts."""
    return has_figure(text) and sum(map(str.isalpha, _SIGN.sub("", text))) <= 2


def reworded(old: str, new: str) -> NewsLine:
    before, after = old.split(), new.split()
    head, tail = common_ends(before, after)
    start = head
    while start and not before[start - 1].endswith(":") and _is_of_a_value(before[start - 1]):
        start -= 1
    name, was, now = " ".join(before[:start]), " ".join(before[start:]), " ".join(after[start:])
    is_short = max(len(before), len(after)) - start <= _MOST_VALUE_WORDS
    is_value = name.endswith(":") or (is_short and _opens_a_value(was) and _opens_a_value(now))
    if is_value and was and now and len(name) <= _LONGEST_NAME:
        return NewsLine(kind="changed", name=name.rstrip(" :-–—·|=,"), old=was, new=now)
    return NewsLine(kind="changed", old=_around(before, head, tail), new=_around(after, head, tail))


def _is_of_a_value(word: str) -> bool:
    """A currency that stands apart from its figure."""
    return _SIGN.fullmatch(word) is not None


def _opens_a_value(text: str) -> bool:
    return has_figure(" ".join(text.split()[:2]))


def _around(words: list[str], head: int, tail: int) -> str:
    start = head - _CONTEXT_WORDS if head > 2 * _CONTEXT_WORDS else 0
    end = len(words) - (tail - _CONTEXT_WORDS if tail > 2 * _CONTEXT_WORDS else 0)
    return f"{'…' * bool(start)}{' '.join(words[start:end])}{'…' * (end < len(words))}"


def changed_cells(
    old: Sequence[str], new: Sequence[str], name: str, columns: Sequence[str] = ()
) -> Iterator[NewsLine]:
    """A line for each cell of one thing that differs. `name` is the thing's."""
    fits = len(columns) == len(old) == len(new) > 2
    name = _row_name(old, new, name) if fits else name
    for place, was, now in _differing(old, new, is_row=fits):
        if without_ages(was)[0] == without_ages(now)[0]:
            continue
        line = reworded(was, now)
        # A cell that holds the name has told it already, or is the name, reworded.
        holds_name = name == now or _holds_words(now, name)
        column = columns[place].strip(_SORT_MARKS) if fits else ""
        names = [line.name] if holds_name else [name, column, line.name]
        yield line.model_copy(update={"name": ", ".join(filter(None, dict.fromkeys(names)))})


def _holds_words(text: str, words: str) -> bool:
    whole = rf"(?<!\w){re.escape(words)}(?!\w)"
    return words in text and not is_bare_figure(words) and re.search(whole, text) is not None


def _row_name(old: Sequence[str], new: Sequence[str], title: str) -> str:
    """A day and an hour name a row together."""
    first, *rest = naming_cells(new[: common_ends(old, new)[0]]) or [""]
    is_time = rest and re.fullmatch(r"\d\d?:\d\d", rest[0])
    return f"{title} {rest[0]}" if first == title and is_time else title


def _differing(
    old: Sequence[str], new: Sequence[str], *, is_row: bool
) -> Iterator[tuple[int, str, str]]:
    """Cells keep their places, unless far more agree if one came and another went."""
    gaps, pairs_alike = [(range(len(old)), range(len(new)))], list(align(old, new))
    in_place = sum(was == now for was, now in zip(old, new, strict=False))
    if len(old) != len(new) or (not is_row and len(pairs_alike) > in_place + 1):
        gaps = list(stretches(pairs_alike, (len(old), len(new))))
    for left, right in gaps:
        if len(left) == len(right):
            pairs = zip(left, right, strict=True)
            yield from ((at, old[was], new[at]) for was, at in pairs if old[was] != new[at])
        else:
            before, after = old[left.start : left.stop], new[right.start : right.stop]
            yield right.start, " · ".join(filter(None, before)), " · ".join(filter(None, after))


def are_alike(old: str, new: str) -> bool:
    """Whether the new line is the old one, edited."""
    if _FIGURE.sub("0", old) == _FIGURE.sub("0", new):
        return True
    if "\t" in old and "\t" in new:
        return old.partition("\t")[0] == new.partition("\t")[0]
    if ": " in old and old.partition(": ")[0] == new.partition(": ")[0]:
        return True
    return SequenceMatcher(None, old.split(), new.split(), autojunk=False).quick_ratio() > 0.5
