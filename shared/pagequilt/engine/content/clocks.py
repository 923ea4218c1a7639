"""Lines that show the time of the request, as "Server time: 14:03:22" does.

A time is a clock only if it was the time of the fetch in both versions, in one time zone. An hourly
boat or backup can keep step with hourly checks, so its label and its block must agree too.
"""

import re
from datetime import UTC, datetime
from itertools import groupby, islice, pairwise, product
from typing import NamedTuple
from urllib.parse import unquote_plus

from msgspec.structs import replace

from pagequilt.durations import DAY, HOUR
from pagequilt.engine.content.gist import Gists
from pagequilt.engine.content.model import Content, Line, plain

Fetches = tuple[float, float]  # when the old version was last seen, and when the new one
Pair = tuple[str, str]  # a word, number or time of the old line, and the new one's

_BEHIND, _AHEAD = 30, 3  # seconds by which a clock may differ from the end of its fetch
_MINUTE_BEHIND = 70  # for one without seconds
_MOST_LINES = 12  # of each version, that hold the present minute
_LARGE = 12  # lines, from which a block is taken for a page
_LONGEST_LABEL = 60
_ZONES = (*range(-12, 15), -9.5, -3.5, -2.5, 3.5, 4.5, 5.5, 5.75, 6.5, 9.5, 10.5)
_TIME = r"(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?(?:\s?([ap])\.?m\b)?"
_A_TIME = re.compile(_TIME, re.I)
_TOKEN = re.compile(rf"{_TIME}|\d+(?:st|nd|rd|th)?|[^\W\d]+|\W", re.I)
_STAMP = re.compile(r"\b(20\d\d)(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)\b")
_DATE_FIELDS = "%d %m %y %Y %a %A %b %B"
_BESIDE_A_TIME = re.compile(
    r"(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)"
    r"(?:r?uary|ch|il|e|y|ust|t?ember|ober|(?:s|nes|rs|ur)?day)?|(?-i:[A-Z]{1,3}T|UTC|T|Z)|[ap]m"
    r"|at|st|nd|rd|th|local|time|today|is|as|of|last|updated|refreshed|on",
    re.I,
)
# At the start of a phrase only, since "The next boat is now 14:30" is about a boat.
_ABOUT_NOW = re.compile(
    r"(?<!\w )\b(?:the |this )?(?:(?:server|current|system) (?:local )?(?:date|time)"
    r"|time (?:now|is)|it is (?:now|currently)|page (?:was )?(?:generated|rendered)"
    r"|serverzeit|aktuelle (?:uhr)?zeit|il est)\b",
    re.I,
)
_ABOUT_AN_EVENT = re.compile(
    r"\b(?:last(?! (?:updat|refresh|check))|latest|next|due|until|deadline|kick|depart|arriv"
    r"|leaves|open(?:s|ed|ing)|clos(?:es|ed|ing)|starts|started|begins|end(?:s|ed)\b|finish|expir)",
    re.I,
)


class _Setting(NamedTuple):
    above: str  # the line that may be a time's label
    is_large: bool


def with_clocks_moved(old: Content, new: Content, fetches: Fetches, *, is_page: bool) -> Content:
    """The old version, with its clocks showing what the new one's do.

    A block that is nothing but a clock and its label was picked for it, and stays as it is.
    """
    if len(new.lines) < (2 if is_page else 3) or not (later := _with_minute(new, fetches[1])):
        return old
    earlier, gists = _with_minute(old, fetches[0]), Gists()
    is_large = is_page or len(new.lines) >= _LARGE
    moved = {
        was: retold
        for was, now in product(earlier, later)
        if was not in later and now not in earlier
        if (retold := _moved(was, now, fetches, _Setting(later[now], is_large)))
        if gists.read_the_same([retold], [now])
    }
    return replace(old, lines=tuple(moved.get(line, line) for line in old.lines)) if moved else old


def without_clocks(content: Content, fetched_at: float) -> list[Line]:
    """One version's lines, alike at whatever time they were fetched."""
    stopped = {
        line: _stopped(line, fetched_at, _Setting(above, is_large=True))
        for line, above in _with_minute(content, fetched_at).items()
    }
    return [stopped.get(line, line) for line in content.lines]


def _stopped(line: Line, fetched_at: float, setting: _Setting) -> Line:
    text = plain(line.text)
    tokens = _tokens(f"{text} {_links_of(line)}")
    for time in tokens:
        for zone in _zones_of(time, fetched_at):
            today = _date_words(fetched_at + zone * HOUR)
            if _is_no_coincidence((time, time), text, today, setting):
                return replace(line, text=_undated(tokens, fetched_at, today), links=(), times=())
    return line


def _undated(tokens: list[str], fetched_at: float, today: list[str]) -> str:
    """Without the time of the fetch, and the date that stands right beside it."""

    def is_of_the_moment(token: str) -> bool:
        return token in " ,.-/T" or _bare(token) in today or bool(_zones_of(token, fetched_at))

    runs = [[*run] for _, run in groupby(tokens, is_of_the_moment)]
    return "".join("".join(run) for run in runs if not any(_zones_of(t, fetched_at) for t in run))


