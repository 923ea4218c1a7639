"""Sources as the API gives them."""

from datetime import datetime

from pydantic import BaseModel, Field

from pagequilt.blobs.snapshots import readable_checks
from pagequilt.records.sources import Pin, RenderMode
from pagequilt.records.steps import with_lessons
from pagequilt.records.targets import Problem, Target
from pagequilt.service.runtime import Runtime
from pagequilt_composer.sources.health import SourceState, attention_of, health_of, notice_of
from pagequilt_composer.sources.status import Status
from pagequilt_composer.sources.step_drafts import StepView


class SourceView(BaseModel):
    id: str
    url: str
    title: str = Field(description="The user's own title, else the page's, else the site's name.")
    own_title: str
    state: SourceState
    problem: Problem | None = Field(description="Why it is failing or blocked.")
    attention: Problem | None = Field(description="Why you would miss changes, if you would.")
    notice: str = Field(description="Why `render=auto` could not try the page in a browser.")
    checks: int = Field(description="Fetch attempts whose effects, events too, are all readable.")
    failures: int = Field(description="Failed checks in a row.")
    snapshot: int | None = Field(description="The number of the last snapshot read.")
    pinned: int
    missing: int
    render: RenderMode
    rendered: bool = Field(description="Whether the last snapshot came from a browser.")
    is_html: bool = Field(description="False if the last snapshot has another format.")
    proxy_id: str | None
    paused: bool
    interval: float | None = Field(description="The present number of seconds between checks.")
    min_interval: float | None
    max_interval: float | None
    steps: list[StepView]
    cookie_names: list[str]
    header_names: list[str]
    signs_in: bool = Field(description="Whether it has a name and a password.")
    created_at: datetime
    checked_at: datetime | None
    succeeded_at: datetime | None
    next_check_at: datetime | None


async def view_of_source(runtime: Runtime, status: Status) -> SourceView:
    source, track = status.source, status.track
    target = status.target or Target(id=source.target_id)
    states = [component.state for component in track.components.values()] if track else []
    # The track knows of pins only once there is a snapshot to look for them in.
    pinned = (
        len(states) if status.snapshot else await runtime.store.count(Pin, {"source_id": source.id})
    )
    health = health_of(status, runtime.clock())
    steps = await with_lessons(runtime.store, source.id, source.steps)
    return SourceView(
        id=source.id,
        url=source.url,
        title=status.title,
        own_title=source.title,
        state=health.state,
        problem=health.problem,
        attention=attention_of(status, health),
        notice=notice_of(status),
        checks=await readable_checks(runtime.store, source, status.target, track),
        failures=target.failures,
        snapshot=status.snapshot,
        pinned=pinned,
        missing=states.count("missing"),
        render=source.render,
        rendered=bool(target.latest and target.latest.rendered),
        is_html=not target.latest or target.latest.is_html,
        proxy_id=source.proxy_id,
        paused=source.paused,
        interval=target.interval or None,
        min_interval=source.min_interval,
        max_interval=source.max_interval,
        steps=[StepView(**dict(step)) for step in steps],
        cookie_names=source.cookie_names,
        header_names=source.header_names,
        signs_in=source.sign_in is not None,
        created_at=source.created_at,
        checked_at=target.checked_at,
        succeeded_at=target.succeeded_at or source.succeeded_before,
        next_check_at=None if source.paused else target.due,
    )
