"""Making the picks, tiles and alerts of watches whose page has been read.

Each has an id that follows from its watch, and the watch is closed last. So the work can be cut
short, or done by two replicas at once, and nothing doubles.
"""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from pagequilt.blobs.snapshots import PackedPage, load_page, load_snapshot
from pagequilt.engine.shortening import shorten
from pagequilt.errors import InputError
from pagequilt.ids import digest
from pagequilt.records.accounts import User
from pagequilt.records.imports import Import, ImportedWatch, Omission, Role, WantedAlert
from pagequilt.records.pages import PersonalPage, Tile, TileStyle
from pagequilt.records.sources import Pin, Source
from pagequilt.records.subscriptions import Subscription
from pagequilt.service.runtime import Runtime
from pagequilt.store import ConflictError
from pagequilt.workers.pool import JobFailedError
from pagequilt_composer.components.pinning import (
    MAX_PINS_OF_SOURCE,
    Pick,
    pins_with_places,
    save_pin,
)
from pagequilt_composer.http.live import PageEdited, tell_listeners
from pagequilt_composer.imports.alerts import new_alert
from pagequilt_composer.imports.filters.results import Block, Outcome
from pagequilt_composer.imports.jobs import find_blocks
from pagequilt_composer.imports.quotas import room_for
from pagequilt_composer.imports.rows import PAUSED, blocks_of
from pagequilt_composer.imports.wording import alert_in_words
from pagequilt_composer.pages.drafts import MAX_TILES
from pagequilt_composer.sources.status import Status, load_status

MOST_BLOCKS = 50  # of one watch
_MOST_CHARACTERS = 500  # of what a source says about its watches
_WRITING_SECONDS = 120.0  # then an import that lacks its sources was cut short
_NO_ROOM = "You have all the blocks that you may. It is picked once you have deleted some."


@dataclass
class Made:
    row: ImportedWatch
    blocks: dict[str, Block]  # by component
    left: list[Omission] = field(default_factory=list)


async def apply_watches(runtime: Runtime, user: User, source_ids: list[str]) -> set[str]:
    """Returns the sources that still have an open watch."""
    store = runtime.store
    made: list[Made] = []
    still_open = set()
    for id in source_ids:
        source, stuck = await store.get(Source, id), []
        async for row in store.scan(ImportedWatch, {"source_id": id}):
            if not row.is_open:
                continue
            result = await _apply(runtime, user, row, source)
            if isinstance(result, Made):
                made.append(result)
                continue
            if result != row:
                await store.put_many([result])
            if result.is_open:
                still_open.add(id)
            if result.state == "unmatched" or result.reason == _NO_ROOM:
                stuck.append(result)
        if source and source.unpicked != _in_words(stuck):
            await store.update(Source, id, partial(_with_unpicked, stuck))
    if made:
        await store.put_many(await completed(runtime, user, made))
    return still_open


async def completed(runtime: Runtime, user: User, made: list[Made]) -> list[ImportedWatch]:
    """Give blocks their watches' tiles and alerts. Returns the closed rows, to be stored."""
    await _place_tiles(runtime, made)
    for each in made:
        await _add_alerts(runtime, user, each)
    return [_closed(each) for each in made]


def _in_words(stuck: list[ImportedWatch]) -> str:
    if len(stuck) != 1:
        return f"{len(stuck)} imported watches follow nothing." if stuck else ""
    name = f"The imported watch “{stuck[0].title}”" if stuck[0].title else "An imported watch"
    return shorten(f"{name} follows nothing. {stuck[0].reason}", _MOST_CHARACTERS)


def _with_unpicked(stuck: list[ImportedWatch], source: Source) -> Source:
    return source.but(unpicked=_in_words(stuck))


def _closed(made: Made) -> ImportedWatch:
    left = [*made.row.left, *made.left]
    state = "partial" if left else "imported"
    return made.row.but(
        state=state,
        reason="",
        came=[*made.row.came, *made.row.promised],
        promised=[],
        left=left,
        is_open=False,
        component_ids=list(made.blocks),
    )


def _unread(row: ImportedWatch, status: Status) -> ImportedWatch:
    """The row of a watch whose page has not been read."""
    if status.source.paused:
        return row.but(state="waiting", reason=PAUSED)
    if status.problem:
        return row.but(state="waiting", reason=status.problem.message)
    return row.but(state="pending", reason="")


async def _apply(
    runtime: Runtime, user: User, row: ImportedWatch, source: Source | None
) -> Made | ImportedWatch:
    if source is None or row.key not in source.watches:
        record = await runtime.store.get(Import, row.import_id)
        if (
            record
            and not record.is_written
            and runtime.clock() < record.created_at + _WRITING_SECONDS
        ):
            return row
        reason = "Its source is gone. Import the file again to bring it."
        return row.but(state="refused", reason=reason, is_open=False, source_id="")
    status = await load_status(runtime.store, source)
    snapshot = f"{source.target_id}-{status.snapshot}"
    if status.is_read and row.tried == snapshot and row.state == "unmatched":
        return row
    if (page := await _read_page(runtime, status)) is None:
        return _unread(row, status)
    most = await _most_blocks(runtime, user, row)
    if most < 1:
        return row.but(state="waiting", reason=_NO_ROOM)
    try:
        outcome = await runtime.workers.run(find_blocks, page, row.wanted, most)
    except (InputError, JobFailedError) as error:
        outcome = Outcome(left=[Omission(what="Reading the page", why=str(error))])
    if not outcome.blocks:
        reason = " ".join(f"{each.what}: {each.why}" for each in outcome.left)
        return row.but(state="unmatched", reason=reason, tried=snapshot)
    made = Made(row.but(came=[*outcome.came, *row.came]), {}, outcome.left)
    await _pin(runtime, status, made, outcome.blocks)
    return made


