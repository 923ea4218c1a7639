"""Digits and marks as a number, however a country writes them."""

import re
from typing import NamedTuple

from pagequilt.engine.currencies import is_decimal_mark
from pagequilt.engine.locales import DecimalMark, Locale

MOST_DIGITS = 18  # more make an identifier
THREE_AFTER_A_MARK = re.compile(r"(?<![\d.,])(?!0)\d{1,3}[.,]\d{3}(?![.,]?\d)")
_MARK = re.compile(r"\D")


class Number(NamedTuple):
    amount: float
    decimal_mark: DecimalMark | None = None
    readings: dict[DecimalMark, float] | None = None

    def times(self, factor: float) -> "Number":
        def scaled(amount: float) -> float:
            return float(f"{amount * factor:.15g}") + 0.0  # no rounding error, and no -0

        readings = self.readings and {mark: scaled(each) for mark, each in self.readings.items()}
        return Number(scaled(self.amount), self.decimal_mark, readings)


def parse_number(digits: str, cents: str, currency: str | None, locale: Locale) -> Number | None:
    """None for what only looks like a number, such as a date or a version."""
    groups, marks = _MARK.split(digits), _MARK.findall(digits)
    if len(digits) - len(marks) > MOST_DIGITS:
        return None
    if not cents and THREE_AFTER_A_MARK.fullmatch(digits):
        return _either_way(groups, "." if marks == ["."] else ",", currency, locale)
    mark: DecimalMark | None = None
    if not cents and marks and marks[-1] in ".," and marks.count(marks[-1]) == 1:
        mark, cents = "." if marks[-1] == "." else ",", groups.pop()
    # India groups in twos, bar the last group.
    if len(groups) > 1 and (len(groups[-1]) != 3 or any(len(group) > 3 for group in groups)):
        return None
    return Number(float(f"{''.join(groups) or 0}.{cents or 0}"), mark)


def _either_way(
    groups: list[str], mark: DecimalMark, currency: str | None, locale: Locale
) -> Number:
    other: DecimalMark = "," if mark == "." else "."
    readings = {mark: float(".".join(groups)), other: float("".join(groups))}
    is_decimal = is_decimal_mark(mark, currency, locale)
    settled = None if is_decimal is None else mark if is_decimal else other
    return Number(readings[settled or other], settled, readings)
