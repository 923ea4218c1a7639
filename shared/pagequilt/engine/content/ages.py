"""Times that change only because the clock moves: "2 hours ago", "yesterday".

A time to come ("in 2 days") is a promise and a bare length ("5 min") may be a wait, so neither is
one of these.
"""

import re
from functools import cache
from typing import NamedTuple

from pagequilt.durations import DAY, HOUR, MINUTE
from pagequilt.engine.content.age_words import LANGUAGES, Language

AGE = "\ue000"  # stands for an age in a text
_UNIT_SECONDS = (1, MINUTE, HOUR, DAY, 7 * DAY, 30 * DAY, 365 * DAY)
# What makes a length of time a delay or a deadline: "il y a 2 jours de retard", "3日前まで".
_NOT_AN_AGE = r"(?! d[e'’]\b|まで|까지)"
_NOT_IN_A_DATE = r"(?<![\d月월:])(?<!월 )"  # "3月5日前" is "before 5 March"
_NAMED_TIME = re.compile(r"now|last (?:week|month|year)|(?:last )?[a-z]{3,6}day", re.I)
_SPELT_OUT = re.compile(
    r"\d[:./-]\d|\d{4}|\d月|\b(?:jan|feb|m[aä]r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])", re.I
)
_DIGITS = re.compile(r"\d+")


class Age(NamedTuple):
    """The seconds that a phrase may mean."""

    least: int
    most: int


def without_ages(text: str) -> tuple[str, tuple[Age, ...]]:
    """The text with AGE for each age in it, and those ages."""
    lowered = text.lower()
    found = [
        match
        for language in dict.fromkeys([each for cue, each in _cues() if cue in lowered])
        for match in _pattern(language).finditer(text)
    ]
    if not found:
        return text, ()
    parts, ages, done = [], [], 0
    for match in sorted(found, key=lambda each: (each.start(), -each.end())):
        if match.start() >= done:
            parts += [text[done : match.start()], AGE]
            ages.append(_age_in(match))
            done = match.end()
    return "".join([*parts, text[done:]]), tuple(ages)


def is_renewal(old: Age, new: Age, *, dated: bool) -> bool:
    """Whether an age fell, as in "last outage 30 days ago" becoming "2 minutes ago".

    Live pages reset "updated 5 minutes ago" all day, so a short age counts only when the page
    also gives another date for it.
    """
    return new.most <= old.least and (dated or old.least >= DAY)


def tells_same_time(old: str, new: str) -> bool:
    """Whether two texts can both describe one moment, for a <time> whose datetime is unchanged."""
    if _DIGITS.sub("", old) == _DIGITS.sub("", new) and _SPELT_OUT.search(new):
        return False  # another date or hour, and a datetime that nobody updated
    return all(
        _DIGITS.search(text) or _NAMED_TIME.fullmatch(text) or without_ages(text)[1]
        for text in (old, new)
    )


@cache
def _cues() -> list[tuple[str, Language]]:
    """Words without which a language's pattern need not be tried, nor even compiled."""
    return [
        (cue, language)
        for language in LANGUAGES
        for words in (
            language.before,
            language.after,
            language.now,
            language.today,
            language.yesterday,
        )
        for cue in words.split("|")
        if cue
    ]


@cache
def _pattern(language: Language) -> re.Pattern[str]:
    units = [unit.strip() for unit in language.units.split(";")]
    number = r"\d{1,3}" + (f"|{language.one}" if language.one else "")
    about = f"(?:(?:{language.about}) ?)?" if language.about else ""
    start, end = (r"(?<!\w)", r"(?!\w)") if language.spaced else (_NOT_IN_A_DATE, "")

    def length(side: str) -> str:
        named = "|".join(f"(?P<{side}{place}>{unit})" for place, unit in enumerate(units))
        smaller = rf"(?:,? ?\d{{1,2}} ?(?:{'|'.join(units)})\.?){{0,2}}"  # "1 h 20 min"
        optional = "?" if language.spaced else ""
        return rf"{about}(?:(?P<{side}count>{number}) ?){optional}(?:{named})\.?{smaller}"

    phrases = [
        f"(?:{language.before}) {length('b')}" if language.before else "",
        f"{length('a')} ?(?:{language.after})" if language.after else "",
        f"(?P<now>{language.now})" if language.now else "",
        f"(?P<today>{language.today})" if language.today else "",
        f"(?P<yesterday>{language.yesterday})" if language.yesterday else "",
    ]
    return re.compile(f"{start}(?:{'|'.join(filter(None, phrases))}){end}{_NOT_AN_AGE}", re.I)


def _age_in(match: re.Match[str]) -> Age:
    said = {name: words for name, words in match.groupdict().items() if words}
    for name, age in (("now", (0, 60)), ("today", (0, DAY)), ("yesterday", (DAY, 2 * DAY))):
        if name in said:
            return Age(*age)
    digits = _DIGITS.match(said.pop("acount", None) or said.pop("bcount", ""))
    unit = _UNIT_SECONDS[int(next(iter(said))[1])]
    if not digits:
        return Age(unit, 11 * unit)  # "an hour", "a few days"
    return Age(int(digits[0]) * unit, (int(digits[0]) + 1) * unit)
