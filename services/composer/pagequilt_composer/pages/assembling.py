"""Gathering what a personal page shows, from stored records alone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ada_url import URL

from pagequilt.blobs.clips import Clip, load_clip
from pagequilt.engine.content import compare
from pagequilt.engine.content.pictures import is_redrawn
from pagequilt.records.assets import Look, look_id
from pagequilt.records.pages import ClipStyle, Link, Note, PersonalPage, Tile
from pagequilt.records.sources import Pin, Source, source_id_of
from pagequilt.records.targets import Target
from pagequilt.records.tracks import LoggedEvent, Track
from pagequilt.service.runtime import Runtime
from pagequilt.store import Record, Store
from pagequilt.web.urls import is_ip_host, is_web_url, origin_of
from pagequilt.workers.pool import TooCostlyError
from pagequilt_composer.clips.addresses import tile_url
from pagequilt_composer.components.views import state_of, title_of
from pagequilt_composer.groups.tiles import tables_of
from pagequilt_composer.http.owned import Component, offered_entry
from pagequilt_composer.pages.headlines import Headline, headlines_of
from pagequilt_composer.pages.order import order_of
from pagequilt_composer.pages.trends import trend_of
from pagequilt_composer.pages.views import (
    NOT_FOUND,
    NewItem,
    PageView,
    TileView,
    condition_of,
    fresh_at,
    path_of,
)
from pagequilt_composer.sources.address_secrets import Redactor
from pagequilt_composer.sources.redacting import addresses_of
from pagequilt_composer.sources.status import Status, load_statuses

MAX_TEXT = 200_000  # characters of one tile; its frame has the rest
MAX_EVENTS_BACK = 1000
_MAY_BE_OLD = "The site may show something else by now."


class ClipKey(NamedTuple):
    """All that a tile's text and new items depend on."""

    component_id: str
    clip: str | None
    changed_at: float | None
    new_since: float | None
    events_are_logged: bool
    as_headlines: bool


class ClipFacts(NamedTuple):
    text: str
    is_new: bool
    new_items: list[NewItem]
    headlines: list[Headline]


@dataclass
class Assembly:
    view: PageView
    made_at: float
    page_revision: int
    # The ids that were looked for, and the revisions of those that were there.
    revisions: dict[type[Record], tuple[list[str], dict[str, int]]]
    clips: dict[ClipKey, ClipFacts] = field(repr=False)
    stamp: int | None = None  # the store's stamp when this was last found to be current

    async def still_holds(self, store: Store) -> bool:
        stamp = await store.stamp()
        if stamp is not None and stamp == self.stamp:
            return True
        for kind, (ids, revisions) in self.revisions.items():
            if await store.revisions(kind, ids) != revisions:
                return False
        self.stamp = stamp
        return True


async def assemble(
    runtime: Runtime, page: PersonalPage, key: str | None, known: Mapping[ClipKey, ClipFacts]
) -> Assembly:
    """The page for its owner, or for whoever holds `key`. Clips in `known` are not read again."""
    store, now = runtime.store, runtime.clock()
    ids = [tile.component_id for tile in page.tiles]
    pins = await store.get_many(Pin, ids)
    sources = await store.get_many(Source, list({source_id_of(id) for id in pins}))
    statuses = await load_statuses(store, list(sources.values()))
    components = {
        id: await _component(store, pin, statuses[pin.source_id])
        for id, pin in pins.items()
        if pin.source_id in statuses
    }
    look_ids = [look_id(id, each.clip) for id, each in components.items() if each.clip]
    looks = await store.get_many(Look, look_ids)
    tiles, clips = [], {}
    for tile in page.tiles:
        if component := components.get(tile.component_id):
            status = statuses[component.source.id]
            clip = _clip_key(tile, component, status, None if key else page.new_since)
            clips[clip] = facts = known.get(clip) or await _read(runtime, clip)
            look = looks.get(look_id(component.id, component.clip or ""))
            if look and clip.new_since is not None and look.replaced_at > clip.new_since:
                facts = facts._replace(is_new=True)
            tiles.append(_tile_view(tile, component, status, facts, look, key, now))
    revisions: dict[type[Record], tuple[list[str], dict[str, int]]] = {
        Track: (list(sources), _revisions(each.track for each in statuses.values())),
        Target: (
            [source.target_id for source in sources.values()],
            _revisions(each.target for each in statuses.values()),
        ),
        Source: (list(sources), _revisions(sources.values())),
        Pin: (list(ids), _revisions(pins.values())),
        Look: (look_ids, _revisions(looks.values())),
    }
    tables = await tables_of(store, page, now, is_shared=key is not None)
    tables.add_revisions(revisions)
    notes = _shared_notes(page.notes, [*statuses.values(), *tables.statuses]) if key else page.notes
    shown = {*components, *(note.id for note in notes), *(each.group_id for each in tables.views)}
    view = PageView(
        id=page.id,
        title=page.title,
        url=path_of(page, key),
        components=[tile.component_id for tile in tiles],
        tiles=tiles,
        notes=notes,
        tables=tables.views,
        order=[id for id in order_of(page) if id in shown],
    )
    return Assembly(view, now, page.revision, revisions, clips)


