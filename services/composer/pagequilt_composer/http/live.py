"""Waiting for changes, whichever replica or service makes them."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Annotated, cast

from fastapi import Depends, Request

from pagequilt.bus import Bus, Message
from pagequilt.messages.sources import EventsLogged, SourceTouched


class PageEdited(Message):
    """For listeners only: a personal page was edited or deleted."""

    page_id: str

    @property
    def topic(self) -> str:
        return "page.touched"


class ChangesMarked(Message):
    """For listeners only: a user has marked changes as read or unread."""

    owner_id: str

    @property
    def topic(self) -> str:
        return "changes.marked"


class GroupEdited(Message):
    """For listeners only: a group was edited, or its rows were."""

    group_id: str

    @property
    def topic(self) -> str:
        return "group.touched"


ANY_GROUP = "any group"  # an id to watch


async def tell_listeners(
    bus: Bus, message: SourceTouched | PageEdited | ChangesMarked | GroupEdited
) -> None:
    await bus.offer(message)  # listeners also poll


class Watch:
    """One waiter's subscription. A change that comes between two waits is not lost."""

    def __init__(self) -> None:
        self.ids: set[str] = set()
        self.changed = asyncio.Event()

    async def wait(self, seconds: float) -> bool:
        """Whether a change came within the time."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.changed.wait()
        has_changed = self.changed.is_set()
        self.changed.clear()
        return has_changed


class ChangeNotifier:
    """Wakes those who watch a source, a page or a user. Outages lose messages, so they poll too."""

    def __init__(self) -> None:
        self.closing = False  # the server is stopping, and open streams must end
        self._watches: defaultdict[str, set[Watch]] = defaultdict(set)
        self._all: set[Watch] = set()

    @asynccontextmanager
    async def listening(self, bus: Bus) -> AsyncIterator[None]:
        async with (
            bus.listen(SourceTouched, ["source.touched"], lambda m: self._notify(m.source_ids)),
            bus.listen(PageEdited, ["page.touched"], lambda m: self._notify([m.page_id])),
            bus.listen(EventsLogged, ["events.logged"], lambda m: self._notify([m.owner_id])),
            bus.listen(ChangesMarked, ["changes.marked"], lambda m: self._notify([m.owner_id])),
            bus.listen(
                GroupEdited, ["group.touched"], lambda m: self._notify([m.group_id, ANY_GROUP])
            ),
        ):
            yield

    @contextmanager
    def watching(self, ids: Collection[str]) -> Iterator[Watch]:
        watch = Watch()
        self._all.add(watch)
        self.set_ids(watch, set(ids))
        try:
            yield watch
        finally:
            self._all.discard(watch)
            self.set_ids(watch, set())

    def set_ids(self, watch: Watch, ids: set[str]) -> bool:
        """Watch these ids from now on, and say whether any of them is new."""
        added, removed, watch.ids = ids - watch.ids, watch.ids - ids, ids
        for id in added:
            self._watches[id].add(watch)
        for id in removed:
            self._watches[id].discard(watch)
            if not self._watches[id]:
                del self._watches[id]
        return bool(added)

    def close(self) -> None:
        self.closing = True
        for watch in self._all:
            watch.changed.set()

    def _notify(self, ids: list[str]) -> None:
        for id in ids:
            for watch in self._watches.get(id, ()):
                watch.changed.set()


async def current_notifier(request: Request) -> ChangeNotifier:
    return cast(ChangeNotifier, request.app.state.notifier)


CurrentNotifier = Annotated[ChangeNotifier, Depends(current_notifier)]
