"""When two URLs name the same page."""

import re
from collections.abc import Collection
from string import ascii_letters, digits
from typing import NamedTuple

from pagequilt.web.noise import SESSION_IN_PATH, Noise, noise_in

ROUTES = ("/", "!")  # a fragment that starts with one of these chooses what a script shows

_UNRESERVED = frozenset(ascii_letters + digits + "-._~")
_MAY_VARY = re.compile("[?#%;(]")  # most links have none of these, and so one spelling
_ESCAPE = re.compile(r"%([0-9a-fA-F]{2})")


class Canonical(NamedTuple):
    url: str  # what to ask the site for
    key: str  # the same for all spellings of the page
    had_session: bool


def without_anchor(url: str) -> str:
    page, _, fragment = url.partition("#")
    return url if fragment.startswith(ROUTES) and len(fragment) > 1 else page


def canonical(url: str, session_parameters: Collection[str] = ()) -> Canonical:
    """`url` is absolute and in a browser's normal form."""
    if not _MAY_VARY.search(url):
        return Canonical(url, url, had_session=False)
    url = without_anchor(url)
    address, mark, route = url.partition("#")
    path, _, query = address.partition("?")
    path, sessions_in_path = SESSION_IN_PATH.subn("", path)
    pairs = [
        (pair, Noise.SESSION if _name_of(pair) in session_parameters else noise_in(pair))
        for pair in query.split("&")
        if pair
    ]
    found = {noise for _, noise in pairs}

    def spelt(ordered: list[str]) -> str:
        return f"{path}{'?' if ordered else ''}{'&'.join(ordered)}{mark}{route}"

    if Noise.SIGNATURE not in found:
        url = spelt([pair for pair, noise in pairs if noise not in (Noise.TRACKING, Noise.SESSION)])
    # The order of a repeated name's values can matter, and the sort keeps it.
    naming = sorted((pair for pair, noise in pairs if noise in (None, Noise.LIKELY)), key=_name_of)
    key = _ESCAPE.sub(_plain_escape, spelt(naming))
    return Canonical(url, key, had_session=bool(sessions_in_path) or Noise.SESSION in found)


def _name_of(pair: str) -> str:
    return pair.partition("=")[0]


def _plain_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16))
    return character if character in _UNRESERVED else escape[0].upper()
