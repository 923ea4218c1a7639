"""The figure that a user names by the words before it."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from pagequilt.engine.values import words
from pagequilt.engine.values.model import Figure, Reading, Value, value_of
from pagequilt.engine.values.prices import Standing, price_to_pay, standing_of
from pagequilt.engine.values.stock import says_sold_out

_WORD = re.compile(r"[^\W\d_]")
# What follows a label whose own place is filled by something else: "Price: on request", "Diesel –".
_FILLED = re.compile(r"\t|[:：] ?\S|[-–—]$|n/a")


def named_value(reading: Reading, label: str) -> Value | None:
    figures = reading.figures or ()
    figure = labelled(figures, label) if label.strip() else first_figure(figures)
    return value_of(figure) if figure else None


def labelled(figures: Sequence[Figure], label: str) -> Figure | None:
    """The first figure after the label, unless words have taken its place."""
    pieces = [piece for figure in figures for piece in (figure.before, figure.text)]
    text = "".join(pieces)
    starts = list(accumulate(map(len, pieces)))[::2]
    found = re.search(r"\s*".join(map(re.escape, label.split())), text, re.I)
    if not found:
        return None
    first = bisect_left(starts, found.end())
    for index in range(first, len(figures)):
        figure, between = figures[index], text[found.end() : starts[index]]
        if _is_anothers(between):
            return None
        is_named = index == first and not _WORD.search(between)
        if figure.is_struck or (
            figure.currency and not is_named and standing_of(figures, index) == Standing.NEVER
        ):
            continue
        return _on_sale(figures, index) or figure
    return None


def first_figure(figures: Sequence[Figure]) -> Figure | None:
    """For a block with no value of its own: its first price, or else its first number."""
    prices = (
        figure
        for index, figure in enumerate(figures)
        if figure.currency and standing_of(figures, index) != Standing.NEVER
    )
    if any(figure.currency for figure in figures):
        return next(prices, None)
    return next((figure for figure in figures if not figure.is_struck), None)


def _is_anothers(between: str) -> bool:
    if says_sold_out(between):
        return True
    rest, *lines = between.split("\n")
    has_own_label = lines and _WORD.search(lines[-1]) and not words.PRICE.search(lines[-1])
    return bool(has_own_label and _FILLED.search(rest))


def _on_sale(figures: Sequence[Figure], index: int) -> Figure | None:
    """The lower price that follows this one at once, as in "$120 $89" and "$120 now $89"."""
    pair = figures[index : index + 2]
    if len(pair) < 2 or not pair[0].currency or pair[1].starts_line or "\t" in pair[1].before:
        return None
    found = price_to_pay(pair)
    is_offer = found and (found[1] == Standing.ON_SALE or not _WORD.search(pair[1].before))
    return found[0] if found and is_offer else None
