"""What an alert or a feed is about, in a document's ids and in the user's."""

from collections.abc import Sequence
from typing import Any, TypeVar

from pagequilt.errors import InputError
from pagequilt.ids import new_id
from pagequilt.records.accounts import User
from pagequilt.records.groups import Group
from pagequilt.records.pages import PersonalPage
from pagequilt.records.sources import Source
from pagequilt.records.subscriptions import Scoped
from pagequilt.store import Store
from pagequilt_composer.delivery.scopes import still_about
from pagequilt_composer.transfer.arrival import Arrival, lasting_id
from pagequilt_composer.transfer.format import SavedScope

S = TypeVar("S", bound=Scoped)


async def owned(store: Store, kind: type[S], user: User) -> list[S]:
    return await still_about(
        store, [each async for each in store.scan(kind, {"owner_id": user.id})]
    )


async def saved_fields(store: Store, record: Scoped) -> dict[str, Any]:
    """Those of a SavedScope."""
    source = await store.get(Source, record.source_id) if record.source_id else None
    page = await store.get(PersonalPage, record.page_id) if record.page_id else None
    group = await store.get(Group, record.group_id) if record.group_id else None
    return {
        "id": lasting_id(record),
        "name": record.name,
        "source_id": lasting_id(source) if source else record.source_id,
        "component_id": record.component_id,
        "page_id": lasting_id(page) if page else record.page_id,
        "group_id": lasting_id(group) if group else record.group_id,
    }


def record_fields(arrival: Arrival, saved: SavedScope, what: str) -> dict[str, Any]:
    """Those of a new Scoped. `what` names it in a complaint."""
    ids = {
        "source_id": arrival.sources,
        "component_id": arrival.components,
        "page_id": arrival.pages,
        "group_id": arrival.groups,
    }
    named = {name: id for name in ids if (id := getattr(saved, name)) is not None}
    if len(named) > 1 or any(id not in ids[name] for name, id in named.items()):
        raise InputError(f"{what} must be about one source, block, page or group of the same file.")
    return {name: ids[name][id] for name, id in named.items()} | {
        "id": new_id(),
        "owner_id": arrival.user.id,
        "name": saved.name,
        "created_at": arrival.runtime.clock(),
        "imported_as": saved.id or "",
    }


def lacking(wanted: Sequence[S], present: Sequence[S], *alike_in: str) -> list[S]:
    """Those that the user has neither by id, nor as one with the same scope and these fields."""

    def likeness(each: S) -> str:
        names = ("name", "source_id", "component_id", "page_id", "group_id", *alike_in)
        return repr([getattr(each, name) for name in names])

    ids = {id for each in present for id in (each.id, lasting_id(each))}
    known = set(map(likeness, present))
    return [each for each in wanted if each.imported_as not in ids and likeness(each) not in known]
