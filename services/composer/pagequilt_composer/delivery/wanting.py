"""Which events a subscription wants, and how many of those are waiting."""

from collections.abc import Sequence

from pagequilt.messages.events import Event
from pagequilt.records.subscriptions import Conditions, DeliveryCursor, Subscription
from pagequilt.store import Store
from pagequilt_composer.delivery.conditions import satisfies
from pagequilt_composer.delivery.scopes import SCOPE_FIELDS, concerns
from pagequilt_composer.history.log import events_after

MOST_LOOKED_AT = 1000  # waiting events that are read in order to count them


class Wants:
    """For one pass over the log: a block that is in scope for an event is so for later ones."""

    def __init__(self, store: Store, subscription: Subscription) -> None:
        self._store = store
        self._subscription = subscription
        self._in_scope: set[str] = set()

    async def __call__(self, event: Event) -> bool:
        if event.subject not in self._in_scope:
            if not await concerns(self._store, self._subscription, event):
                return False
            self._in_scope.add(event.subject)
        return await satisfies(self._store, event, self._subscription.conditions)


async def count_waiting(
    store: Store, subscription: Subscription, cursors: Sequence[DeliveryCursor]
) -> int:
    """Events past `MOST_LOOKED_AT` are all taken to be wanted."""
    waiting = sum(cursor.heard - cursor.seq for cursor in cursors)
    narrowing = (getattr(subscription, name) for name in SCOPE_FIELDS if name != "source_id")
    if subscription.conditions == Conditions() and not any(narrowing):
        return waiting
    wants, left, waiting = Wants(store, subscription), MOST_LOOKED_AT, 0
    for cursor in cursors:
        owed = cursor.heard - cursor.seq
        asked = min(owed, left)
        events = await events_after(store, cursor.source_id, cursor.seq, asked) if asked > 0 else []
        waiting += owed - asked + sum([await wants(event) for event in events])
        left -= asked
    return waiting
