"""Lines that show the time of the request, as "Server time: 14:03:22" does.

No wording tells a clock from a departure. So a time is a clock only if it was the time of the
fetch in both versions, in one time zone.
"""

import re
from datetime import UTC, datetime
from itertools import islice, product

from msgspec.structs import replace

from pagequilt.durations import DAY, HOUR
from pagequilt.engine.content.gist import Gists
from pagequilt.engine.content.model import Content, Line, plain

Fetches = tuple[float, float]  # when the old version was last seen, and when the new one

_BEHIND, _AHEAD = 30, 3  # seconds by which a clock may differ from the end of its fetch
_MINUTE_BEHIND = 70  # for one without seconds
_MOST_LINES = 12  # of each version, that hold the present minute
_ZONES = (*range(-12, 15), -9.5, -3.5, -2.5, 3.5, 4.5, 5.5, 5.75, 6.5, 9.5, 10.5)
_TIME = r"(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?(?:\s?([ap])\.?m\b)?"
_A_TIME = re.compile(_TIME, re.I)
_TOKEN = re.compile(rf"{_TIME}|\d+(?:st|nd|rd|th)?|[^\W\d]+|\W", re.I)
_DATE_FIELDS = "%d %m %y %Y %a %A %b %B"
_BESIDE_A_TIME = re.compile(
    r"(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)\w{0,6}"
    r"|(?-i:[A-Z]{1,3}T|UTC|T|Z)|[ap]m|at|st|nd|rd|th|time|today|is|as|of|last|updated|refreshed|on",
    re.I,
)
_ABOUT_NOW = re.compile(
    r"\b(?:(?:server|local|current|system) (?:date|time)|time (?:now|is)|is (?:now|currently)"
    r"|clock|generated|rendered|uhrzeit|serverzeit|heure locale|il est)\b",
    re.I,
)


def with_clocks_moved(old: Content, new: Content, fetches: Fetches) -> Content:
    """The old version, with its clocks showing what the new one's do.

    A block that is nothing but a clock was picked for it, and stays as it is.
    """
    if len(new.lines) < 2 or not (later := _with_minute(new, fetches[1])):
        return old
    earlier, gists = _with_minute(old, fetches[0]), Gists()
    moved = {
        was: retold
        for was, now in product(earlier, later)
        if was not in later and now not in earlier
        if (retold := _moved(was, now, fetches)) and gists.read_the_same([retold], [now])
    }
    return replace(old, lines=tuple(moved.get(line, line) for line in old.lines)) if moved else old


def _with_minute(content: Content, fetched_at: float) -> list[Line]:
    """A quick test, which most blocks fail."""
    minutes = {int(fetched_at + off) // 60 for off in (-_BEHIND, _AHEAD)}
    marks = {f":{(minute + part) % 60:02}" for minute in minutes for part in (0, 30, 45)}
    marks = {mark for mark in marks if mark in content.text}
    lines = (line for line in content.lines if ":" in line.text)
    shown = (line for line in lines if _shows(plain(line.text), marks, fetched_at))
    return list(islice(shown, _MOST_LINES)) if marks else []


def _shows(text: str, marks: set[str], fetched_at: float) -> bool:
    times = _A_TIME.finditer(text) if any(mark in text for mark in marks) else ()
    return any(f":{time[2]}" in marks and _zones_of(time[0], fetched_at) for time in times)


def _moved(old: Line, new: Line, fetches: Fetches) -> Line | None:
    before, after = ([t[0] for t in _TOKEN.finditer(plain(line.text))] for line in (old, new))
    if len(before) != len(after):
        return None
    running: set[tuple[str, str]] = set()
    for pair in {(was, now) for was, now in zip(before, after, strict=True) if was != now}:
        zones = [_zones_of(token, at) for token, at in zip(pair, fetches, strict=True)]
        for zone in zones[0] & zones[1]:
            if _is_no_coincidence(pair, plain(new.text)):
                days = (_date_words(at + zone * HOUR) for at in fetches)
                running |= {pair, *zip(*days, strict=True)}
    if not running:
        return None
    tokens = (
        now if running & {(was, now), (_bare(was), _bare(now))} else was
        for was, now in zip(before, after, strict=True)
    )
    text = "".join(tokens)
    return replace(old, text=new.text if text == plain(new.text) else text, times=new.times)


def _is_no_coincidence(pair: tuple[str, str], line: str) -> bool:
    """Checks an hour apart may well meet "Departure 14:30" and then "Departure 15:30"."""
    times = list(filter(None, map(_A_TIME.fullmatch, pair)))
    if _ABOUT_NOW.search(line) or any(time[3] not in (None, "00") for time in times):
        return True
    is_bare = all(map(_BESIDE_A_TIME.fullmatch, re.findall(r"[^\W\d]+", line)))
    return is_bare and any(int(time[2]) % 5 for time in times)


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
