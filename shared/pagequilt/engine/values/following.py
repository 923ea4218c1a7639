"""A block's value from check to check: the same one as before, or none."""

import re
from collections.abc import Sequence

from msgspec.structs import replace
from pydantic import BaseModel

from pagequilt.engine.values.model import Figure, Reading, Stock, Value, value_of
from pagequilt.engine.values.prices import Standing, price_to_pay

_MINOR_UNITS = {("p", "£"), ("¢", "$")}
_MOST_LABEL_WORDS = 6  # a number with more before it is part of a sentence
_MOST_BESIDE = 8
_WORDS = re.compile(r"[^\W\d_]+")
_DASH = re.compile(r" ?[-–—~] ?")
_OUT_OF = re.compile(r" ?(?:/|of|out of|von|sur|de|su) ?")


class Known(BaseModel, frozen=True):
    """A value, and what tells it from the other numbers of its block."""

    value: Value
    sign: str = ""
    words: str = ""  # around it
    beside: tuple[tuple[str, float, str], ...] = ()  # other prices: words, amount and sign


def find_value(reading: Reading, last: Known | None = None) -> Known | None:
    """The block's value. After a price, only that price counts, and so for a figure."""
    if reading.size == "text":
        return None
    kind = last.value.kind if last else None
    if last and kind == "price":
        return _same_price(reading, last)
    if price := _price(reading):
        return _known(price, reading, last)
    if reading.size != "fact" or any(figure.currency for figure in reading.figures or ()):
        return None
    if reading.stock:
        is_about_stock = kind == "stock" or not (kind or reading.names_price)
        return Known(value=_stock_value(reading.stock)) if is_about_stock else None
    figure = None if kind == "stock" else _figure(reading.figures or (), last)
    return _known(figure, reading, last) if figure else None


def continues(last: Value, value: Value) -> bool:
    """Whether two values that `find_value` gave in turn can be compared.

    They cannot when a price turns up in a block that only had a stock line or a measure.
    """
    return last.kind == value.kind or (last.kind == "figure" and last.unit is None)


def _price(reading: Reading) -> Figure | None:
    found = price_to_pay(reading.figures or ())
    if found is None:
        return None
    figure, standing = found
    # Among many words, one that merely occurs in a sentence is not what the block is about.
    is_prominent = standing >= Standing.ALONE or not _WORDS.search(figure.label)
    return figure if reading.size == "fact" or is_prominent else None


def _same_price(reading: Reading, last: Known) -> Known | None:
    figures = reading.figures or ()
    if len(figures) == 1 and not (figures[0].currency or figures[0].unit or _words(figures[0])):
        # The sign has moved out of the block.
        figure = figures[0]
        value = value_of(figure).model_copy(
            update={"kind": "price", "currency": last.value.currency}
        )
        return None if figure.is_struck else last.model_copy(update={"value": value})
    if len(figures) == 1 and (figures[0].unit, last.sign) in _MINOR_UNITS:  # £1.05, then 95p
        amount, currency = round(figures[0].number / 100, 6), last.value.currency
        figures = (
            replace(figures[0], number=amount, currency=currency, sign=last.sign, unit=None),
        )
    found = price_to_pay(figures)
    same = [
        figure
        for figure in figures
        if figure.currency and not figure.is_struck and last.words and _words(figure) == last.words
    ]
    price = found[0] if found else same[0] if len(same) == 1 else None
    if price is None or (price.number != last.value.number and _is_another(price, reading, last)):
        return None
    if price.sign == last.sign:  # whatever country the page claims today
        price = replace(price, currency=last.value.currency)
    return _known(price, reading, last)


def _is_another(price: Figure, reading: Reading, last: Known) -> bool:
    """Whether a price is one that used to stand beside the value, and is all that is left."""
    if price.unit != last.value.unit and price.unit is not None:
        return True
    words = _words(price)
    if words == last.words and words:
        return False
    is_sold_out = reading.stock is not None and not reading.stock.in_stock
    for their_words, number, sign in last.beside:
        if (number == price.number and is_sold_out) or price.sign == sign != last.sign:
            return True
        # A higher one is the regular price, which holds again when a sale ends.
        if words and words == their_words and number < (last.value.number or 0):
            return True
    return False


def _figure(figures: Sequence[Figure], last: Known | None) -> Figure | None:
    candidates = [
        figure
        for index, figure in enumerate(figures)
        if not figure.is_struck and not _qualifies_another(figures, index)
    ]
    if last:
        candidates = [figure for figure in candidates if _is_same_figure(figure, last)]
        if len(candidates) > 1:
            candidates = [figure for figure in candidates if _words(figure) == last.words]
    if len(candidates) != 1:
        return None
    return candidates[0] if len(candidates[0].label.split()) <= _MOST_LABEL_WORDS else None


def _qualifies_another(figures: Sequence[Figure], index: int) -> bool:
    """The ends of a range, the 5 of "4.5 out of 5", and a number in brackets after another."""
    figure = figures[index]
    if index + 1 < len(figures) and _DASH.fullmatch(figures[index + 1].before):
        return True
    before = figure.before
    return index > 0 and bool(
        _DASH.fullmatch(before) or _OUT_OF.fullmatch(before) or before.strip() in ("(", "(+")
    )


def _is_same_figure(figure: Figure, last: Known) -> bool:
    if figure.number == last.value.number:
        return True
    if figure.unit or last.value.unit:
        return figure.unit == last.value.unit
    # "1 vote" and "2 votes" begin alike.
    ours, theirs = ({word[:4] for word in each.split()} for each in (_words(figure), last.words))
    return not ours or not ours.isdisjoint(theirs)


def _known(figure: Figure, reading: Reading, last: Known | None) -> Known:
    value = value_of(figure, reading.stock.in_stock if reading.stock else None)
    others = [each for each in reading.figures or () if each.currency and each.text != figure.text]
    return Known(
        value=value.settled_by(last.value) if last else value,
        sign=figure.sign,
        words=_words(figure),
        beside=tuple((_words(each), each.number, each.sign) for each in others[:_MOST_BESIDE]),
    )


def _words(figure: Figure) -> str:
    """The nearest few, before and after it."""
    before, after = (_WORDS.findall(each.lower()) for each in (figure.heading, figure.after))
    return " ".join(word[:20] for word in (*before[-3:], *after[:2]))


def _stock_value(stock: Stock) -> Value:
    return Value(kind="stock", number=stock.count, text=stock.text, in_stock=stock.in_stock)
