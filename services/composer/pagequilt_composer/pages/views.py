"""Personal pages as the API and the template get them."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from pagequilt.records.pages import Note, PersonalPage, Tile, TileStyle
from pagequilt.records.tracks import Suggestion
from pagequilt_composer.components.views import state_of
from pagequilt_composer.groups.views import TableView
from pagequilt_composer.http.owned import Component
from pagequilt_composer.pages.headlines import Headline
from pagequilt_composer.pages.trends import Trend
from pagequilt_composer.sources.health import health_of
from pagequilt_composer.sources.status import Status

NOT_FOUND = "This block was not found on the page."
TileState = Literal["pending", "current", "stale", "blocked", "missing", "paused"]


class NewItem(BaseModel):
    title: str
    link: str | None


class TileView(BaseModel):
    component_id: str
    title: str = Field(description="The tile's own title, else the component's, else the source's.")
    own_title: str
    width: int
    height: int
    style: TileStyle

    source_id: str
    source_url: str
    site: str
    site_name: str = Field(description="`site`, or for its owner the title of a numbered host.")
    state: TileState
    notice: str = Field(description="For the reader: why the tile is not current.")
    suggestions: list[Suggestion]
    snapshot: int | None = Field(description="What the suggestions' selectors refer to.")

    clip: str | None
    tile_url: str | None = Field(description="The clip as a document, for a sandboxed frame.")
    text: str
    fresh_at: datetime | None = Field(description="When the site last showed this content.")
    changed_at: datetime | None
    is_new: bool = Field(description="Whether it has changed since the owner's last visit.")
    new_items: list[NewItem]
    trend: Trend | None = Field(description="For the style `value`, if the block has had one.")
    headlines: list[Headline] = Field(description="For the style `headlines`, the block's items.")


class PageView(BaseModel):
    id: str
    title: str
    url: str
    components: list[str]
    tiles: list[TileView]
    notes: list[Note]
    tables: list[TableView]
    order: list[str] = Field(description="The ids of components, notes and groups, as shown.")


class PageSummary(BaseModel):
    id: str
    title: str
    url: str
    components: list[str]
    tiles: list[Tile]
    is_shared: bool
    created_at: datetime


def path_of(page: PersonalPage, key: str | None = None) -> str:
    return f"/p/{page.id}?key={key}" if key else f"/p/{page.id}"


def summary_of_page(page: PersonalPage) -> PageSummary:
    return PageSummary(
        id=page.id,
        title=page.title,
        url=path_of(page),
        components=[tile.component_id for tile in page.tiles],
        tiles=page.tiles,
        is_shared=bool(page.links),
        created_at=page.created_at,
    )


def condition_of(component: Component, status: Status, now: float) -> tuple[TileState, str]:
    """What a reader must know before trusting the tile, worst news first."""
    state, (source_state, problem) = state_of(component), health_of(status, now)
    if problem and source_state != "paused":
        failures = status.target.failures if status.target else 0
        lasting = f" The last {failures} checks have failed." if failures > 1 else ""
        return "blocked" if source_state == "blocked" else "stale", problem.message + lasting
    if state == "missing":
        # When there are suggestions, the reason is a list of clues, too long for a tile.
        known = component.state
        reason = known.reason.rstrip(".") if known and not known.suggestions else ""
        return "missing", f"{reason[0].upper()}{reason[1:]}." if reason else NOT_FOUND
    if source_state == "paused":
        why = f" {problem.message}" if problem and status.source.awaits_secrets else ""
        return "paused", f"Checks of this source are paused.{why}"
    if "pending" in (state, source_state):
        return "pending", "Waiting for the page to be read."
    return "current", ""


def fresh_at(component: Component, status: Status) -> float | None:
    """When the content was last confirmed, which a check that finds the same bytes does too."""
    known = component.state or component.entry
    seen_at = known.seen_at if known else None
    target, track = status.target, status.track
    if not (seen_at and target and track and state_of(component) == "current"):
        return seen_at
    is_from_latest = status.snapshot == target.snapshots and track.problem is None
    return max(seen_at, target.succeeded_at or 0) if is_from_latest else seen_at
