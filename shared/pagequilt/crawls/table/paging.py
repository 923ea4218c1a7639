"""Which pages belong to one list, and which links lead on through it."""

import re
from urllib.parse import parse_qsl, urlsplit

_PAGE_NUMBER = re.compile(r"(?:page|index)?[-_/]?(\d*)(?:\.html?|/)?$")
_PAGING_PARAMETER = re.compile(
    r"^(?:p|pg|pn)$|pag(?:e|ina)(?!_?size)|seite|offset|start|skip|from|after|cursor|next", re.I
)
_FIRST = ("", "0", "1")


def list_of(url: str) -> str:
    """The same for all pages of one list."""
    return _PAGE_NUMBER.sub("", url.partition("?")[0]).rstrip("/")


def is_later_page(link: str, of: str) -> bool:
    """Whether it is a page of the same list, past the first. Another order or a filter is not."""
    if list_of(link) != list_of(of):
        return False
    parts = urlsplit(link)
    places = [value for name, value in parse_qsl(parts.query) if _PAGING_PARAMETER.search(name)]
    if parts.path != urlsplit(of).path:
        places += _PAGE_NUMBER.findall(parts.path)
    return any(place not in _FIRST for place in places)
