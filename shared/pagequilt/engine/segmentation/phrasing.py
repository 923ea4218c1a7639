"""Making a name of a page's words, and telling which words are none."""

import re
from collections.abc import Iterable
from itertools import islice

from pagequilt.engine.following.names.vocabulary import MONTHS
from pagequilt.engine.following.names.wording import has_price, has_words, is_time, uncounted
from pagequilt.engine.segmentation.wording import ORNAMENTS
from pagequilt.engine.shortening import shorten

MAX_TITLE = 60  # characters
_MOST_LISTED = 3
_SPACE_BEFORE_STOP = re.compile(r" (?=[,.:;](?: |$))|\xad")
# From where a heading tells the date or the time, a count, or what to press.
_PASSING = re.compile(
    r"(?:\b(?:as o[fn]|(?:last )?updated|for|on|of|stand|vom|am|du)\b[ :]*)?"
    rf"(?:\b\d\d?:\d\d|\b\d\d?[/.]\d\d?[/.]20\d\d|\b20\d\d-\d\d-|\b\d\d?\.? (?:{MONTHS})\b"
    rf"|\b(?:{MONTHS}) \d\d?\b|\(?\bclick (?:here|to)\b|\([\d,.]+ [a-z]{{4,}}s\)).*",
    re.I,
)
_RATE = re.compile(r"[\d., ]*[A-Za-z]{1,4}/[a-z]{1,3}")  # such as "12 km/h", or its unit alone
# What a control, a state or a credit says.
_NO_NAME = re.compile(
    r"\W*(?:(?:read |see |show |view |learn )?(?:more|all)|prev(?:ious)?|next|back|close|loading"
    r"|(?:open|close|toggle|skip to|jump to|back to) [\w ]{1,20}(?:menu|navigation|content|top)"
    r"|(?:toggle|skip to|back to) \w+|(?:sign|log) ?(?:in|out)|new"
    r"|neu|nouveau|mehr|weiter|zurück|schließen|suivant|précédent|fermer)\W*"
    r"|(?:.* )?©.*|[a-zÀ-ÿ]",
    re.I,
)


def tidy(name: str) -> str:
    name = _PASSING.sub("", uncounted(" ".join(name[: 4 * MAX_TITLE].split())))
    name = _SPACE_BEFORE_STOP.sub("", name).strip(f"{ORNAMENTS},-=")
    return name + "".join(b for a, b in ("[]", "»«") if name.count(a) > name.count(b))


def is_name(text: str) -> bool:
    is_a_value = is_time(text) or has_price(text) or _RATE.fullmatch(text)
    return has_words(text) and not is_a_value and not _NO_NAME.fullmatch(text)


def listed(names: Iterable[str], room: int = MAX_TITLE) -> str:
    """The first few that fit."""
    wanted = [*islice(dict.fromkeys(filter(is_name, map(tidy, names))), _MOST_LISTED + 1)]
    count = min(len(wanted), _MOST_LISTED)
    while count > 1 and len(", ".join(wanted[:count])) >= room:
        count -= 1
    return ", ".join(each.rstrip(".…") for each in wanted[:count]) + "…" * (len(wanted) > count)


def joined(owner: str, what: str) -> str:
    """ "Dune: price". The owner gives way, so that two facts of one product still differ."""
    what = shorten(tidy(what), MAX_TITLE // 2 if owner else MAX_TITLE)
    if {what, f"{what}s"} & {*owner.lower().split()} or (what == "text" and owner.endswith("?")):
        return shorten(tidy(owner), MAX_TITLE)
    if not owner:
        return what[:1].upper() + what[1:]
    return f"{shorten(tidy(owner), MAX_TITLE - len(what) - 2)}: {what}"
