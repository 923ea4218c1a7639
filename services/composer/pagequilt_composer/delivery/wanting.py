"""Which events a subscription wants, and how many of those are waiting."""

from collections.abc import Sequence

from pagequilt.messages.events import Event
from pagequilt.records.subscriptions import Conditions, DeliveryCursor, Subscription
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt_composer.delivery.conditions import satisfies
from pagequilt_composer.delivery.repeats import is_repeat, may_repeat, note_told
from pagequilt_composer.delivery.scopes import SCOPE_FIELDS, concerns
from pagequilt_composer.history.log import events_after

MOST_LOOKED_AT = 1000  # waiting events that are read in order to count them


class Wants:
    """For one pass over the log: a block that is in scope for an event is so for later ones."""

    def __init__(self, store: Store, subscription: Subscription) -> None:
        self._store = store
        self._subscription = subscription
        self._latest: dict[str, Event] = {}  # of each block in scope

    async def __call__(self, event: Event) -> bool:
        if event.subject not in self._latest and not await concerns(
            self._store, self._subscription, event
        ):
            return False
        self._latest[event.subject] = event
        return await satisfies(self._store, event, self._subscription.conditions)


class Owed(Wants):
    """The events that it wants, less those that it was sent before a restore."""

    def __init__(self, runtime: Runtime, subscription: Subscription) -> None:
        super().__init__(runtime.store, subscription)
        self._runtime = runtime

    async def __call__(self, event: Event) -> bool:
        is_wanted = await super().__call__(event)
        return is_wanted and not await is_repeat(self._runtime, self._subscription, event)

    async def settle(self) -> None:
        """Call it once the events that were asked about are dealt with."""
        await note_told(self._runtime, self._subscription, self._latest.values())


async def count_waiting(
    runtime: Runtime, subscription: Subscription, cursors: Sequence[DeliveryCursor]
) -> int:
    """Events past `MOST_LOOKED_AT` are all taken to be wanted."""
    store = runtime.store
    waiting = sum(cursor.heard - cursor.seq for cursor in cursors)
    narrowing = (getattr(subscription, name) for name in SCOPE_FIELDS if name != "source_id")
    wants_all = subscription.conditions == Conditions() and not any(narrowing)
    if not waiting or (wants_all and not await may_repeat(runtime, subscription)):
        return waiting
    wants, left, waiting = Owed(runtime, subscription), MOST_LOOKED_AT, 0
    for cursor in cursors:
        owed = cursor.heard - cursor.seq
        asked = min(owed, left)
        events = await events_after(store, cursor.source_id, cursor.seq, asked) if asked > 0 else []
        waiting += owed - asked + sum([await wants(event) for event in events])
        left -= asked
    return waiting
