"""How a source is doing, from what the fetcher and the segmenter last recorded."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from ada_url import URL
from pydantic import BaseModel, Field

from pagequilt.blobs.snapshots import cursor_of, readable_checks
from pagequilt.records.sources import RenderMode, Source
from pagequilt.records.targets import UNREADABLE, Problem, Target
from pagequilt.records.tracks import Track
from pagequilt.store import Store

SourceState = Literal["pending", "ok", "failing", "blocked", "paused"]

# The fetch is held back until somebody acts, as opposed to something going wrong.
_REFUSALS = frozenset({"address_refused", "blocklisted", "robots", "secrets_lost"})


@dataclass(frozen=True)
class Status:
    source: Source
    target: Target | None
    track: Track | None

    @property
    def snapshot(self) -> int | None:
        """The number of the last snapshot read at the source's present URL."""
        cursor = cursor_of(self.source, self.track)
        return cursor if cursor >= self.source.first_snapshot else None

    @property
    def problem(self) -> Problem | None:
        if self.target and self.target.problem:
            return self.target.problem
        return self.track.problem if self.track and self.snapshot else None

    @property
    def state(self) -> SourceState:
        if self.source.paused:
            return "paused"
        if self.target and self.target.problem:
            return "blocked" if self.target.problem.code in _REFUSALS else "failing"
        if self.problem:
            return "failing" if self.problem.code == UNREADABLE else "blocked"
        return "ok" if self.snapshot else "pending"

    @property
    def site(self) -> str:
        return URL(self.source.url).host.removeprefix("www.")

    @property
    def title(self) -> str:
        page_title = self.track.title if self.track and self.snapshot else ""
        return self.source.title or page_title or self.site


class SourceView(BaseModel):
    id: str
    url: str
    title: str = Field(description="The user's own title, else the page's, else the site's name.")
    own_title: str
    state: SourceState
    problem: Problem | None = Field(description="Why it is failing or blocked.")
    checks: int = Field(description="Fetch attempts whose effects, events too, are all readable.")
    failures: int = Field(description="Failed checks in a row.")
    snapshot: int | None = Field(description="The number of the last snapshot read.")
    pinned: int
    missing: int
    render: RenderMode
    rendered: bool = Field(description="Whether the last snapshot came from a browser.")
    paused: bool
    interval: float | None = Field(description="The present number of seconds between checks.")
    min_interval: float | None
    max_interval: float | None
    cookie_names: list[str]
    header_names: list[str]
    created_at: datetime
    checked_at: datetime | None
    succeeded_at: datetime | None
    next_check_at: datetime | None


async def load_status(store: Store, source: Source) -> Status:
    # The target comes first, as `readable_checks` requires.
    target = await store.get(Target, source.target_id)
    return Status(source, target, await store.get(Track, source.id))


async def load_statuses(store: Store, sources: list[Source]) -> dict[str, Status]:
    targets = await store.get_many(Target, [source.target_id for source in sources])
    tracks = await store.get_many(Track, [source.id for source in sources])
    return {s.id: Status(s, targets.get(s.target_id), tracks.get(s.id)) for s in sources}


async def view_of_source(store: Store, status: Status) -> SourceView:
    source, track = status.source, status.track
    target = status.target or Target(id=source.target_id)
    states = [component.state for component in track.components.values()] if track else []
    return SourceView(
        id=source.id,
        url=source.url,
        title=status.title,
        own_title=source.title,
        state=status.state,
        problem=status.problem,
        checks=await readable_checks(store, source, status.target, track),
        failures=target.failures,
        snapshot=status.snapshot,
        pinned=len(states),
        missing=states.count("missing"),
        render=source.render,
        rendered=bool(target.latest and target.latest.rendered),
        paused=source.paused,
        interval=target.interval or None,
        min_interval=source.min_interval,
        max_interval=source.max_interval,
        cookie_names=source.cookie_names,
        header_names=source.header_names,
        created_at=source.created_at,
        checked_at=target.checked_at,
        succeeded_at=target.succeeded_at,
        next_check_at=None if source.paused else target.due,
    )
