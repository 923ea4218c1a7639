"""A feed's entries, worked out from the event log: a feed costs nothing until it is read."""

import asyncio
import heapq
import re
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from html import escape
from itertools import count, filterfalse

from pagequilt.blobs.clips import load_clip
from pagequilt.engine.content import Change, ChangedItem, Content, DiffLine, ItemView, difference
from pagequilt.engine.content.comparing import added_item
from pagequilt.engine.content.item_titles import naming_cells
from pagequilt.engine.content.typos import is_correction, words_of
from pagequilt.engine.currencies import CURRENCY
from pagequilt.engine.news import NewsLine, summary_of
from pagequilt.engine.shortening import shorten
from pagequilt.messages.events import Event
from pagequilt.store import Store
from pagequilt_composer.delivery.conditions import versions_of
from pagequilt_composer.delivery.feed_items import (
    TEXT_LENGTH,
    Entry,
    Followed,
    Story,
    item_entries,
    paragraphs,
    short,
    story_of,
    told_once,
    urn,
)
from pagequilt_composer.history.log import events_before
from pagequilt_composer.history.news import news_of

ENOUGH_ENTRIES = 200  # older events are then left out, though never part of one
MOST_ITEMS_AT_ONCE = 2000
MOST_EVENTS = 1000
_NAME_LENGTH = 60  # of a block, which leaves room in a title for the news
_SIGNS_AND_FIGURES = re.compile(rf"[-+−.,]?\d+|[^\w\s.,:;!?'\"()*-]|{CURRENCY}")


async def entries_of(store: Store, components: Sequence[Followed]) -> list[Entry]:
    """Newest first. An item that leaves and comes back is one entry."""
    entries: list[Entry] = []
    ids: set[str] = set()
    events_read = 0
    async for component, event in _newest_first(store, components):
        if event and (change := event.data.change) and change.new_items is None:
            entries = _without_returns(entries, [story_of(component, it) for it in change.removed])
        found = await (_told_by(store, component, event) if event else _first(store, component))
        entries += found
        ids.update(entry.id for entry in found)
        events_read += 1
        if len(ids) >= ENOUGH_ENTRIES or events_read >= MOST_EVENTS:
            break
    return told_once(entries)


def _without_returns(later: list[Entry], removed: list[Story]) -> list[Entry]:
    """Clips of format 1 have no memory of the items that left; only their events do."""
    left = {(story.plain_id, story.dates) for story in removed if story.link}

    def has_returned(entry: Entry) -> bool:
        story = entry.story
        return bool(story and entry.id != story.plain_id and (story.plain_id, story.dates) in left)

    return list(filterfalse(has_returned, later))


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
        return item_entries(component, content.items[:MOST_ITEMS_AT_ONCE], 0, at)
    title = short(content.text.replace("\n", " · ") or component.title)
    html = paragraphs(content.text[:TEXT_LENGTH].split("\n"))
    return [Entry(urn(component.id, 0), title, at, component.url, html, component.title)]


async def _told_by(store: Store, component: Followed, event: Event) -> list[Entry]:
    change, at = event.data.change, event.time.timestamp()
    # Entry ids come from the event's id, since `seq` can repeat after a restore. Events of format 1
    # go on using `seq`, so that feed readers don't show their entries again.
    occasion = event.data.seq if event.id.endswith(f"-{event.data.seq}") else event.id

    def about_the_block(title: str, html: str) -> Entry:
        title = short(f"{shorten(component.title or component.url, _NAME_LENGTH)}: {title}")
        return Entry(urn(component.id, occasion), title, at, component.url, html, component.title)

    if event.type == "component.missing":  # or the feed would just fall silent
        return [about_the_block(news_of(event).summary, paragraphs([event.data.reason]))]
    if change is None or event.data.previous_clip is None:  # a first clip has its own entry
        return []
    if change.truncated and (versions := await versions_of(store, event)):
        change = await asyncio.to_thread(_with_all_items, change, *versions)
    entries = item_entries(component, change.added, occasion, at)
    if _has_other_news(change, event.data.text):
        news, titles = news_of(event), {item.title for item in change.added}
        lines = [line for line in news.lines if line.kind != "added" or line.name not in titles]
        summary = summary_of(lines) if change.added else news.summary
        entries.append(about_the_block(summary or news.summary, "".join(map(_marked_up, lines))))
    return entries


def _with_all_items(change: Change, old: Content, new: Content) -> Change:
    if not change.added or (whole := difference(old, new)) is None:
        return change
    added = [added_item(item, whole.items) for item in whole.items.added[:MOST_ITEMS_AT_ONCE]]
    if change.new_items is None:  # readers have these entries under the ids of format 1
        added = [item.model_copy(update={"id": None}) for item in added]
    return change.model_copy(update={"added": added})


def _has_other_news(change: Change, text: str) -> bool:
    """Whether more than the added items deserves an entry. Edited headlines in a list do not."""
    if any(_is_data(each.after, text) and _is_news(each) for each in change.changed):
        return True
    if not (change.added or change.changed or change.removed or change.reordered):
        return bool(change.diff)
    return bool(_prices_beside_items(change))


def _is_data(item: ItemView, block_text: str) -> bool:
    """A row of figures, something with a price, or nearly all that the block holds."""
    own = " ".join(item.cells)
    return not item.link or bool(re.search(CURRENCY, own)) or len(own) > 0.7 * len(block_text)


def _is_news(item: ChangedItem) -> bool:
    """Not if it only has another rank, or a slip was corrected."""
    before, after = (" ".join(naming_cells(each.cells)) for each in (item.before, item.after))
    if item.before.cells == item.after.cells:
        return True  # its picture, link or state
    is_same_sum = _SIGNS_AND_FIGURES.findall(before) == _SIGNS_AND_FIGURES.findall(after)
    return not (is_same_sum and is_correction(words_of(before), words_of(after)))


def _prices_beside_items(change: Change) -> list[DiffLine]:
    items = [*change.added, *change.removed]
    items += [item for each in change.changed for item in (each.before, each.after)]
    if len(items) < change.counts.added + change.counts.removed + 2 * change.counts.changed:
        return []  # a line may be of an item that the event had no room for
    cells = {cell for item in items for cell in item.cells}
    moved = Counter(line.text for line in change.diff)
    return [
        line
        for line in change.diff
        if line.kind == "text" and moved[line.text] == 1 and re.search(CURRENCY, line.text)
        if cells.isdisjoint(filter(None, line.text.split("\t")))
    ]


def _marked_up(line: NewsLine) -> str:
    if not (line.kind == "changed" and line.old and line.new):
        return paragraphs([line.text])
    name = f"{escape(line.name)}: " if line.name else ""
    return f"<p>{name}<del>{escape(line.old)}</del> to <ins>{escape(line.new)}</ins></p>"
