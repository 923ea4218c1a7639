"""Which words of a label name something, and whether two labels name the same."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache

from pagequilt.engine.currencies import CURRENCY
from pagequilt.engine.following.names import vocabulary
from pagequilt.engine.vectors import words

MAX_LABEL = 160  # characters

_NUMBER = r"\d+(?:[ '’.,]\d+)*"
_PRICE = re.compile(
    rf"{CURRENCY}\.? ?{_NUMBER}|(?<!\d){_NUMBER}(?:[.,][-–])? ?{CURRENCY}"
    r"|\bR ?\d+[.,]\d\d\b|\d,[-–]"
)
_RANK = re.compile(r"^(?:#\d{1,3}|\d{1,3}[.)]) (?=\D)")
_COUNT = re.compile(r"\((?!(?:19|20)\d\d\))[-+\d., ]+\)")  # a year is part of a name
_SHARE = re.compile(rf"[-−+]?(?<!\d){_NUMBER} ?%")
_TIME = re.compile(
    rf"""(?xi)
    \d{{4}}-\d\d(?:-\d\d)?(?:T[\d:.]+Z?)? | \b\d{{1,4}}[./]\d{{1,2}}[./](?:\d{{1,4}}\b)?
    | \b\d{{1,2}}:\d\d(?::\d\d)?(?:\ ?[ap]\.?m\b\.?)? | \b\d{{1,2}}\ ?[ap]\.?m\b
    | \b(?:utc|gmt|uhr|(?-i:[A-Z]{{1,2}}[DES]T))\b | \d+[年月日時]
    | \b\d+\ ?\w+\.?\ ago\b | \b(?:vor|il\ y\ a|hace|há)\ \d+\ ?\w+
    | \bq[1-4]\ \d{{4}} | \b\d{{4}}\ ?q[1-4]
    | \b\d{{1,2}}(?:st|nd|rd|th|er|\.)?\ (?:de\ |of\ )?(?:{vocabulary.MONTHS})\b\.?(?:,?\ \d{{4}})?
    | \b(?:{vocabulary.MONTHS})\.?\ \d{{1,4}}(?:st|nd|rd|th)?\b(?:,?\ \d{{4}})?
    | \b(?:{vocabulary.WEEKDAYS})\b | \b(?:week|kw|woche|semaine|semana)\ \d+
    """
)
_SHORT_TIME = re.compile(
    rf"(?i)(?:19|20)\d\d|\d{{1,2}}/\d{{1,2}}|\d{{1,2}} ?h|{vocabulary.MONTHS}"
    rf"|(?:{vocabulary.SHORT_DAYS})(?: \d{{1,2}})?"
)
_VERSION = re.compile(r"(?i)\bv?\d+\.\d+\.\d+\b")
_PARTS = re.compile(r"\s[-–—/]\s|[|·•»«–—()\[\]!]|[,:;]\s")
_NEXT_WORD = re.compile(r" ([^\W\d]+)")
_NAME_AFTER_PRICE = re.compile(r"(?i) (?!(?:a|al|je|le|p[aeo]r|pro|(?:in|ex)[ck]l?)\b)[^\W\d]+ \w")
_DIGIT = re.compile(r"\d")
_WEEKDAY = re.compile(rf"(?i)\b(?:{vocabulary.WEEKDAYS})\b")
_COLON = re.compile(r"(?<!\d):(?!//)|：")
_LETTERS = re.compile(r"[^\W\d_]+")


class Likeness(IntEnum):
    OTHER = 0
    RELATED = 1  # a telling word in common
    EXTENDED = 2  # one has all the words of the other, and more
    ANNOTATED = 3  # those further words are set apart, as in brackets
    SAME = 4
    IDENTICAL = 5


def is_price(text: str) -> bool:
    """An amount of money, with few words if any."""
    if len(text) >= 40 or not _DIGIT.search(text) or not (price := _PRICE.search(text)):
        return False
    rest = _LETTERS.findall(_PRICE.sub("", text))
    names_a_thing = len(rest) == 2 and _NAME_AFTER_PRICE.match(text, price.end())
    return len(rest) < 3 and not names_a_thing


def has_price(text: str) -> bool:
    return bool(_DIGIT.search(text) and _PRICE.search(text))


def count_prices(text: str) -> int:
    return len(_PRICE.findall(text))


@lru_cache(4096)
def is_figure(text: str) -> bool:
    """A number, with at most a sign before it and a unit after."""
    if len(text) > 40 or not _DIGIT.search(text) or _RANK.match(text):
        return False
    first = next(letter for letter in text if letter.isalnum())
    unit = _LETTERS.findall(text)
    return (first.isdigit() and len(unit) < 3 and len("".join(unit)) < 7) or is_price(text)


@lru_cache(4096)
def is_time(text: str) -> bool:
    """A date, an hour, a weekday or a version: what a list that rolls on is ordered by."""
    if len(text) > 60:
        return False
    times = _TIME if _DIGIT.search(text) else _WEEKDAY
    rest, count = times.subn(" ", _VERSION.sub("2000-01", text))
    if not count:
        return _SHORT_TIME.fullmatch(text.strip("\u200b .:")) is not None
    beside = (word for word in words(rest) if word not in vocabulary.BESIDE_A_TIME)
    return all(_SHORT_TIME.fullmatch(word) or word.isdigit() for word in beside)


@lru_cache(4096)
def key_of(text: str) -> tuple[str, ...]:
    """The words that name, without the dates, amounts and sales talk that come and go."""
    if is_time(text):
        return tuple(words(text))
    parts = (words(part) for part in _PARTS.split(_undated(text[:MAX_LABEL])))
    kept = (part for part in parts if not _is_sales_talk(part))
    return tuple(word for part in kept for word in part if word != "sale") or tuple(words(text))


@lru_cache(4096)
def can_name(text: str) -> bool:
    return has_words(text) and not _is_sales_talk(words(_undated(text[:MAX_LABEL])))


def has_words(text: str) -> bool:
    """Whether it could name a figure that is no price: "Free" may be a disk's."""
    said = words(text if is_time(text) else _undated(text[:MAX_LABEL]))
    return not is_figure(text) and any(word[0].isalpha() for word in said)


