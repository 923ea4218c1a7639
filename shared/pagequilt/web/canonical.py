"""When two URLs name the same page."""

import re
from collections.abc import Collection
from string import ascii_letters, digits
from typing import NamedTuple

ROUTES = ("/", "!")  # a fragment that starts with one of these chooses what a script shows

_UNRESERVED = frozenset(ascii_letters + digits + "-._~")
_ESCAPE = re.compile(r"%([0-9a-fA-F]{2})")
_TRACKING = re.compile(r"utm_\w+|(?:fb|g|d|ms|y|tt|tw)cl?k?id|[gw]braid|mc_[ce]id|igshid|_g[al]")
_SESSION = re.compile(
    r"(?:php|j|asp|asp\.net_)?sess(?:ion)?[_-]?id[a-z]*|cfid|cftoken|oscsid|zenid"
)
# These also name stories and conference sessions, so the value must look random.
_SESSION_IF_RANDOM = ("sid", "session", "sess")
_SESSION_IN_PATH = re.compile(r";(?:j?sessionid|phpsessid|sid)=[^/;]*|/\(S\(\w+\)\)(?=/)", re.I)
_SERVER_SESSIONS = ("phpsessid", "jsessionid", "cfid", "cftoken")
# Letters and digits that alternate, unlike in `spring2027`; or more of either than people write.
TOKEN = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?<![a-z\d])(?=[a-z\d]{8})(?:[a-z]+\d+[a-z]|\d+[a-z]+\d|\d{9}|[a-z\d]{24})[a-z\d]*",
    re.I,
)


class Canonical(NamedTuple):
    url: str  # what to ask the site for
    key: str  # the same for all spellings of the page
    had_session: bool


def without_anchor(url: str) -> str:
    page, _, fragment = url.partition("#")
    return url if fragment.startswith(ROUTES) and len(fragment) > 1 else page


def canonical(url: str, session_parameters: Collection[str] = ()) -> Canonical:
    """`url` is absolute and in a browser's normal form."""
    address, mark, route = without_anchor(url).partition("#")
    path, _, query = address.partition("?")
    path, sessions = _SESSION_IN_PATH.subn("", path)
    pairs = []
    for pair in query.split("&"):
        name, _, value = pair.partition("=")
        if name in session_parameters or _is_session(name.lower(), value):
            sessions += 1
        elif pair and not _TRACKING.fullmatch(name.lower()):
            pairs.append(pair)

    def spelt(ordered: list[str]) -> str:
        return f"{path}{'?' if ordered else ''}{'&'.join(ordered)}{mark}{route}"

    # The order of a repeated name's values can matter, and the sort keeps it.
    key = spelt(sorted(pairs, key=lambda pair: pair.partition("=")[0]))
    return Canonical(spelt(pairs), _ESCAPE.sub(_plain_escape, key), bool(sessions))


def _is_session(name: str, value: str) -> bool:
    if name in _SERVER_SESSIONS:
        return True
    named = name in _SESSION_IF_RANDOM or _SESSION.fullmatch(name)
    return bool(named and TOKEN.fullmatch(value))


def _plain_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16))
    return character if character in _UNRESERVED else escape[0].upper()
