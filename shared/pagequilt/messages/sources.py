"""What the services tell each other about sources."""

from pagequilt.bus import Message
from pagequilt.fairness import Purpose
from pagequilt.messages.event_types import EventType
from pagequilt.settings.fetching import Lane


class CheckRequested(Message):
    """Asks for an attempt later than number `after`. Once one has finished, this is a no-op."""

    target_id: str
    lane: Lane
    after: int
    scheduled: bool = False  # by the clock rather than by a user
    # Whose share of the fetcher it comes out of. If the owner is left out, the source is read.
    owner_id: str = ""
    purpose: Purpose = "first"
    site: str = ""

    @property
    def topic(self) -> str:
        return f"check.{self.lane}"


class AboutSource(Message):
    """Its reader loads what has happened from the store, so a repeat or a late one does no harm."""

    source_id: str


class SnapshotStored(AboutSource):
    owner_id: str = ""  # spares reading the source to learn whose share this comes out of
    purpose: Purpose = "schedule"

    @property
    def topic(self) -> str:
        return "snapshot.stored"


class PinsChanged(AboutSource):
    """A component was pinned, picked again or let go."""

    @property
    def topic(self) -> str:
        return "pins.changed"


class IndexRequested(AboutSource):
    """Somebody wants to see the components that the source offers."""

    @property
    def topic(self) -> str:
        return "index.requested"


class SourceDeleted(AboutSource):
    @property
    def topic(self) -> str:
        return "source.deleted"


class EventsLogged(Message):
    """One snapshot raised events, which the source's log now holds."""

    source_id: str
    owner_id: str
    target_id: str
    snapshot: int
    seq: int  # of the last of them
    types: list[EventType]

    @property
    def topic(self) -> str:
        return "events.logged"


class ComponentsDropped(Message):
    """They are no longer followed."""

    component_ids: list[str]

    @property
    def topic(self) -> str:
        return "components.dropped"


class SamplesStored(Message):
    component_ids: list[str]

    @property
    def topic(self) -> str:
        return "samples.stored"


class ClipStored(Message):
    """A clip has pictures or a style that no earlier clip was shown with."""

    source_id: str
    component_id: str
    clip: str
    owner_id: str = ""  # as in SnapshotStored
    is_requested: bool = False  # a user wants its pictures asked for now, however fresh they are

    @property
    def topic(self) -> str:
        return "clip.stored"


class SnapshotOpened(Message):
    """Somebody is looking at a whole snapshot, so it needs its assets."""

    source_id: str
    snapshot: int

    @property
    def topic(self) -> str:
        return "snapshot.opened"


class SourceTouched(Message):
    """For listeners only: something that a screen shows about these sources has changed."""

    source_ids: list[str]

    @property
    def topic(self) -> str:
        return "source.touched"
