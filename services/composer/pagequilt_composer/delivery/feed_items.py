"""The feed entries of a list's items: which id each has, and when two are one story."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from html import escape
from uuid import NAMESPACE_URL, uuid5

from pagequilt.engine.content import AddedItem, Item, ItemView
from pagequilt.engine.content.ages import without_ages
from pagequilt.engine.content.item_ids import dates_in
from pagequilt.engine.content.targets import link_target
from pagequilt.engine.shortening import shorten
from pagequilt.web.urls import is_web_url

TEXT_LENGTH = 2000
_TITLE_LENGTH = 120


@dataclass(frozen=True)
class Followed:
    """A component in a feed."""

    id: str
    title: str
    url: str
    first_clip: str
    first_at: float


@dataclass(frozen=True)
class Story:
    """What an item's entry is about."""

    component_id: str
    link: str
    title: str
    text: str
    dates: tuple[str, ...]

    @property
    def plain_id(self) -> str:
        """For an item that came without an id: in a first clip, or in an event of format 1."""
        return urn(self.component_id, self.link, self.title)


@dataclass(frozen=True)
class Entry:
    id: str
    title: str
    at: float
    link: str
    html: str
    category: str
    image: str | None = None
    story: Story | None = None


def urn(*names: object) -> str:
    return uuid5(NAMESPACE_URL, "\n".join(map(str, ("pagequilt", *names)))).urn


def short(text: str) -> str:
    return shorten(text.replace("\t", " | "), _TITLE_LENGTH)


def paragraphs(lines: Sequence[str]) -> str:
    return "".join(f"<p>{escape(line[:TEXT_LENGTH])}</p>" for line in lines if line)


def story_of(component: Followed, item: Item | ItemView) -> Story:
    text = without_ages("\t".join(item.cells))[0]
    link, title = link_target(item.link or ""), without_ages(item.title)[0]
    return Story(component.id, link, title, text, tuple(dates_in(text)))


def item_entries(
    component: Followed, items: Sequence[Item | AddedItem], occasion: int | str, at: float
) -> list[Entry]:
    """An item that has returned had its entry when it first came."""
    entries: dict[str, Entry] = {}
    for place, item in reversed(list(enumerate(items))):
        if isinstance(item, AddedItem) and item.returned:
            continue
        story = story_of(component, item)
        if not item.link:
            id = urn(component.id, occasion, place)
        elif isinstance(item, AddedItem) and item.id:
            id = urn(item.id)  # the same in whichever block the story stands
        elif (id := story.plain_id) in entries and entries[id].story != story:
            id = urn(id, story.text)
        link = item.link if item.link and is_web_url(item.link) else component.url
        title, html = short(item.title or link), paragraphs(item.cells)
        entries[id] = Entry(id, title, at, link, html, component.title, item.image, story)
    return list(entries.values())[::-1]


def told_once(entries: Sequence[Entry]) -> list[Entry]:
    """Of entries, newest first, the earliest of each story."""
    by_id: dict[str, Entry] = {}
    for entry in reversed(entries):
        id, story = entry.id, entry.story
        earlier = by_id[id].story if id in by_id else None
        if story and earlier and id == story.plain_id and story.dates != earlier.dates:
            id = urn(id, *story.dates)
        by_id.setdefault(id, replace(entry, id=id))
    return list(_once_across_blocks(list(by_id.values())))[::-1]


def _once_across_blocks(entries: Sequence[Entry]) -> Iterable[Entry]:
    uses = Counter((each.story.component_id, each.story.link) for each in entries if each.story)

    def is_same(one: Story, other: Story) -> bool:
        # A link that a block has only once names the story, whatever headline it has there.
        is_named = all(uses[each.component_id, each.link] == 1 for each in (one, other))
        dates_agree = one.dates == other.dates or not (one.dates and other.dates)
        return dates_agree and (is_named or one.text == other.text)

    told: defaultdict[object, dict[str, list[Story]]] = defaultdict(dict)
    for entry in entries:
        if story := entry.story:
            blocks = told[story.link or (story.text, entry.at)]
            others = (each for id in blocks if id != story.component_id for each in blocks[id])
            if any(is_same(story, other) for other in others):
                continue
            blocks.setdefault(story.component_id, []).append(story)
        yield entry
