"""A block's value from check to check: the same one as before, or none."""

import re
from collections.abc import Sequence
from math import log

from msgspec.structs import replace
from pydantic import BaseModel

from pagequilt.engine.values import words
from pagequilt.engine.values.model import Figure, Reading, Stock, Value, value_of
from pagequilt.engine.values.prices import Standing, is_a_former_label, price_to_pay

_MINOR_UNITS = {("p", "£"), ("¢", "$")}
_MOST_LABEL_WORDS = 6  # a number with more before it is part of a sentence
_MOST_NEW_WORDS = 2  # that a bare price may gain as a label
_CENTS = re.compile(r"\d[.,]\d\d$")
_TWO_PARTS = re.compile(r"\d{1,3}\.\d\d?")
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
    if len(figures) == 1 and not figures[0].currency:
        figures = (_as_price(figures[0], last),)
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


def _as_price(figure: Figure, last: Known) -> Figure:
    """With the last price's currency, if it is written in pence or has only lost its sign."""
    currency = last.value.currency
    if (figure.unit, last.sign) in _MINOR_UNITS:
        number = round(figure.number / 100, 6)
        return replace(figure, number=number, currency=currency, sign=last.sign, unit=None)
    looks_like_one = _CENTS.search(figure.text) or figure.number == last.value.number
    if (looks_like_one or not last.sign) and not (figure.unit or _words(figure)):
        return replace(figure, currency=currency)
    return figure


def _is_another(price: Figure, reading: Reading, last: Known) -> bool:
    """Whether it is not the value but one that stood beside it, or that came with new words."""
    if price.unit != last.value.unit and price.unit is not None:
        return True
    is_sold_out = reading.stock is not None and not reading.stock.in_stock
    label = _WORDS.findall(words.FILLER.sub("", price.label.lower()))
    if price.number == 0 and (is_sold_out or not label):
        return True  # what a shop's template prints when there is no price
    around = _words(price)
    if around == last.words and around:
        return False
    for their_words, number, sign in last.beside:
        if (number == price.number and is_sold_out) or price.sign == sign != last.sign:
            return True
        # A higher one is the regular price, which holds again when a sale ends.
        if around and around == their_words and number < (last.value.number or 0):
            return True
    if not label or not set(label).isdisjoint(last.words.split()):
        return False
    # "Sold out. Used from $19" and "Sign up and get $10", but not "$59 Our offer for you: $39".
    is_offer = words.SALE.search(price.label.lower()) or words.PRICE.search(price.label)
    shows_last = any(each.number == last.value.number for each in reading.figures or ())
    is_sentence = len(label) > _MOST_NEW_WORDS and not (last.words or shows_last)
    return (is_sold_out or is_sentence) and not is_offer


def _figure(figures: Sequence[Figure], last: Known | None) -> Figure | None:
    candidates = [
        figure
        for index, figure in enumerate(figures)
        if not (figure.is_struck or _is_a_version(figure) or _qualifies_another(figures, index))
        and not (len(figures) > 1 and is_a_former_label(figure.label))
    ]
    if last:
        candidates = [figure for figure in candidates if _is_same_figure(figure, last)]
        if len(candidates) > 1:
            candidates = [figure for figure in candidates if _words(figure) == last.words]
    if len(candidates) != 1:
        return None
    return candidates[0] if len(candidates[0].label.split()) <= _MOST_LABEL_WORDS else None


def _is_a_version(figure: Figure) -> bool:
    """As in "Python 3.11", which comes after 3.9. "Rated 4.5" and "Diesel: 1.65" are measures."""
    if not _TWO_PARTS.fullmatch(figure.text):
        return False
    label = figure.label.lower()
    if words.VERSION.search(f"{label} {figure.after.lower()}"):
        return True
    follows_a_word = label[-1:].isalpha() and figure.before.endswith(" ")
    return follows_a_word and not words.MEASURE.search(f"{label} {figure.after.lower()}")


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
        units = {figure.unit, last.value.unit}
        return len(units) == 1 or units in ({"°", "°C"}, {"°", "°F"})
    # "1 vote" and "2 votes" begin alike.
    ours, theirs = ({word[:4] for word in each.split()} for each in (_words(figure), last.words))
    return not ours or not ours.isdisjoint(theirs)


def _known(figure: Figure, reading: Reading, last: Known | None) -> Known:
    value = value_of(figure, reading.stock.in_stock if reading.stock else None)
    others = [each for each in reading.figures or () if each.currency and each.text != figure.text]
    return Known(
        value=_in_line_with(last.value, value) if last else value,
        sign=figure.sign,
        words=_words(figure),
        beside=tuple((_words(each), each.number, each.sign) for each in others[:_MOST_BESIDE]),
    )


def _in_line_with(last: Value, value: Value) -> Value:
    """A page's other numbers come and go. The value does not change a thousandfold with them."""
    if value.readings and value.decimal_mark and last.decimal_mark and last.number and value.number:
        kept = value.readings[last.decimal_mark]
        if abs(log(abs(kept / last.number))) < abs(log(abs(value.number / last.number))):
            return value.read_with(last.decimal_mark)
    return value.settled_by(last)


def _words(figure: Figure) -> str:
    """The nearest few, before and after it."""
    before, after = (_WORDS.findall(each.lower()) for each in (figure.heading, figure.after))
    return " ".join(word[:20] for word in (*before[-3:], *after[:2]))


def _stock_value(stock: Stock) -> Value:
    return Value(kind="stock", number=stock.count, text=stock.text, in_stock=stock.in_stock)