def _with_minute(content: Content, fetched_at: float) -> dict[Line, str]:
    """Each with the line above it. A quick test, which most blocks fail."""
    minutes = {int(fetched_at + off) // 60 for off in (-_BEHIND, _AHEAD)}
    marks = {f":{(minute + part) % 60:02}" for minute in minutes for part in (0, 30, 45)}
    marks = {mark for mark in marks if mark in content.text}
    shown = (
        (line, plain(above.text))
        for above, line in pairwise((Line(""), *content.lines))
        if ":" in line.text and _shows(plain(line.text), marks, fetched_at)
    )
    return dict(islice(shown, _MOST_LINES)) if marks else {}


def _shows(text: str, marks: set[str], fetched_at: float) -> bool:
    times = _A_TIME.finditer(text) if any(mark in text for mark in marks) else ()
    return any(f":{time[2]}" in marks and _zones_of(time[0], fetched_at) for time in times)


def _moved(old: Line, new: Line, fetches: Fetches, setting: _Setting) -> Line | None:
    words, links = (
        _paired(plain(old.text), plain(new.text)),
        _paired(_links_of(old), _links_of(new)),
    )
    running = _running({*words, *links}, plain(new.text), fetches, setting)
    if not (words and running):
        return None

    def moves(was: str, now: str) -> bool:
        return was == now or (was, now) in running or (_bare(was), _bare(now)) in running

    text = "".join(now if moves(was, now) else was for was, now in words)
    return replace(
        old,
        text=new.text if text == plain(new.text) else text,
        links=new.links if links and all(moves(*pair) for pair in links) else old.links,
        times=new.times,
    )


def _tokens(text: str) -> list[str]:
    return [token[0] for token in _TOKEN.finditer(text)]


def _paired(old: str, new: str) -> list[Pair]:
    before, after = _tokens(old), _tokens(new)
    return list(zip(before, after, strict=True)) if len(before) == len(after) else []


def _links_of(line: Line) -> str:
    """They may have the time too, as in `?from=20270104140322`."""
    return _STAMP.sub(r"\1 \2 \3 \4:\5:\6", unquote_plus(" ".join(line.links)))


def _running(pairs: set[Pair], line: str, fetches: Fetches, setting: _Setting) -> set[Pair]:
    """The times that moved with the fetches, and the parts of the date that would go with them."""
    running: set[Pair] = set()
    is_sure = False
    for was, now in pairs:
        for zone in _zones_of(was, fetches[0]) & _zones_of(now, fetches[1]) if was != now else ():
            days = [_date_words(at + zone * HOUR) for at in fetches]
            running |= {(was, now), *zip(*days, strict=True)}
            is_sure |= _is_no_coincidence((was, now), line, days[1], setting)
    return running if is_sure else set()


def _is_no_coincidence(pair: Pair, line: str, today: list[str], setting: _Setting) -> bool:
    """Checks an hour apart may well meet "Departure 14:32" and then "Departure 15:32"."""
    is_bare = all(map(_BESIDE_A_TIME.fullmatch, re.findall(r"[^\W\d]+", line)))
    label = line.partition(pair[1])[0][-_LONGEST_LABEL:].replace("_", " ")
    if is_bare and len(setting.above) <= _LONGEST_LABEL:
        label = f"{setting.above}: {label}"
    if _ABOUT_AN_EVENT.search(label):
        return False
    if _ABOUT_NOW.search(label):
        return True
    if not setting.is_large:  # a small block may have been picked for this very time
        return False
    times = list(filter(None, map(_A_TIME.fullmatch, pair)))
    if any(time[3] not in (None, "00") for time in times):
        return True
    day, year = today[0], today[3]
    is_dated = {day, year} <= {*map(_bare, re.findall(r"\d+", line))}
    return (is_bare or is_dated) and any(int(time[2]) % 5 for time in times)


def _zones_of(token: str, fetched_at: float) -> set[float]:
    """Those in which this was the time, as hours from UTC."""
    if not (time := _A_TIME.fullmatch(token)):
        return set()
    hour, half = int(time[1]), (time[4] or "").lower()
    hour = hour % 12 + 12 * (half == "p") if half else hour
    shown = hour * 3600 + int(time[2]) * 60 + int(time[3] or 0)
    width = _AHEAD + (_BEHIND if time[3] else _MINUTE_BEHIND)
    return {zone for zone in _ZONES if (fetched_at + zone * HOUR + _AHEAD - shown) % DAY <= width}


def _date_words(at: float) -> list[str]:
    return [_bare(word) for word in datetime.fromtimestamp(at, UTC).strftime(_DATE_FIELDS).split()]


def _bare(token: str) -> str:
    return re.sub(r"^0|(?<=\d)\D+", "", token.lower())
