"""Giving a watch the blocks that its owner has picked in place of its filters."""

from collections import defaultdict

from pagequilt.engine.ignoring import MOST_PARTS, decode_parts, encode_parts
from pagequilt.errors import InputError
from pagequilt.records.accounts import User
from pagequilt.records.imports import ImportedWatch, Omission
from pagequilt.service.runtime import Runtime
from pagequilt_composer.components.pinning import (
    Pick,
    pins_with_places,
    rename,
    save_pick,
    stored_page,
)
from pagequilt_composer.components.wishes import load_parts
from pagequilt_composer.http.owned import load_component
from pagequilt_composer.imports.applying import Made, apply_watches, completed, title_for
from pagequilt_composer.imports.filters.results import Block
from pagequilt_composer.imports.jobs import fit_blocks
from pagequilt_composer.sources.status import Status


async def give_blocks(
    runtime: Runtime, user: User, status: Status, row: ImportedWatch, component_ids: list[str]
) -> ImportedWatch:
    store, ids = runtime.store, list(dict.fromkeys(component_ids))
    places = {pin.id: place for pin, place in await pins_with_places(store, status)}
    by_snapshot: defaultdict[int, dict[str, Pick]] = defaultdict(dict)
    for id in ids:
        place = places.get(id)
        if not (place and place.snapshot and place.attachment == status.source.attachment):
            raise InputError(f"{id} is not a followed block that is found on this source's page.")
        by_snapshot[place.snapshot][id] = place

    made, came = Made(row, {}), ["What you picked, in place of its filters"]
    for number, picks in by_snapshot.items():
        assert status.target
        page = await stored_page(store, status.target, number)
        selectors = [pick.selector for pick in picks.values()]
        outcome = await runtime.workers.run(fit_blocks, page, row.wanted, selectors)
        came += outcome.came
        made.left += outcome.left
        for (id, pick), block in zip(picks.items(), outcome.blocks, strict=True):
            made.blocks[id] = block
            await _adopt(runtime, made, id, pick, block, title_for(row, block, len(ids)))
    made.row = row.but(came=[*came, *row.came])
    (closed,) = await completed(runtime, user, [made])
    await store.update(ImportedWatch, row.id, lambda now: closed.but(revision=now.revision))
    await apply_watches(runtime, user, [status.source.id])  # for what the source says of the others
    return closed


async def _adopt(
    runtime: Runtime, made: Made, id: str, pick: Pick, block: Block, title: str
) -> None:
    """The block keeps the title and the ignored parts that its owner gave it."""
    component = await load_component(runtime.store, made.row.owner_id, id)
    assert component.pin
    if title and not component.pin.title:
        await rename(runtime, id, title)
    if not block.ignore:
        return
    own = await load_parts(runtime.store, component.pin, component.state)
    parts = {part.selector: part for part in (*own.values(), *decode_parts(block.ignore))}
    if len(parts) > MOST_PARTS:
        why = f"A block ignores {MOST_PARTS} kinds of part."
        made.left.append(Omission(what="Its ignored parts", why=why))
    else:
        ignore = encode_parts(list(parts.values()))
        await save_pick(runtime, component, pick, {"ignore": ignore}, confirms=True)
