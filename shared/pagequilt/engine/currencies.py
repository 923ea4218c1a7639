"""How currencies are written, and their ISO 4217 codes."""

import re

from pagequilt.engine.locales import DecimalMark, Locale

# Codes that are also English words (ALL, TOP, CUP) or chips (AMD) are left out.
_PLAIN_CODES = (
    "AED ARS AZN BAM BGN BHD BOB BYN CLP COP CRC DKK DOP DZD EGP GTQ HKD ISK JOD KWD LKR MAD MDL "
    "MKD MXN NOK NPR NZD OMR PKR PYG QAR SEK TND UYU UZS XAF XOF BTC"
)
_SIGNS = {
    **dict.fromkeys(_PLAIN_CODES.split(), ""),
    "AED": "د.إ Dhs",
    "AUD": "A$ AU$",
    "BDT": "৳ Tk",
    "BGN": "лв",
    "BRL": "R$",
    "BTC": "₿",
    "CAD": "C$ CA$ CDN$",
    "CHF": "Fr. SFr.",
    "CNY": "元 CN¥ RMB",
    "CZK": "Kč",
    "EGP": "ج.م جنيه E£",
    "EUR": "€ Euro euro euros Eur eur евро",
    "GBP": "£",
    "GEL": "₾",
    "GHS": "₵ GH₵",
    "HKD": "HK$",
    "HUF": "Ft",
    "IDR": "Rp",
    "ILS": '₪ ש"ח ש״ח NIS',
    "INR": "₹",
    "JPY": "円",
    "KES": "KSh Ksh",
    "KRW": "₩ ￦ 원",
    "KWD": "د.ك KD",
    "KZT": "₸ тг тенге",
    "MXN": "MX$",
    "MYR": "RM",
    "NGN": "₦",
    "NZD": "NZ$",
    "PEN": "S/ S/.",
    "PHP": "₱",
    "PLN": "zł Zł",
    "RON": "lei Lei LEI",
    "RSD": "din дин",
    "RUB": "₽ руб рублей рубля р.",
    "SAR": "ر.س",
    "SGD": "S$",
    "THB": "฿ บาท",
    "TRY": "₺ TL",
    "TWD": "NT$",
    "UAH": "₴ грн",
    "USD": "US$ U$S dollars",
    "VND": "₫ đ VNĐ",
    "ZAR": "",
}
CODES = {sign: code for code, signs in _SIGNS.items() for sign in (code, *signs.split())}
del CODES["PHP"]  # more often the language

# Signs that several countries use, by country or language. "" is for a page that names neither.
_SHARED = {
    "$": "AR:ARS AU:AUD CA:CAD CL:CLP CO:COP HK:HKD MX:MXN NZ:NZD SG:SGD TW:TWD US:USD UY:UYU "
    "es:$ :USD",
    "¥": "CN:CNY zh:CNY :JPY",
    "元": "TW:TWD HK:HKD :CNY",
    "kr": "DK:DKK IS:ISK NO:NOK SE:SEK da:DKK is:ISK nb:NOK nn:NOK no:NOK sv:SEK :kr",
    "Rs": "IN:INR LK:LKR NP:NPR PK:PKR :Rs",
}
_SAME_SIGN = {"＄": "$", "￥": "¥", "Kr": "kr", "₨": "Rs", "US $": "US$", "R": "ZAR"}
_PLACES = {
    sign: dict(each.split(":") for each in places.split()) for sign, places in _SHARED.items()
}
# Nobody prices in thousandths of these, so three digits after a mark are thousands.
_SMALL = "ARS CLP COP CZK HUF IDR INR ISK JPY KRW KZT NGN PKR PYG RSD RUB UZS VND Rs $ kr"
_WITH_POINT = "AUD BHD BTC CAD CHF CNY GBP HKD ILS JOD KWD MXN MYR NZD OMR SGD THB TWD USD"
_ALWAYS_THOUSANDTHS = frozenset({"BHD", "BTC", "JOD", "KWD", "OMR"})

_LETTER = "A-Za-zÀ-ɏЀ-ӿ"  # of scripts that put spaces between words


def _pattern_of(signs: list[str]) -> str:
    words = [sign for sign in signs if len(sign) > 1 or re.match(f"[{_LETTER}]", sign)]
    spelt = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    symbols = "".join(sign for sign in signs if sign not in words)
    return rf"(?:(?<![{_LETTER}])(?:{spelt})(?![{_LETTER}])|[{symbols}])"


CURRENCY = _pattern_of([sign for sign in {*CODES, *_SHARED, *_SAME_SIGN} if sign != "R"])


def code_of(sign: str, locale: Locale) -> str:
    """The ISO code, or the sign itself where the page does not say which country's it is."""
    sign = _SAME_SIGN.get(sign, sign)
    if places := _PLACES.get(sign):
        keys = (locale.country, locale.language)
        return next((places[key] for key in keys if key and key in places), places[""])
    return CODES[sign]


def is_decimal_mark(mark: DecimalMark, currency: str | None, locale: Locale) -> bool | None:
    """Whether the mark of `1,659` or `1.659` starts a fraction. None if nothing settles it."""
    if currency in _SMALL.split():
        return False
    if locale.seen_mark:
        return mark == locale.seen_mark
    if currency in _ALWAYS_THOUSANDTHS:
        return mark == "."
    with_point = currency in _WITH_POINT.split()
    if with_point and mark == ",":
        return False
    if locale.usual_mark is None:
        return None
    if mark != locale.usual_mark:
        return False
    # A shop in euros may well say that it is English, and still write "1.299 €".
    return True if currency is None or with_point == (mark == ".") else None
