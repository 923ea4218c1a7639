"""Media queries as a desktop window answers them."""

import operator
import re
from collections.abc import Mapping
from functools import lru_cache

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
_TERM = re.compile(r"\([^()]*\)|[^\s()]+")
_ON_ANY_DESKTOP = dict.fromkeys(("only", "screen", "all", "and", ALWAYS), True) | {
    "print": False,
    NEVER: False,
}
_WITH_USUAL_PREFERENCES = _ON_ANY_DESKTOP | {
    f"({feature}:{value})": place == 0
    for feature, values in {
        "prefers-color-scheme": "light dark",
        "prefers-reduced-motion": "no-preference reduce",
        "forced-colors": "none active",
        "orientation": "landscape portrait",
        "hover": "hover none",
        "pointer": "fine coarse",
        "scripting": "enabled none",
    }.items()
    for place, value in enumerate(values.split())
}


def at_desktop(query: str) -> str:
    """The query with each test of the window's width replaced by its answer on a desktop."""
    return _WIDTH_TEST.sub(_answer, query)


@lru_cache(maxsize=1024)
def holds(conditions: tuple[str, ...]) -> bool | None:
    """Whether rules under these at-rules apply on a desktop screen. None if that is not known."""
    verdicts = {_condition_holds(each.lower()) for each in conditions}
    return False if False in verdicts else None if None in verdicts else True


def holds_at_desktop(query: str) -> bool:
    """Whether the query surely holds on a desktop screen, whatever the reader prefers."""
    return _query_holds(query, _ON_ANY_DESKTOP) is True


def fails_at_desktop(query: str) -> bool:
    """Whether the query surely does not hold on a desktop screen."""
    return _query_holds(query, _ON_ANY_DESKTOP) is False


def _condition_holds(condition: str) -> bool | None:
    if condition.startswith("@media"):
        return _query_holds(condition[6:], _WITH_USUAL_PREFERENCES)
    if condition.startswith("@supports"):
        return (
            None if "-ms-" in condition or "-moz-" in condition else "not" not in condition.split()
        )
    return True if condition.startswith("@layer") else None


def _query_holds(query: str, known: Mapping[str, bool]) -> bool | None:
    verdicts = set()
    for option in at_desktop(query.removeprefix("@media")).lower().split(","):
        terms = [term.replace(" ", "") for term in _TERM.findall(option)]
        is_negated = terms[:1] == ["not"]
        answers = {known.get(term) for term in terms[is_negated:]}
        is_unknown = "or" in terms or (None in answers and False not in answers)
        verdicts.add(None if is_unknown else (False not in answers) != is_negated)
    return True if True in verdicts else None if None in verdicts else False


def _answer(test: re.Match[str]) -> str:
    left, left_unit, left_sign, bound, sign, right, right_unit = test.groups()
    holds = not left or _COMPARE[left_sign](_pixels(left, left_unit), DESKTOP_WIDTH)
    if holds and right:
        holds = _COMPARE[(bound or sign).lower()](DESKTOP_WIDTH, _pixels(right, right_unit))
    return ALWAYS if holds else NEVER


def _pixels(number: str, unit: str | None) -> float:
    return float(number) * (16 if unit and unit.lower() != "px" else 1)
