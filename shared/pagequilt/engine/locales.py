"""Where a page is from, and so how it writes numbers. A test holds the tables to CLDR's."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

DecimalMark = Literal[".", ","]

_COMMA_LANGUAGES = (
    "af az be bg bs ca cs da de el es et eu fi fo fr gl hr hu hy id is it ka kk ky lb lo lt lv mk "
    "nb nl nn no pl pt ro ru sk sl sq sr sv tg tk tr uk uz vi"
)
_POINT_LANGUAGES = (
    "am ar bn cy en fa ga gu he hi ja km kn ko ml mn mr ms mt ne pa sw ta te th ur zh"
)
_EXCEPTIONS: dict[str, tuple[DecimalMark, str]] = {
    "ar": (",", "DZ LB LY MA TN"),
    "de": (".", "CH LI"),
    "en": (",", "AT BE CZ DE DK EE ES FI FR HU ID IT LT LV NL NO PL PT RO SE SI SK UA ZA"),
    "es": (".", "CU DO GT HN MX NI PA PE PR SV US"),
    "it": (".", "CH"),
}
DECIMAL_MARKS: dict[str, DecimalMark] = {
    **dict.fromkeys(_COMMA_LANGUAGES.split(), ","),
    **dict.fromkeys(_POINT_LANGUAGES.split(), "."),
    **{
        f"{language}_{country}": mark
        for language, (mark, countries) in _EXCEPTIONS.items()
        for country in countries.split()
    },
}
_LANGUAGE_TAG = re.compile(r"([a-z]{2})\b(?:-[a-z]{4})?(?:-([a-z]{2})\b)?")
_COUNTRY_DOMAIN = re.compile(r"\w+://[^/?#]*\.([a-z]{2})(?::\d+)?(?:[/?#]|$)")
# Only these can be read in one way. "1.5" and "12.03" may be a version, a date or a time.
_TELLING = re.compile(
    r"(?<![\d.,])\d{1,3}(?:,\d{3})+(\.)\d|(?<![\d.,])\d{1,3}(?:\.\d{3})+(,)\d"
    r"|(?<![\d.,])\d+(,)\d(?:\d(?![\d.,])|\s?[€%°])|(?<![\d.,])0([.,])\d{3}(?![\d.,])"
    r"|[$€£]\s?\d+(\.)\d\d(?!\d)|(?<![\d.,])\d+(\.)\d\d?\s?[€%°$]"
)
_HAS_MARK = re.compile(r"[.,]\d")
_CLEAR_LEAD = 3  # times as many numbers with one mark as with the other


class Locale(Struct, frozen=True, omit_defaults=True):
    language: str = ""
    country: str = ""
    seen_mark: DecimalMark | None = None  # what the page's other numbers use

    @property
    def usual_mark(self) -> DecimalMark | None:
        regional = DECIMAL_MARKS.get(f"{self.language}_{self.country}")
        return regional or DECIMAL_MARKS.get(self.language)


def locale_of(language_tag: str, url: str) -> Locale:
    """The domain's country comes first, since site builders leave `en-US` everywhere."""
    tag = _LANGUAGE_TAG.match(language_tag.strip().lower().replace("_", "-"))
    domain = _COUNTRY_DOMAIN.match(url)
    country = domain[1] if domain else tag[2] if tag and tag[2] else ""
    return Locale(tag[1] if tag else "", country.upper())


def mark_used_in(texts: Iterable[str]) -> DecimalMark | None:
    """The decimal mark of the numbers that leave no doubt, if they agree."""
    with_marks = "\n".join(filter(_HAS_MARK.search, texts))
    marks = Counter("".join(found) for found in _TELLING.findall(with_marks))
    if marks["."] > _CLEAR_LEAD * marks[","]:
        return "."
    return "," if marks[","] > _CLEAR_LEAD * marks["."] else None
