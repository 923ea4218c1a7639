"""One user's events over all sources: how the log is filed for that, and what has been read."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from pydantic import Field

from pagequilt.messages.events import Event
from pagequilt.records.tracks import LoggedEvent
from pagequilt.store import Record

_SHORT_TEXT = 300  # characters; in a block this short, the unchanged words say what has changed
_UNSEARCHED = re.compile("[\0\u0300-\u036f]")  # accents, and what no store can search for


class Mark(NamedTuple):
    event_id: str
    logged_at: float  # 0 for an event of format 1


class ReadMarks(Record):
    """Written by the composer. Id: the user's.

    An event is unread if it was logged after `read_until`, unless it is among the `exceptions`.
    That goes by when it was logged and not fetched, so a page that is read late is still news.
    """

    collection = "read_marks"

    read_until: float = 0.0
    exceptions: list[Mark] = Field(default_factory=list)


def logged_event(event: Event, owner_id: str, logged_at: float | None) -> LoggedEvent:
    data, at = event.data, event.time.timestamp()
    return LoggedEvent(
        id=event.id,
        source_id=data.source_id,
        component_id=event.subject,
        seq=data.seq,
        at=at,
        logged_at=logged_at,
        event=event,
        owner_id=owner_id,
        place=f"{place_at(at)}{data.seq:09}{data.source_id[-8:]}",
        type=event.type,
        words=" ".join(search_words(" ".join(_texts_of(event)))),
    )


def place_at(time: float) -> str:
    """Sorts before the places of the events from this time on, and after those before it."""
    return f"{max(round(time * 1e6), 0):018}"


def search_words(text: str) -> list[str]:
    """Each word once, whatever its case and accents."""
    plain = _UNSEARCHED.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return list(dict.fromkeys(plain.split()))


def _texts_of(event: Event) -> Iterator[str]:
    data, change = event.data, event.data.change
    yield from (data.title, data.page_title, data.url.partition("//")[2].partition("/")[0])
    yield from (value.text for value in (data.previous_value, data.value) if value)
    if len(data.text) <= _SHORT_TEXT:
        yield data.text
    if change:
        yield from (line.text for line in change.diff if line.kind != "image")
        for item in (*change.added, *change.removed, *(each.after for each in change.changed)):
            yield from (item.title, *item.cells)
