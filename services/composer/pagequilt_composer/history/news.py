"""What an event says to a person: in mail, chat, digests, feeds and on the screens."""

import re

from pydantic import BaseModel, ConfigDict, Field

from pagequilt.engine.news import NewsLine, lines_of, summary_of
from pagequilt.engine.shortening import shorten
from pagequilt.messages.events import Event, EventData

_NAME_LENGTH = 60  # leaves room in a headline for the news
_NOUNS = ("price", "stock", "figure")  # that end a title such as "Dune: price"
_STARTS_WITH_NOUN = re.compile(r"(?:price|stock|availability)(?: ?\(|$)", re.I)
_BEFORE_SITE = re.compile(r" [|–—·] ")


class News(BaseModel):
    """All of it is a page's text, and never markup."""

    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)

    name: str = Field(description="What the block is about: `Dune`.")
    summary: str = Field(description="The news in a phrase: `£19.99 to £14.99`.")
    headline: str = Field(description="Both: `Dune: £19.99 to £14.99`.")
    lines: list[NewsLine] = Field(description="Each thing that changed, came or went.")
    more: int = Field(description="How many further items did, for which the event had no room.")


def news_of(event: Event) -> News:
    data, name = event.data, _name_of(event.data)
    lines: list[NewsLine] = []
    more = 0
    if data.change:
        lines, more = lines_of(data.change, data.text, data.previous_value, data.value)
        lines = [_unnamed(line) if line.name == name else line for line in lines]
    summary = summary_of(lines, more) or (data.change.summary if data.change else "")
    if event.type == "component.missing":
        summary = "No longer found"
        lines = [NewsLine(kind="note", name=data.reason)] if data.reason else []
    elif event.type == "component.recovered":
        summary = f"Found again. {summary}" if summary else "Found again"
    elif stock := _stock_news(data):
        last, value = data.previous_value, data.value
        has_new_price = last and value and value.kind == "price" and last.number != value.number
        summary = f"{stock}, {summary_of(lines[:1])}" if has_new_price and lines else stock
    headline = f"{shorten(name, _NAME_LENGTH)}: {summary}"
    return News(name=name, summary=summary, headline=headline, lines=lines, more=more)


def _name_of(data: EventData) -> str:
    """A title such as "Price" does not say whose it is, so the page's title stands for it."""
    owner, _, noun = data.title.rpartition(": ")
    if data.title and noun.casefold() not in _NOUNS:
        is_ownerless = not owner and _STARTS_WITH_NOUN.match(noun) and subject_of(data)
        return f"{subject_of(data)}: {noun}" if is_ownerless else data.title
    return owner or subject_of(data) or data.title or data.url


def subject_of(data: EventData) -> str:
    """The page's title without the site's name after it."""
    return _BEFORE_SITE.split(data.page_title)[0]


def _unnamed(line: NewsLine) -> NewsLine:
    return line.model_copy(update={"name": ""}) if line.kind == "changed" else line


def _stock_news(data: EventData) -> str:
    is_of_a_list = data.change and any(dict(data.change.counts).values())
    if is_of_a_list or {data.in_stock, data.was_in_stock} != {True, False}:
        return ""
    return "Back in stock" if data.in_stock else "Sold out"
