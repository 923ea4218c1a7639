"""What a subscription or a feed is about."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pagequilt.errors import InputError
from pagequilt.messages.events import Event
from pagequilt.records.accounts import User
from pagequilt.records.groups import Group
from pagequilt.records.pages import PersonalPage
from pagequilt.records.sources import Pin, Source, source_id_of
from pagequilt.records.subscriptions import Conditions, Scoped, Subscription
from pagequilt.store import Record, Store
from pagequilt_composer.delivery.group_scopes import is_in_group
from pagequilt_composer.http.owned import (
    load_component,
    load_group,
    load_personal_page,
    load_source,
)
from pagequilt_composer.http.problems import not_found

S = TypeVar("S", bound=Scoped)

SCOPE_FIELDS = ("source_id", "component_id", "page_id", "group_id")


async def checked_scope(store: Store, user: User, fields: Mapping[str, Any]) -> dict[str, Any]:
    """All the scope fields, of which `fields` sets at most one, to something of the user's."""
    scope = {name: fields.get(name) for name in SCOPE_FIELDS}
    if sum(id is not None for id in scope.values()) > 1:
        raise InputError("Give only one of source_id, component_id, page_id and group_id.")
    source_id, component_id, page_id, group_id = scope.values()
    if source_id is not None:
        await load_source(store, user.id, source_id)
    if page_id is not None:
        await load_personal_page(store, user.id, page_id)
    if group_id is not None:
        await load_group(store, user.id, group_id)
    if component_id is not None and not (await load_component(store, user.id, component_id)).pin:
        raise InputError("Only a pinned component is followed. Pin this one first.")
    return scope


async def load_owned(store: Store, kind: type[S], user: User, id: str) -> S:
    record = await store.get(kind, id)
    if record is None or record.owner_id != user.id or not await still_about(store, [record]):
        raise not_found(kind.__name__.lower())
    return record


async def still_about(store: Store, records: Sequence[S]) -> list[S]:
    """Those of the records whose source, component, page or group has not been deleted."""
    existing: set[str | None] = {None}
    kinds: tuple[type[Record], ...] = (Source, Pin, PersonalPage, Group)
    for kind, field in zip(kinds, SCOPE_FIELDS, strict=True):
        if ids := list({id for record in records if (id := getattr(record, field))}):
            existing.update(await store.revisions(kind, ids))
    return [
        record
        for record in records
        if existing.issuperset(getattr(record, field) for field in SCOPE_FIELDS)
    ]


def may_concern(scoped: Scoped, source_id: str) -> bool:
    """A page or a group may hold any of its owner's sources."""
    own = source_id_of(scoped.component_id) if scoped.component_id else scoped.source_id
    return own in (None, source_id)


async def concerns(store: Store, scoped: Scoped, event: Event) -> bool:
    conditions = scoped.conditions if isinstance(scoped, Subscription) else Conditions()
    if scoped.group_id:
        return await is_in_group(store, scoped.group_id, event, conditions)
    if scoped.page_id:
        page = await store.get(PersonalPage, scoped.page_id)
        for table in page.tables if page else ():
            if await is_in_group(store, table.group_id, event, conditions):
                return True
        return bool(page and any(tile.component_id == event.subject for tile in page.tiles))
    is_component = scoped.component_id in (None, event.subject)
    return is_component and may_concern(scoped, event.data.source_id)
