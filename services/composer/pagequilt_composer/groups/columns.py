"""Making a column of a component that the user has picked."""

import re

import msgspec
from fastapi import HTTPException

from pagequilt.blobs.snapshots import load_page, load_snapshot
from pagequilt.engine.following import Signature
from pagequilt.engine.shortening import shorten
from pagequilt.errors import InputError
from pagequilt.ids import new_id
from pagequilt.records.groups import Column
from pagequilt.records.lessons import load_signature
from pagequilt.records.targets import Target
from pagequilt.service.runtime import Runtime
from pagequilt_composer.components.views import state_of, title_of
from pagequilt_composer.groups.searching import learn_example
from pagequilt_composer.http.bodies import MAX_TITLE
from pagequilt_composer.http.owned import Component, load_component

MAX_COLUMNS = 8
MAX_SIGNATURE = 500_000  # characters; all of a group's are in one record
_TITLE_LENGTH = 60
_LABEL = re.compile(r"“([^”]+)”")
_KINDS = {"price": "Price", "stock": "Stock", "figure": "Figure"}


async def load_example(runtime: Runtime, owner_id: str, component_id: str) -> Component:
    try:
        component = await load_component(runtime.store, owner_id, component_id)
    except HTTPException:
        raise InputError("There is no such component.") from None
    if component.pin is None:
        raise InputError("A group shows only pinned components. Pin this one first.")
    return component


async def column_like(runtime: Runtime, example: Component, title: str = "") -> Column:
    signature = await _signature_of(runtime, example)
    if signature is None or state_of(example) == "pending":
        raise HTTPException(409, "The example has not been found on its own page yet.")
    encoded = msgspec.json.encode(signature).decode()
    if len(encoded) > MAX_SIGNATURE:
        raise InputError("This block is too large for a table's cell. Pick a part of it.")
    last = example.series.last if example.series else None
    kind = last.value.kind if last else None
    return Column(
        id=new_id(),
        title=title or shorten(_title_for(example, kind), _TITLE_LENGTH),
        example_id=example.id,
        signature=encoded,
        follows=example.pin.follows if example.pin else None,
        kind=kind,
    )


async def _signature_of(runtime: Runtime, example: Component) -> Signature | None:
    """One of format 1 lacks the template that siblings are known by, so it is learnt again."""
    store, state = runtime.store, example.state
    signature = await load_signature(store, example.id)
    if signature is None or signature.latest.template or not (state and state.selector):
        return signature
    target = await store.get(Target, example.source.target_id)
    snapshot = await load_snapshot(store, target, state.snapshot) if target else None
    page = await load_page(store, snapshot) if snapshot else None
    if page is None or signature.latest.address:
        return signature
    return await runtime.workers.run(learn_example, page, state.selector, state.follows)


def with_column(columns: list[Column], new: Column) -> list[Column]:
    """A title that is taken gets a number."""
    if any(column.example_id == new.example_id for column in columns):
        raise HTTPException(409, "That block is a column already.")
    if len(columns) >= MAX_COLUMNS:
        raise InputError(f"A group has at most {MAX_COLUMNS} columns.")
    taken = {column.title for column in columns}
    titles = (new.title, *(f"{new.title[: MAX_TITLE - 2]} {n}" for n in range(2, MAX_COLUMNS + 2)))
    title = next(each for each in titles if each not in taken)
    return [*columns, new.model_copy(update={"title": title})]


def _title_for(example: Component, kind: str | None) -> str:
    """What the field is, without whose it is. A component's own title often names the product."""
    label = _LABEL.match(example.state.description) if example.state else None
    if label and kind:
        return label[1]
    return _KINDS.get(kind or "") or (label[1] if label else title_of(example)) or "Text"