def _shared_notes(notes: list[Note], statuses: Iterable[Status]) -> list[Note]:
    """Without the private ones, and without what the page's sources keep secret."""
    if not notes:
        return []
    redactor = Redactor(url for each in statuses for url in addresses_of(each.source, each.target))

    def redacted(note: Note) -> Note:
        links = [
            Link(url=redactor.link(link.url), title=redactor.text(link.title))
            for link in note.links
        ]
        texts = {"title": redactor.text(note.title), "text": redactor.text(note.text)}
        return note.model_copy(update={"links": links, **texts})

    return [redacted(note) for note in notes if not note.is_private]


def _revisions(records: Iterable[Record | None]) -> dict[str, int]:
    return {record.id: record.revision for record in records if record}


async def _component(store: Store, pin: Pin, status: Status) -> Component:
    state = status.track.components.get(pin.id) if status.track else None
    entry = None if state else await offered_entry(store, pin.id)
    return Component(pin.id, status.source, pin, state, entry)


def _clip_key(tile: Tile, component: Component, status: Status, new_since: float | None) -> ClipKey:
    changed_at = component.state.changed_at if component.state else None
    events_are_logged = not (status.track and status.track.outbox)
    as_headlines = tile.style == "headlines"
    return ClipKey(
        component.id, component.clip, changed_at, new_since, events_are_logged, as_headlines
    )


def _tile_view(
    tile: Tile,
    component: Component,
    status: Status,
    facts: ClipFacts,
    look: Look | None,
    key: str | None,
    now: float,
) -> TileView:
    state, notice = condition_of(component, status, now)
    known, clip = component.state, component.clip
    # A link shares these blocks alone: other blocks, error messages and URLs may hold secrets.
    suggests = known and key is None and state_of(component) == "missing"
    if key and state in ("blocked", "stale"):
        has_failed = status.problem is not None
        notice = "The site could not be read at the last check." if has_failed else _MAY_BE_OLD
    elif key and state == "missing":
        notice = NOT_FOUND
    title, text = tile.title or title_of(component) or status.title, facts.text
    trend = trend_of(component.series) if tile.style == "value" else None
    headlines = facts.headlines
    if key:
        redactor = Redactor(addresses_of(status.source, status.target))
        title, text, notice = map(redactor.text, (title, text, notice))
        trend = trend and trend.with_texts(redactor.text)
        headlines = [each.redacted(redactor) for each in headlines]
    # A block with no value, or no items, is shown as on its site.
    style: ClipStyle = "reading" if tile.style == "reading" else "original"
    return TileView(
        component_id=component.id,
        title=title,
        own_title=tile.title,
        width=tile.width,
        height=tile.height,
        style=tile.style,
        source_id=status.source.id,
        source_url=origin_of(status.source.url) if key else status.source.url,
        site=status.site,
        site_name=status.title
        if key is None and is_ip_host(URL(status.source.url))
        else status.site,
        state=state,
        notice=notice,
        suggestions=known.suggestions if known and suggests else [],
        snapshot=status.snapshot if suggests else None,
        clip=clip,
        tile_url=tile_url(component.id, clip, style, key, look.revision if look else 0)
        if clip
        else None,
        text=text,
        fresh_at=fresh_at(component, status),
        changed_at=known.changed_at if known else None,
        is_new=facts.is_new,
        new_items=facts.new_items,
        trend=trend,
        headlines=headlines,
    )


async def _read(runtime: Runtime, key: ClipKey) -> ClipFacts:
    clip = await load_clip(runtime.store, key.component_id, key.clip)
    if clip is None:
        return ClipFacts("", False, [], [])
    is_new, new_items = await _news(runtime, key, clip)
    headlines = headlines_of(clip.content) if key.as_headlines else []
    return ClipFacts(clip.text[:MAX_TEXT], is_new, new_items, headlines)


async def _news(runtime: Runtime, key: ClipKey, clip: Clip) -> tuple[bool, list[NewItem]]:
    seen = await _clip_at_last_visit(runtime.store, key)
    if seen is None:
        return False, []
    old = await load_clip(runtime.store, key.component_id, seen)
    if old is None:
        return True, []
    try:
        change = await runtime.workers.run(compare, old.content, clip.content)
    except TooCostlyError:
        return True, []
    new_items = [
        NewItem(title=item.title, link=item.link if is_web_url(item.link or "") else None)
        for item in (change.added if change else [])
    ]
    return change is not None or is_redrawn(old.drawings, clip.drawings), new_items


async def _clip_at_last_visit(store: Store, key: ClipKey) -> str | None:
    """None if nothing has changed since."""
    if key.new_since is None or key.changed_at is None or key.changed_at <= key.new_since:
        return None
    seen, below = None, None
    # Usually only the last event or two are needed, and events are large.
    for limit in (4, 40, MAX_EVENTS_BACK):
        where = {"component_id": key.component_id}
        events = await store.find(
            LoggedEvent, where, order="seq", below=below, descending=True, limit=limit
        )
        for logged in events:
            if logged.at <= key.new_since:
                return seen
            seen, below = logged.event.data.previous_clip or seen, logged.seq
        if len(events) < limit:
            break
    return seen
