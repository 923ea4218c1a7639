"""Find the numbers in a block, each with its currency or unit and the words around it."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pagequilt.engine.content.model import SEAM, Line
from pagequilt.engine.currencies import CURRENCY, code_of
from pagequilt.engine.locales import Locale
from pagequilt.engine.values import words
from pagequilt.engine.values.model import Figure
from pagequilt.engine.values.numbers import Number, parse_number
from pagequilt.engine.values.patterns import lazy
from pagequilt.engine.values.shown import shown_text

_NEAR = 12  # characters within which a sign stands before its number
_MOST_BEFORE = 400  # characters kept of the words before a figure: a label has at most 200
_MOST_AFTER = 60
_DIGITS = lazy(
    rf"""(?xi) (?=[\d.])
    (?: (?P<moment>
            \d{{4}}-\d\d-\d\d (?:T[\d:.]+)? | \d\d?[/-]\d\d?[/-]\d{{2,4}} | \d\d?:\d\d (?::\d\d)?
            | \d\d?\.\d\d?\.(?:\d{{4}}|\d\d)(?!\d) | (?:[0-2]\d|3[01])\.(?:0\d|1[0-2])\.(?!\d)
            | \d+ (?:st|nd|rd|th|[ ]?[ap]\.?m)\b
            | \d\d?\.? [ ] (?:de[ ])? (?:{words.MONTHS})\b (?:\.?[ ]\d{{4}})?
            | (?:\d{{4}}年)? \d\d?月 (?:\d\d?日)? )
      | \d{{1,3}} (?:[ '’]\d{{3}})+ (?!\d) (?:\0?[.,]\0?\d+)?
      | \d+ (?:\0?[.,]\0?\d+)*
      | (?<![\w.,])\.\d+ )"""
)
_AFTER_A_MONTH = lazy(rf"(?i)\b(?:{words.MONTHS})\.? (?:\d\d?(?:st|nd|rd|th)?,? )?\Z")
_IN_A_NAME = lazy(r"(?:[A-Za-zÀ-ɏЀ-ӿ]-?|[#№_])\Z")  # B7, Covid-19, #3
_SIGN_BEFORE = lazy(rf"(?:(?<![\w%])(-))?({CURRENCY}|\bR(?= ?\d))\.?[ \0]*(-)?(?=[\d.])")
_RAND = lazy(r"\d+[.,]\d\d|\d{1,3}[ ,]\d{3}|\d{3,}(?![\w-]| \w)")
_SIGN_AFTER = lazy(rf"(?:\0?[.,:]\0?[-–—]{{1,2}})?[ \0]*({CURRENCY})")
_ROUND = lazy(r"\0?[.,:]\0?[-–—]{1,2}")  # 20,-
_MINUS = lazy(r"(?:^|[\n\t(:]|[^\d ] )\0?[-–]\0?\Z")
_CENTS = lazy(r"(?P<gap>[ \0]?[.,][ \0]?|[ \0])(?P<cents>\d\d)(?![\d%]|[.,:/]\d|[ \0]%)")
_CENTS_AFTER_SIGN = lazy(r"(?P<gap>[ \0]?[.,]?)(?P<cents>\d\d)(?![\d%]|[.,:/]\d|[ \0]%)")
_THOUSANDS = lazy(r" \d{3}(?!\d)")
_WORD = lazy(r"[ \0]?[^\W\d]")
_COUNTED = lazy(rf"[ \0]?(?!(?:{words.AFTER_CENTS})\b)[a-zà-ÿа-я]|[ \0]?(?i:{words.COUNTS})")
_WORD_BEFORE = lazy(r"[^\W\d] \Z")
_TWO_DECIMALS = lazy(r"[.,]\0?\d\d\Z")
_RAISED_DIGIT = lazy(r"\0(\d)(?![\d%]|[.,]\d| ?[a-z]{3})")
_SCALES = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9, "bn": 1e9, "万": 1e4, "億": 1e8, "亿": 1e8}
_SCALE = lazy(r"(?:bn|[kKMB])\b|[万億亿]")
_PER = rf"[ \0]?(?:/[ \0]?|(?:{words.PER}) )(?:\d+ ?)?[^\W\d]+[²³]?"
_PRICE_UNIT = lazy(rf"(?i)\.?\*?{_PER}")
_UNIT = lazy(rf"[ \0]?(?:%|‰|°[ \0]?[CF]?\b|°|℃|℉|(?:{words.UNITS})(?:/\w+)?(?!\w))")


class _Found(NamedTuple):
    start: int
    end: int
    number: Number
    text: str
    sign: str
    unit: str | None


def figures_in(
    lines: Sequence[Line], locale: Locale, raised: Collection[str] = ()
) -> tuple[Figure, ...]:
    """`raised` has the digits that the markup sets apart as cents, as in `<sup>99</sup>`."""
    text, struck = shown_text(lines)
    found = list(_Scanner(text, locale, raised).scan())
    struck_places = {place for span in struck for place in span}
    figures = []
    for index, each in enumerate(found):
        since = found[index - 1].end if index else 0
        until = found[index + 1].start if index + 1 < len(found) else len(text)
        after = re.split("[\n\t]", text[each.end : min(until, each.end + _MOST_AFTER)])[0]
        digit = next(at for at in range(each.start, each.end) if text[at].isdigit())
        figures.append(
            Figure(
                number=each.number.amount,
                text=each.text,
                before=_cut(text[since : each.start]).replace(SEAM, ""),
                after=after.replace(SEAM, ""),
                currency=code_of(each.sign, locale) if each.sign else None,
                sign=each.sign,
                unit=each.unit,
                is_struck=digit in struck_places,
                decimal_mark=each.number.decimal_mark,
                readings=each.number.readings,
            )
        )
    return tuple(figures)


def _cut(between: str) -> str:
    """Keeps both ends: a label is next to its figure, or heads the words that lead to it."""
    if len(between) <= 2 * _MOST_BEFORE:
        return between
    return f"{between[:_MOST_BEFORE]}\n{between[-_MOST_BEFORE:]}"


class _Scanner:
    def __init__(self, text: str, locale: Locale, raised: Collection[str]) -> None:
        self._text = text
        self._locale = locale
        self._raised = raised
        self._done = 0  # the end of the last figure

    def scan(self) -> Iterator[_Found]:
        position = 0
        while digits := _DIGITS.search(self._text, position):
            position = digits.end()
            if not digits["moment"] and (found := self._figure(digits)):
                position = self._done = found.end
                yield found

    def _figure(self, digits: re.Match[str]) -> _Found | None:
        text, (start, end) = self._text, digits.span()
        written = digits[0].replace(SEAM, "")
        lead = text[max(self._done, start - 2 * _NEAR) : start]
        prefix = self._sign_before(start)
        if not prefix and _IN_A_NAME.search(lead):
            return None
        # Fuel costs 1,75<sup>9</sup>. Any other raised digit there is a footnote's.
        if _TWO_DECIMALS.search(written) and (raised := _RAISED_DIGIT.match(text, end)):
            if raised[1] == "9":
                written += "90"  # with four decimals, the mark is in no doubt
            end = raised.end()
        cents = self._cents(written, lead, end, has_sign=bool(prefix))
        scale = None if cents else _SCALE.match(text, end)
        end = cents.end() if cents else scale.end() if scale else end
        suffix = self._sign_after(written, end, has_sign=bool(prefix))
        if suffix:
            end = suffix.end()
            cents = cents or self._cents_after_sign(written, end)
            end = max(end, cents.end()) if cents else end
        elif dash := _ROUND.match(text, end):
            end = dash.end()
        sign = suffix[1] if suffix else prefix[2] if prefix else ""
        if not sign and _AFTER_A_MONTH.search(lead) and written.isdigit():
            return None

        currency = code_of(sign, self._locale) if sign else None
        number = parse_number(written, cents["cents"] if cents else "", currency, self._locale)
        if number is None:
            return None
        is_negative = bool(prefix and (prefix[1] or prefix[3]))
        if prefix:
            start = prefix.start()
        elif _MINUS.search(lead) or (self._done and lead == " -" and text[end : end + 1] == "%"):
            start, is_negative = text.rindex(lead.rstrip(SEAM)[-1], 0, start), True
        number = number.times((_SCALES[scale[0]] if scale else 1) * (-1 if is_negative else 1))

        unit = (_PRICE_UNIT if sign else _UNIT).match(text, end)
        end = unit.end() if unit else end
        shown = self._joined(start, end, cents, written).replace(SEAM, "")
        return _Found(start, end, number, shown, sign, _unit_name(unit[0], sign) if unit else None)

    def _sign_before(self, start: int) -> re.Match[str] | None:
        for found in _SIGN_BEFORE.finditer(self._text, max(self._done, start - _NEAR), start + 2):
            # The rand's sign is also in names, such as "Canon R5".
            is_name = found[2] == "R" and not _RAND.match(self._text, start)
            if found.end() == start and not is_name:
                return found
        return None

    def _sign_after(self, written: str, end: int, *, has_sign: bool) -> re.Match[str] | None:
        """A sign between two numbers may belong to either: "Phone 15 $999", "9 € 12 reviews"."""
        found = _SIGN_AFTER.match(self._text, end)
        if not found:
            return None
        gap = self._text[found.end() : found.end() + 1]
        following = _DIGITS.match(self._text, found.end() + (gap in (" ", SEAM)))
        if has_sign:  # "$5 CAD"
            return found if found[1].isupper() and not following else None
        if not following or _SIGN_AFTER.match(self._text, following.end()):
            return found
        if found[1] in "$£¥₹" or (gap != " " and found[0].startswith(" ") and gap != SEAM):
            return None
        is_theirs = _TWO_DECIMALS.search(following[0]) and not _TWO_DECIMALS.search(written)
        return None if is_theirs else found

    def _cents(self, written: str, lead: str, end: int, *, has_sign: bool) -> re.Match[str] | None:
        """Two digits that stand apart from the whole: `149 <sup>99</sup> €`, `118, 99 €`."""
        text = self._text
        found = _CENTS.match(text, end)
        if not found or re.search(r"[.,]\d\d?$", written):
            return None
        if found["cents"] in self._raised:
            return found
        has_gap = " " in found["gap"]
        if not has_sign and _SIGN_AFTER.match(text, found.end()):
            # "Phone 15 99 €" has no cents.
            is_named = _WORD_BEFORE.search(lead) and not words.PRICE.search(lead)
            return None if found["gap"] == " " and is_named else found
        if has_sign:  # nor has "$200 12 bids"
            return None if (_WORD if has_gap else _COUNTED).match(text, found.end()) else found
        return None if has_gap else found

    def _cents_after_sign(self, written: str, end: int) -> re.Match[str] | None:
        """France writes `149€99`."""
        found = _CENTS_AFTER_SIGN.match(self._text, end)
        if not found or re.search(r"[.,]\d\d?$", written):
            return None
        if _SIGN_AFTER.match(self._text, found.end()):
            return None
        if found["gap"] == " " and _THOUSANDS.match(self._text, found.end()):
            return None  # "15 243 Kč 21 777 Kč"
        is_other = (_WORD if " " in found["gap"] else _COUNTED).match(self._text, found.end())
        return found if found["cents"] in self._raised or not is_other else None

    def _joined(self, start: int, end: int, cents: re.Match[str] | None, written: str) -> str:
        """The figure's text, with a decimal mark where only the layout showed one."""
        text = self._text
        if not cents or not text[cents.start() - 1].isdigit():
            return text[start:end]
        usual = self._locale.seen_mark or self._locale.usual_mark or "."
        unused = "," if "." in written else "." if "," in written else usual
        mark = cents["gap"].strip(f" {SEAM}") or unused
        return f"{text[start : cents.start()]}{mark}{text[cents.start('cents') : end]}"


def _unit_name(written: str, sign: str) -> str:
    name = written.replace(SEAM, "").strip(" .*")
    if sign:  # "per kg" and "/ kg" are the same
        return "/" + (name[1:] if name[0] == "/" else name.partition(" ")[2]).strip()
    return name.replace(" ", "").replace("℃", "°C").replace("℉", "°F")
