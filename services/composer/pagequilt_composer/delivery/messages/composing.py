"""Making one message of one event, or of very many."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Any
from urllib.parse import urlsplit

from pagequilt.engine.news import NewsLine
from pagequilt.engine.shortening import shorten
from pagequilt.messages.events import Event
from pagequilt.web.urls import is_web_url
from pagequilt_composer.delivery.messages.model import Entry, Message, Section
from pagequilt_composer.history.news import news_of, subject_of
from pagequilt_composer.sources.address_secrets import Redactor

MOST_LINES = 1000  # of a message; the rest is counted
_LEADING_LENGTH = 100  # characters of the news that a digest's subject starts with
_PAGE_LENGTH = 50
_UNREDACTED = frozenset(("op", "kind", "id", "source_id", "clip", "previous_clip"))


@dataclass
class _Block:
    first: Event
    latest: deque[Event] = field(default_factory=deque)
    count: int = 0


class Gathered:
    """Events by block. All are counted, but only as many are kept as a message could tell."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.blocks: dict[str, _Block] = {}
        self.count = 0
        for event in events:
            self.add(event)

    def add(self, event: Event) -> None:
        """Each block's must come in order."""
        if event.subject not in self.blocks:
            self.blocks[event.subject] = _Block(event)
        block = self.blocks[event.subject]
        block.latest.append(event)
        block.count += 1
        self.count += 1
        if len(block.latest) > max(1, MOST_LINES // len(self.blocks)):
            block.latest.popleft()

    @property
    def source_ids(self) -> set[str]:
        return {block.first.data.source_id for block in self.blocks.values()}


@dataclass(frozen=True)
class Composer:
    base_url: str
    zone: tzinfo = UTC
    redactor: Redactor | None = None  # for readers other than the owner

    def message(self, gathered: Gathered) -> Message:
        blocks = sorted(gathered.blocks.values(), key=lambda b: b.latest[-1].time, reverse=True)
        shown = blocks[:MOST_LINES]
        share = MOST_LINES // len(shown)
        subject, opening = news_of(self._redacted(blocks[0].latest[-1])).headline, ""
        sections = tuple(self._section(block, share) for block in shown)
        if gathered.count > 1:
            leading = shorten(f"{sections[0].name}: {sections[0].summary}", _LEADING_LENGTH)
            subject = f"{gathered.count:,} changes. {leading}"
            subject += f", and {len(blocks) - 1:,} more" if len(blocks) > 1 else ""
            since = self._time(min(block.first.time for block in blocks))
            where = "1 block" if len(blocks) == 1 else f"{len(blocks):,} blocks"
            opening = f"{gathered.count:,} changes in {where} since {since}."
        more, changes_url = len(blocks) - len(shown), f"{self.base_url}/#/changes"
        return Message(subject, opening, sections, more, changes_url).cut(MOST_LINES)

    def _section(self, block: _Block, most: int) -> Section:
        events = [self._redacted(event) for event in list(block.latest)[-most:]]
        told = [news_of(event) for event in events]
        entries = tuple(
            Entry(
                self._time(event.time),
                tuple(map(_with_a_web_link, news.lines))
                or (NewsLine(kind="note", name=news.summary),),
                news.more,
            )
            for event, news in zip(events, told, strict=True)
        )
        last, summary = events[-1], told[-1].summary
        start, end = block.first.data.previous_value, last.data.value
        if block.count > 1 and start and end and start.text != end.text:
            summary = NewsLine(kind="changed", old=start.text, new=end.text).text
        site, page = urlsplit(last.data.url).netloc.removeprefix("www."), subject_of(last.data)
        if page not in told[-1].name:
            site = f"{shorten(page, _PAGE_LENGTH)} at {site}"
        return Section(
            name=told[-1].name,
            summary=summary,
            site=site,
            url=last.data.url,
            history_url=f"{self.base_url}/#/components/{last.subject}",
            entries=entries,
            earlier=block.count - len(events),
        )

    def _time(self, time: datetime) -> str:
        local = time.astimezone(self.zone)
        return f"{local:%a} {local.day} {local:%b, %H:%M %Z}"

    def _redacted(self, event: Event) -> Event:
        """Before the news is worded, since a secret that has been cut short is not recognised."""
        if (redactor := self.redactor) is None:
            return event

        def cleaned(part: Any) -> Any:
            if isinstance(part, dict):
                return {k: v if k in _UNREDACTED else cleaned(v) for k, v in part.items()}
            if isinstance(part, list):
                return [cleaned(each) for each in part]
            return redactor.text(part) if isinstance(part, str) else part

        data = type(event.data).model_validate(cleaned(event.data.model_dump()))
        return event.model_copy(update={"data": data})


def _with_a_web_link(line: NewsLine) -> NewsLine:
    return (
        line.model_copy(update={"link": None}) if line.link and not is_web_url(line.link) else line
    )
