"""Components as the API gives them."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from pagequilt.engine.following import Follows
from pagequilt.engine.values import Value
from pagequilt.records.tracks import Suggestion
from pagequilt_composer.components.wishes import IgnoredPart
from pagequilt_composer.http.owned import Component
from pagequilt_composer.http.paging import Listing

State = Literal["pending", "current", "missing"]


class ComponentSummary(BaseModel):
    id: str
    source_id: str
    selector: str | None = Field(description="In the last snapshot read. Null while missing.")
    snapshot: int | None = Field(default=None, description="Which a pinned one's selector is for.")
    follows: Follows | None = Field(default=None, description="Null until a pinned one is read.")
    description: str = Field(default="", description="What it follows: `the price of Dune`.")
    title: str
    own_title: str
    pinned: bool = Field(description="Only pinned components are followed and raise events.")
    counts_pictures: bool = Field(
        default=False, description="A redrawn chart or a replaced picture is an event."
    )
    state: State
    clip: str | None = Field(description="The name of the last good clip.")
    kind: str | None = None
    parent_id: str | None = None
    node_id: str | None = Field(default=None, description="An offered one's index tree node.")
    fact: Literal["price", "sold_out"] | None = Field(
        default=None, description="An offered one is its product's price, or says it is sold out."
    )
    preview: str = ""
    confidence: float | None = None
    reason: str = ""
    suggestions: list[Suggestion] = Field(
        default_factory=list, description="Blocks that may be the missing one, likeliest first."
    )
    seen_at: datetime | None = None
    changed_at: datetime | None = None
    value: Value | None = Field(default=None, description="Null unless it is current and has one.")
    in_stock: bool | None = Field(default=None, description="The last that its page said.")


class ComponentView(ComponentSummary):
    text: str = Field(description="Of the last good clip, as is `html`.")
    html: str
    tile_url: str | None = Field(description="The clip as a document, for a sandboxed frame.")
    ignore: list[str] = Field(description="A selector for each part that doesn't count.")
    ignored: list[IgnoredPart] = Field(description="The same parts, as they were last seen.")


class ComponentListing(Listing[ComponentSummary]):
    snapshot: int | None = Field(description="The snapshot that the offered components are from.")


def state_of(component: Component) -> State:
    pin, state, entry = component.pin, component.state, component.entry
    if pin is None:
        return "current" if entry and entry.selector else "missing"
    is_read = state and state.pick == pin.pick and not state.is_catching_up
    return state.state if state and is_read else "pending"


def title_of(component: Component) -> str:
    namers = (component.pin, component.state, component.entry)
    imported = component.pin.imported_title if component.pin else ""
    return next((each.title for each in namers if each and each.title), imported)


def summary_of(component: Component) -> ComponentSummary:
    pin, state, entry = component.pin, component.state, component.entry
    fields: dict[str, object] = {}
    if entry:
        fields |= entry.model_dump(
            include={"selector", "kind", "parent_id", "node_id", "fact", "preview", "seen_at"}
        )
    if state:
        fields |= {"seen_at": state.seen_at, "changed_at": state.changed_at}
    if pin and state and state.pick == pin.pick:
        fields |= state.model_dump(
            include={
                "selector",
                "snapshot",
                "confidence",
                "reason",
                "suggestions",
                "follows",
                "description",
            }
        )
    elif pin:
        fields |= {"selector": pin.selector, "snapshot": pin.snapshot, "follows": pin.follows}
    if (series := component.series) and state_of(component) == "current":
        fields |= {"value": series.value, "in_stock": series.in_stock}
    return ComponentSummary(
        id=component.id,
        source_id=component.source.id,
        title=title_of(component),
        own_title=pin.title if pin else "",
        pinned=pin is not None,
        counts_pictures=bool(pin and pin.counts_pictures_since is not None),
        state=state_of(component),
        clip=component.clip,
        **fields,
    )
