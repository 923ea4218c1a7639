"""A feed's entries, worked out from the event log: a feed costs nothing until it is read."""

import asyncio
import heapq
import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import count
from uuid import NAMESPACE_URL, uuid5

from pagequilt.blobs.clips import load_clip
from pagequilt.engine.content import Change, Item, ItemView, difference
from pagequilt.engine.content.ages import without_ages
from pagequilt.engine.content.targets import link_target
from pagequilt.engine.currencies import CURRENCY
from pagequilt.engine.shortening import shorten
from pagequilt.messages.events import Event
from pagequilt.store import Store
from pagequilt.web.urls import is_web_url
from pagequilt_composer.delivery.conditions import versions_of
from pagequilt_composer.history.log import events_before

ENOUGH_ENTRIES = 200  # older events are then left out, though never part of one
MOST_ITEMS_AT_ONCE = 2000
MOST_EVENTS = 1000
_TITLE_LENGTH = 120
_TEXT_LENGTH = 2000


@dataclass(frozen=True)
class Followed:
    """A component in a feed."""

    id: str
    title: str
    url: str
    first_clip: str
    first_at: float


@dataclass(frozen=True)
class Entry:
    id: str
    title: str
    at: float
    link: str
    html: str
    category: str
    image: str | None = None


def urn(*names: object) -> str:
    return uuid5(NAMESPACE_URL, "\n".join(map(str, ("pagequilt", *names)))).urn


async def entries_of(store: Store, components: Sequence[Followed]) -> list[Entry]:
    """Newest first. An item that leaves and comes back is one entry."""
    entries: dict[str, Entry] = {}
    events_read = 0
    async for component, event in _newest_first(store, components):
        found = await (_told_by(store, component, event) if event else _first(store, component))
        for entry in found:
            entries.pop(entry.id, None)
            entries[entry.id] = entry
        events_read += 1
        if len(entries) >= ENOUGH_ENTRIES or events_read >= MOST_EVENTS:
            break
    return list(entries.values())


async def _newest_first(
    store: Store, components: Sequence[Followed]
) -> AsyncIterator[tuple[Followed, Event | None]]:
    """All the components' events, each component's ending with None for its first clip."""
    batch = max(5, ENOUGH_ENTRIES // max(len(components), 1))
    heap: list[tuple[float, int, Followed, Event | None, bool]] = []
    ties = count()

    async def read(component: Followed, below: int | None) -> None:
        events = await events_before(store, component.id, below, batch)
        at = float("inf")
        for event in events:
            at = min(at, event.time.timestamp())
            is_last_read = len(events) == batch and event is events[-1]
            heapq.heappush(heap, (-at, next(ties), component, event, is_last_read))
        if len(events) < batch:
            heapq.heappush(heap, (-min(at, component.first_at), next(ties), component, None, False))

    for component in components:
        await read(component, None)
    while heap:
        *_, component, event, is_last_read = heapq.heappop(heap)
        yield component, event
        if event and is_last_read:
            await read(component, event.data.seq)


async def _first(store: Store, component: Followed) -> list[Entry]:
    clip = await load_clip(store, component.id, component.first_clip)
    if clip is None:
        return []
    content, at = clip.content, component.first_at
    if content.items:
        return _of_items(component, content.items[:MOST_ITEMS_AT_ONCE], 0, at)
    title = _short(content.text.replace("\n", " · ") or component.title)
    html = _paragraphs(content.text[:_TEXT_LENGTH].split("\n"))
    return [Entry(urn(component.id, 0), title, at, component.url, html, component.title)]


async def _told_by(store: Store, component: Followed, event: Event) -> list[Entry]:
    change, seq, at = event.data.change, event.data.seq, event.time.timestamp()

    def about_the_block(title: str, html: str) -> Entry:
        title = _short(f"{component.title or component.url}: {title}")
        return Entry(urn(component.id, seq), title, at, component.url, html, component.title)

    if event.type == "component.missing":  # or the feed would just fall silent
        return [about_the_block(event.summary, _paragraphs([event.data.reason]))]
    if change is None:
        return []
    added: Sequence[Item | ItemView] = change.added
    if added and change.truncated and (versions := await versions_of(store, event)):
        whole = await asyncio.to_thread(difference, *versions)
        added = whole.items.added[:MOST_ITEMS_AT_ONCE] if whole else added
    entries = _of_items(component, added, seq, at)
    if _is_news_itself(change, event.data.text):
        gained = (each.text for each in change.diff if (each.op, each.kind) == ("added", "text"))
        entries.append(about_the_block(next(gained, change.summary), _marked_up(change)))
    return entries


def _is_news_itself(change: Change, text: str) -> bool:
    """Whether a change that adds no item deserves an entry. Edited headlines in a list do not."""
    if change.added:
        return False
    if change.changed:
        return any(_is_data(each.after, text) for each in change.changed)
    return not (change.removed or change.reordered)


def _is_data(item: ItemView, block_text: str) -> bool:
    """A row of figures, something with a price, or nearly all that the block holds."""
    own = " ".join(item.cells)
    return not item.link or bool(re.search(CURRENCY, own)) or len(own) > 0.7 * len(block_text)


def _of_items(
    component: Followed, items: Sequence[Item | ItemView], seq: int, at: float
) -> list[Entry]:
    entries = []
    for place, item in enumerate(items):
        # Words alone are no name: a second "Service restored" is a second piece of news.
        name = (link_target(item.link), without_ages(item.title)[0]) if item.link else (seq, place)
        link = item.link if item.link and is_web_url(item.link) else component.url
        entries.append(
            Entry(
                id=urn(component.id, *name),
                title=_short(item.title or link),
                at=at,
                link=link,
                html=_paragraphs(item.cells),
                category=component.title,
                image=item.image,
            )
        )
    return entries


def _short(text: str) -> str:
    return shorten(text.replace("\t", " | "), _TITLE_LENGTH)


def _paragraphs(lines: Sequence[str]) -> str:
    return "".join(f"<p>{escape(line[:_TEXT_LENGTH])}</p>" for line in lines if line)


def _marked_up(change: Change) -> str:
    tags = {"added": "ins", "removed": "del"}
    return "".join(
        f"<p><{tags[line.op]}>{escape(line.text).replace(chr(9), ' | ')}</{tags[line.op]}></p>"
        for line in change.diff
    )