async def _read_page(runtime: Runtime, status: Status) -> PackedPage | None:
    if not (status.is_read and status.target and status.snapshot):
        return None
    snapshot = await load_snapshot(runtime.store, status.target, status.snapshot)
    return await load_page(runtime.store, snapshot) if snapshot else None


async def _most_blocks(runtime: Runtime, user: User, row: ImportedWatch) -> int:
    """A watch takes more than was planned for it only from what no other has been promised."""
    store, planned = runtime.store, blocks_of(row.wanted.picks)
    room = await room_for(runtime, user, "components")
    of_source = MAX_PINS_OF_SOURCE - await store.count(Pin, {"source_id": row.source_id})
    if min(room, of_source) < planned:
        return 0
    if not user.is_admin:
        room -= 2 * await store.count(ImportedWatch, {"owner_id": user.id, "is_open": True})
    return max(planned, min(room, of_source, MOST_BLOCKS))


def _id_for(row: ImportedWatch, what: object) -> str:
    """Like a new id of the time of its import."""
    return row.import_id[:13] + digest(f"{row.id} {what}".encode())[:12]


async def _pin(runtime: Runtime, status: Status, made: Made, blocks: list[Block]) -> None:
    row, source = made.row, status.source
    pins = await pins_with_places(runtime.store, status)
    at = {place.selector: pin for pin, place in pins if place}
    for number, block in enumerate(blocks):
        id, pin = f"{source.id}-{_id_for(row, number)}", at.get(block.selector)
        # The same element with other ignored parts is another block.
        if pin and pin.ignore == block.ignore:
            id = pin.id
        else:
            with suppress(ConflictError):  # an earlier attempt got this far
                await save_pin(
                    runtime,
                    source,
                    id,
                    Pick(block.selector, source.attachment, status.snapshot),
                    title=title_for(row, block, len(blocks)),
                    follows=block.follows,
                    ignore=block.ignore,
                )
        made.blocks[id] = block


def title_for(row: ImportedWatch, block: Block, blocks: int) -> str:
    """Several blocks of one watch are told apart by the titles that pagequilt suggests."""
    if blocks == 1 or not row.title:
        return row.title
    return "" if block.role == "any" else f"{row.title[:190]}: {block.role}"


def _blocks_for(made: Made, role: Role) -> list[str]:
    found = [id for id, block in made.blocks.items() if role in ("any", block.role)]
    # Where a page says nothing of stock, "Sold out" takes the place of its price.
    return found or (list(made.blocks) if role == "stock" else [])


async def _place_tiles(runtime: Runtime, all_made: list[Made]) -> None:
    wanted: defaultdict[str, list[tuple[Made, Tile]]] = defaultdict(list)
    for made in all_made:
        for placing in made.row.wanted.placings:
            for id in _blocks_for(made, placing.role):
                wanted[placing.page_id].append((made, _tile(id, made.blocks[id])))
    for page_id, tiles in wanted.items():
        change = partial(_with_tiles, [tile for _, tile in tiles])
        page = await runtime.store.update(PersonalPage, page_id, change)
        await tell_listeners(runtime.bus, PageEdited(page_id=page_id))
        shown = {tile.component_id for tile in page.tiles} if page else set()
        why = f"The page {page.title} is full." if page else "Its page has been deleted."
        omission = Omission(what="A tile, with any alert about its page", why=why)
        for made, tile in tiles:
            if tile.component_id not in shown and omission not in made.left:
                made.left.append(omission)


def _tile(component_id: str, block: Block) -> Tile:
    style: TileStyle = "headlines" if block.is_feed else "original"
    width, height = block.size
    style = "value" if block.role == "price" else style
    return Tile(component_id=component_id, width=width, height=height, style=style)


def _with_tiles(tiles: list[Tile], page: PersonalPage) -> PersonalPage:
    joined = {tile.component_id: tile for tile in page.tiles}
    for tile in tiles:
        joined.setdefault(tile.component_id, tile)
    return page.but(tiles=list(joined.values())[:MAX_TILES])


async def _add_alerts(runtime: Runtime, user: User, made: Made) -> None:
    store, row = runtime.store, made.row
    for number, wanted in enumerate(row.wanted.alerts):
        when = alert_in_words(wanted)
        scopes = await _scopes(runtime, made, wanted)
        why = "" if scopes else "The page shows no price."
        for scope in scopes:
            id, name = _id_for(row, (number, scope)), f"{row.title or row.url}: {when}"
            if await store.get(Subscription, id):
                continue
            if await room_for(runtime, user, "subscriptions") < 1:
                why = "You have all the alerts that you may."
            else:
                await store.put_many(
                    [new_alert(runtime, user.id, wanted, id=id, name=name, **scope)]
                )
        if why:
            made.left.append(Omission(what=f"The alert “{when}”", why=why))


async def _scopes(runtime: Runtime, made: Made, wanted: WantedAlert) -> list[dict[str, str]]:
    """One alert does for several blocks if they are all that their source has."""
    ids, source_id = _blocks_for(made, wanted.role), made.row.source_id
    if len(ids) > 1:
        source = await runtime.store.get(Source, source_id)
        pins = await runtime.store.count(Pin, {"source_id": source_id})
        if source and source.watches == [made.row.key] and pins == len(ids):
            return [{"source_id": source_id}]
    return [{"component_id": id} for id in ids]
