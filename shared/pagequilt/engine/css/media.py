"""Media queries as a desktop window answers them."""

import operator
import re

DESKTOP_WIDTH = 1280  # CSS pixels
ALWAYS, NEVER = "(min-width:0px)", "(max-width:0px)"

_LENGTH = r"(\d*\.?\d+)(px|r?em)?"
_WIDTH_TEST = re.compile(
    rf"\(\s*(?:{_LENGTH}\s*([<>]=?)\s*)?(min-|max-)?width\s*(?:(:|[<>]=?)\s*{_LENGTH}\s*)?\)", re.I
)
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "min-": operator.ge,
    "max-": operator.le,
    ":": operator.eq,
}


def at_desktop(query: str) -> str:
    """The query with each test of the window's width replaced by its answer on a desktop."""
    return _WIDTH_TEST.sub(_answer, query)


def holds_at_desktop(query: str) -> bool:
    """Whether the query surely holds on a desktop screen, whatever the reader prefers."""
    return any(
        set(option.split()) <= {"only", "screen", "all", "and", ALWAYS}
        for option in at_desktop(query).lower().split(",")
    )


def fails_at_desktop(query: str) -> bool:
    """Whether the query surely does not hold on a desktop screen."""
    return all(
        not {"not", "or"} & set(words := option.split()) and (NEVER in words or "print" in words)
        for option in at_desktop(query).lower().split(",")
    )


def _answer(test: re.Match[str]) -> str:
    left, left_unit, left_sign, bound, sign, right, right_unit = test.groups()
    holds = not left or _COMPARE[left_sign](_pixels(left, left_unit), DESKTOP_WIDTH)
    if holds and right:
        holds = _COMPARE[(bound or sign).lower()](DESKTOP_WIDTH, _pixels(right, right_unit))
    return ALWAYS if holds else NEVER


def _pixels(number: str, unit: str | None) -> float:
    return float(number) * (16 if unit and unit.lower() != "px" else 1)
