"""Changing stored groups, and telling those who show them."""

from typing import Any

from pagequilt.records.groups import Group, Row
from pagequilt.service.runtime import Runtime
from pagequilt_composer.http.live import GroupEdited, tell_listeners


async def touch_group(runtime: Runtime, group_id: str, **changes: Any) -> Group | None:
    """Also with no changes, after rows came or went: a cached table goes by the revision."""
    group = await runtime.store.update(Group, group_id, lambda group: group.but(**changes))
    await tell_listeners(runtime.bus, GroupEdited(group_id=group_id))
    return group


async def take_out_of_groups(runtime: Runtime, source_id: str) -> None:
    async for row in runtime.store.scan(Row, {"source_id": source_id}):
        await runtime.store.delete(Row, row.id)
        await touch_group(runtime, row.group_id)
