"""Spider traps: parts of a site that make up new URLs without end."""

import re
from collections import Counter
from collections.abc import Iterable

from pagequilt.web.noise import TOKEN

TRAPS = ("calendar", "endless-sequence", "long-url", "parameters", "repeating-path", "session-id")
TRAPS_AHEAD = ("calendar", "endless-sequence")  # these may leave real pages unread

MAX_LINK_LENGTH = 2000  # characters; the sitemap protocol stops at 2,048
MAX_REPEATS = 3  # of one name in a URL
# How many pages in a row may show nothing new but numbers. A calendar with one event a year
# is still followed.
MAX_SAME_DATES = 12
MAX_SAME_VARIANTS = 3
MAX_SAME_STEPS = 500

_SEPARATOR = re.compile(r"[/?&;]|%(?:25)*(?:2F|3F|26)", re.I)
_DATED = re.compile(
    r"(?<!\d)(?:19|2\d)\d\d(?:[-/_.](?:0?[1-9]|1[0-2])|(?:0[1-9]|1[0-2])[0-3]\d)(?!\d)"
    r"|(?<![a-z])(?:cal|calendar|date|day|week|month|year)[=/-].*\d",
    re.I,
)
_NAMES_A_SESSION = re.compile(r"[?&](?:sid|\w*sess\w*)=", re.I)
_DIGITS_AND_SPACES = b"0123456789 \n"


def trap_in(url: str) -> str:
    """The trap that the URL alone gives away, if any."""
    if len(url) > MAX_LINK_LENGTH:
        return "long-url"
    is_plain = not ("?" in url or "&" in url or ";" in url or "%" in url)  # and quicker to split
    parts = (url.split("/") if is_plain else _SEPARATOR.split(url))[3:]
    if len(parts) - len(set(parts)) >= MAX_REPEATS:
        names = Counter(part for part in parts if part and not part.isdigit())
        if max(names.values(), default=0) > MAX_REPEATS:
            return "repeating-path"
    return "repeating-path" if url.count("/") > 50 else ""


def without_numbers(content: bytes) -> bytes:
    return content.translate(None, _DIGITS_AND_SPACES)


def trap_ahead(url: str, sameness: int, new_links: int) -> str:
    """The trap that a link leads deeper into, after `sameness` pages with nothing new."""
    if sameness >= MAX_SAME_DATES and _DATED.search(url):
        return "calendar"
    return "endless-sequence" if sameness >= MAX_SAME_STEPS and new_links <= 2 else ""


def trap_behind(url: str, original: str, sameness: int) -> str:
    """The trap, if any, that explains why this URL has the same content as `original`."""
    if TOKEN.sub("", url) == TOKEN.sub("", original):
        return "session-id"
    if url.partition("?")[0] != original.partition("?")[0]:
        return ""
    if _random_difference(url, original):
        return "session-id"
    # Page numbers get the benefit of the doubt: some pages differ in their links alone.
    numbered = re.sub(r"\d+", "", url) == re.sub(r"\d+", "", original)
    if numbered and sameness < MAX_SAME_VARIANTS:
        return ""
    if _NAMES_A_SESSION.search(url):
        return "session-id"
    return "calendar" if _DATED.search(url) else "parameters"


def session_parameter(url: str, original: str, links: Iterable[str]) -> str | None:
    """The parameter to drop from now on, given two URLs of one content and that page's links.

    Two products can look alike too, but only a session has one value in all of a page's links.
    """
    name = _random_difference(url, original)
    carried = [pair for link in set(links) for pair in _pairs(link) if pair.startswith(f"{name}=")]
    return name if len(carried) > 1 and len(set(carried)) == 1 else None


def _pairs(url: str) -> set[str]:
    return set(filter(None, url.partition("?")[2].split("&")))


def _random_difference(url: str, other: str) -> str | None:
    """The one parameter in whose random value two URLs differ."""
    differing = [pair.partition("=") for pair in _pairs(url) ^ _pairs(other)]
    names = {name for name, _, _ in differing}
    if len(names) == 1 and all(TOKEN.fullmatch(value) for _, _, value in differing):
        return names.pop()
    return None
