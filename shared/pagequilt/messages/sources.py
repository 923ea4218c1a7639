"""What the services tell each other about sources."""

from pagequilt.bus import Message
from pagequilt.settings.fetching import Lane


class CheckRequested(Message):
    """Asks for an attempt later than number `after`. Once one has finished, this is a no-op."""

    target_id: str
    lane: Lane
    after: int
    scheduled: bool = False  # by the clock rather than by a user

    @property
    def topic(self) -> str:
        return f"check.{self.lane}"


class ReadingRequested(Message):
    """Wakes the segmenter: a target has a new snapshot, or a source or its pins changed."""

    target_id: str = ""  # read for all who follow this target
    source_id: str = ""  # or for this source alone, which may have been deleted
    index: bool = False  # and bring that source's page index up to date

    @property
    def topic(self) -> str:
        return "reading.requested"


class SamplesStored(Message):
    component_ids: list[str]

    @property
    def topic(self) -> str:
        return "samples.stored"


class ClipStored(Message):
    """A pinned component has a new clip that refers to assets."""

    source_id: str
    component_id: str
    clip: str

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
