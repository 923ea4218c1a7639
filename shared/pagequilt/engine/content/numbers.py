"""The number that a block shows, however its country writes numbers."""

import re
from typing import Literal

from pagequilt.engine.content.ages import without_ages
from pagequilt.engine.content.model import SEAM, Content

DecimalMark = Literal[".", ","]

CURRENCY = r"[$€£¥₹₽₩₺₪₫₴฿₿円元]|\b(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr|zł|Kč|Ft)"
_NUMBER = re.compile(
    rf"""(?x)
    (?P<sign>(?<![\w.,])[-−–])? (?P<before>(?:{CURRENCY})[ \0]*)? (?P<late_sign>(?<!\w)[-−])?
    (?P<digits>
        \d{{1,3}} (?:[ '’]\d{{3}})+ (?!\d) (?:[.,]\d+)?
        | \d+ (?:[.,]\d+)*
        | (?<![\w.,])\.\d+
    )
    (?:\0(?P<cents>\d\d)(?!\d))?  # 9<sup>99</sup>
    (?P<after>(?:[.,][-–])?[ \0]*(?:{CURRENCY})(?![ \0]?\d))?
    """
)
_SEAM_AT_MARK = re.compile(rf"{SEAM}?([.,]){SEAM}?(?=\d)")


def number_in(
    content: Content, label: str = "", decimal_mark: DecimalMark | None = None
) -> float | None:
    """The first number after `label`; with no label, the first price, or else the first number."""
    text = "\n".join(line.text for line in content.lines)
    if label:
        words = (f"{SEAM}?".join(map(re.escape, word)) for word in label.split())
        found = re.search(rf"[\s{SEAM}]*".join(words), text, re.I)
        if not found:
            return None
        text = text[found.end() :]
    text = _SEAM_AT_MARK.sub(r"\1", text).translate({0x66B: ".", 0x66C: ","})
    first = None
    for line in text.split("\n"):
        for match in _NUMBER.finditer(without_ages(line)[0]):
            value = _value_of(match, decimal_mark)
            if value is not None and (label or match["before"] or match["after"]):
                return value
            first = value if first is None else first
    return first


def _value_of(match: re.Match[str], decimal_mark: DecimalMark | None) -> float | None:
    digits = match["digits"]
    mark = decimal_mark or _decimal_mark_of(digits)
    whole, _, fraction = digits.partition(mark) if mark else (digits, "", "")
    groups = re.split(r"\D", whole)
    if not (fraction or "0").isdecimal() or (len(groups) > 1 and len(groups[-1]) != 3):
        return None  # a date or a version
    value = float(f"{''.join(groups)}.{fraction or match['cents'] or 0}")
    return -value if match["sign"] or match["late_sign"] else value


def _decimal_mark_of(digits: str) -> str | None:
    marks = re.findall(r"\D", digits)
    if not marks or marks[-1] not in ".," or marks.count(marks[-1]) > 1:
        return None
    whole, _, last = digits.rpartition(marks[-1])
    groups_thousands = len(marks) == 1 and len(last) == 3 and 0 < len(whole) <= 3 and int(whole)
    return None if groups_thousands else str(marks[-1])
