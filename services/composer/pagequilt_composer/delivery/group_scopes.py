"""What an alert or a feed covers if it is about a group, or about a page with its table."""

from pagequilt.errors import InputError
from pagequilt.messages.events import Event
from pagequilt.records.groups import Column, Group, Row, row_id
from pagequilt.records.subscriptions import Conditions, Subscription
from pagequilt.store import Store


async def check_column(store: Store, subscription: Subscription) -> None:
    if column_id := subscription.conditions.column_id:
        group = await store.get(Group, subscription.group_id) if subscription.group_id else None
        if not (group and any(column.id == column_id for column in group.columns)):
            raise InputError("column_id must name a column of the group that the alert is about.")


async def is_in_group(store: Store, group_id: str, event: Event, conditions: Conditions) -> bool:
    """The row is looked up for each event, so one that was added later is covered too."""
    row = await store.get(Row, row_id(group_id, event.data.source_id))
    if row is None or row.followed_at is None or event.time.timestamp() < row.followed_at:
        return False
    group = await store.get(Group, group_id) if event.subject in row.component_ids else None
    columns = watched_columns(group, conditions) if group else []
    return any(row.component_in(column.id) == event.subject for column in columns)


async def components_of_group(store: Store, group_id: str) -> dict[str, str]:
    """For a feed: each with no title, since its own names the row."""
    rows = store.scan(Row, {"group_id": group_id})
    return {id: "" async for row in rows for id in row.component_ids}


def watched_columns(group: Group, conditions: Conditions) -> list[Column]:
    """A condition on a value is about one column: "below 20" is not about "19 left in stock"."""
    if conditions.column_id:
        return [column for column in group.columns if column.id == conditions.column_id]
    if not conditions.are_about_value:
        return group.columns
    wants_number = conditions.threshold or conditions.movement or conditions.new_lowest
    kinds = (
        ("price", "figure", None, "stock") if wants_number else ("stock", "price", None, "figure")
    )
    return [min(group.columns, key=lambda column: kinds.index(column.kind))]
