"""What was read from the snapshots. Written by the segmenter."""

from typing import Literal

from pydantic import BaseModel, Field

from pagequilt.engine.following import Follows
from pagequilt.engine.values import Series
from pagequilt.messages.events import Event
from pagequilt.records.targets import Problem
from pagequilt.store import Record


class Suggestion(BaseModel, frozen=True):
    """An element of the snapshot at the cursor that may be a missing component."""

    selector: str
    confidence: float
    reason: str
    text: str


class ComponentState(BaseModel, frozen=True):
    state: Literal["current", "missing"]
    selector: str | None  # in the last snapshot read; None while missing
    title: str
    confidence: float
    reason: str
    suggestions: list[Suggestion] = Field(default_factory=list)
    follows: Follows | None = None
    description: str = ""  # what it follows, in words

    clip: str | None  # names the last good clip; None if the pin never fitted a snapshot
    seen_at: float | None  # when that clip's snapshot was fetched
    changed_at: float | None  # when a reader would last have noticed a change
    origin: str = ""  # a digest of what that clip was cut from
    first_clip: str | None = None  # where the history starts; events name the later clips
    series: Series | None = None  # of its values, once it has shown one or said its stock

    pick: int = 0  # which of the pin's picks this state follows
    snapshot: int = 0  # the last one read for it; behind the cursor while a late pin catches up
    sample: int = 0  # the number of its last sample
    # A new pick was learnt from an old snapshot, and has yet to be looked for in the latest.
    is_catching_up: bool = False
    is_quietly_missing: bool = False  # lost through an edit, so no event told of it


class StoredSample(Record):
    """How a pinned component looked in a snapshot where it was clearly found."""

    collection = "samples"
    is_bulky = True
    indexes = (("component_id", "number"),)

    component_id: str
    number: int
    restarts: bool  # the user picked another block, so earlier samples no longer count
    sample: str  # the engine's Sample, as JSON


class Track(Record):
    """Everything that must change together when a source's snapshot is read. Id: the source's."""

    collection = "tracks"
    indexes = (("unflushed",), ("has_missing",))

    attachment: int = 0  # as in the source; the cursor counts that target's snapshots
    cursor: int = 0  # the last snapshot read
    title: str = ""
    problem: Problem | None = None  # why the snapshot at the cursor shows no content
    components: dict[str, ComponentState] = Field(default_factory=dict)  # the pinned ones
    has_missing: bool = False

    seq: int = 0  # of the last event
    restored_seq: int | None = None  # of the last event in the backup that this came from
    outbox: list[Event] = Field(default_factory=list)
    new_clips: list[str] = Field(default_factory=list)  # components whose clip needs a new look
    samples: int = 0  # the number of the last sample of any component
    new_samples: list[StoredSample] = Field(default_factory=list)
    unflushed: bool = False


class IndexEntry(BaseModel, frozen=True):
    id: str
    selector: str | None  # None once it is no longer on the page
    title: str
    kind: str
    parent_id: str | None
    preview: str
    clip: str
    seen_at: float
    node_id: str | None = None  # in the index tree
    fact: Literal["price", "sold_out"] | None = None  # of the page's product

    def gone(self) -> "IndexEntry":
        """This entry, for a snapshot that lacks its block."""
        return self.model_copy(update={"selector": None, "parent_id": None, "node_id": None})


class PageIndex(Record):
    """The components offered on a source, best first, with ids that outlive snapshots.

    Brought up to date when the API asks, since only pinned components need every snapshot.
    Id: the source's.
    """

    collection = "page_indexes"
    is_bulky = True

    attachment: int
    snapshot: int
    entries: list[IndexEntry]
    blob: str  # the key of the index tree and the entries' signatures
    has_tree: bool = True  # False if indexing failed, and `blob` is still an earlier snapshot's


class LoggedEvent(Record):
    collection = "events"
    is_bulky = True
    indexes = (
        *(("source_id", "seq"), ("component_id", "seq"), ("logged_at",)),
        ("owner_id", "logged_at"),
        ("owner_id", "place", "logged_at", "type", "component_id", "words"),
    )

    source_id: str
    component_id: str
    seq: int
    at: float
    logged_at: float | None = None
    event: Event

    # For the inbox, which filters and searches in an index without reading any event.
    owner_id: str = ""
    place: str = ""  # unique, and in the order of `at`
    type: str = ""
    words: str = ""