def is_headline(text: str) -> bool:
    """Names are short and last; headlines are long and change."""
    return len(text) > 24 or text.count(" ") > 3


def likeness(old: str, new: str, common: Iterable[str] = ()) -> Likeness:
    """`common` are words that the neighbours' labels have too, which tell nothing."""
    if words(old) == words(new):
        return Likeness.IDENTICAL
    ours, theirs = set(key_of(old)), set(key_of(new))
    shared = ours & theirs
    if ours and (ours == theirs or (shared.difference(common) and (ours ^ theirs) <= {*common})):
        return Likeness.SAME
    if shared and shared in (ours, theirs):
        short, long = (ours, new) if shared == ours else (theirs, old)
        parts = [set(key_of(part)) for part in _PARTS.split(long)]
        is_apart = all(part <= short or part.isdisjoint(short) for part in parts)
        return Likeness.ANNOTATED if is_apart else Likeness.EXTENDED
    return Likeness.RELATED if stems(old) & stems(new) else Likeness.OTHER


def opening_label(line: str) -> str:
    """The words with which a line introduces a fact: "Visitors:", or "Current as of"."""
    line = line[:MAX_LABEL].strip("\u200b\ufeff")
    time, colon = _TIME.search(_VERSION.sub("2000-01", line)), _COLON.search(line)
    label = line[: min(time.start() if time else MAX_LABEL, colon.end() if colon else MAX_LABEL)]
    return label.strip() if (time or colon) and len(label) <= 48 else ""


def uncounted(text: str) -> str:
    """ "Open (12)" is "Open". Not so among products, where that would be the size of a pack."""
    return _COUNT.sub("", text)


def stems(text: str) -> set[str]:
    telling = (word for word in key_of(text) if word not in vocabulary.FILLERS)
    return {word.removesuffix("s")[:6] for word in telling if not word.isdigit()}


def parts_of(title: str) -> list[str]:
    """ "Dune | Bookshop" has two."""
    return [part.strip() for part in re.split(r"\s[-–—:·•»]+(?:\s|$)|\|", title) if part.strip()]


def _undated(text: str) -> str:
    if not _DIGIT.search(text):
        return _WEEKDAY.sub(" ", text)

    def amount(found: re.Match[str]) -> str:
        """One that a name goes on from is part of it: "$25 gift card"."""
        rest = _NEXT_WORD.match(text, found.end())
        is_part = not found.start() and rest and rest[1].lower() not in vocabulary.SALES_TALK
        return found[0] if is_part else " "

    return _RANK.sub(" ", _TIME.sub(" ", _SHARE.sub(" ", _PRICE.sub(amount, text))))


def _is_sales_talk(part: list[str]) -> bool:
    said = {word for word in part if not word.isdigit()}
    return bool(talk := said - vocabulary.SALES_FILLERS) and talk <= vocabulary.SALES_TALK
