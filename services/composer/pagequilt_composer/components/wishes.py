"""What a user says of a block besides which it is: thing or place, and the parts to ignore."""

from typing import Annotated

from pydantic import BaseModel, Field

from pagequilt.blobs.clips import Clip, load_clip
from pagequilt.engine.following import Follows
from pagequilt.engine.ignoring import MOST_PARTS, Part, present_parts
from pagequilt.records.sources import Pin
from pagequilt.records.tracks import ComponentState
from pagequilt.store import Store
from pagequilt_composer.http.bodies import Body, Selector

IgnoredSelectors = Annotated[list[Selector], Field(max_length=MOST_PARTS)]


class Wishes(Body):
    follows: Follows | None = Field(
        default=None,
        description="A thing moves with its name, and is missing when that goes. A place shows "
        "whatever is there. Inferred for a new pick if left out.",
    )
    ignore: IgnoredSelectors | None = Field(
        default=None,
        description="All the parts of the block that don't count. Each selector is used once; "
        "one that matches the same part of several items covers later items too.",
    )

    @property
    def has_wishes(self) -> bool:
        return self.follows is not None or self.ignore is not None


class IgnoredPart(BaseModel):
    selector: str
    text: str = Field(description="How it began when it was last found.")
    count: int = Field(description="Of its elements in the last clip. At 0 it counts again.")
    repeats: bool = Field(description="It is a part of each item.")


def parts_by_selector(pin: Pin, state: ComponentState | None, clip: Clip | None) -> dict[str, Part]:
    """The ignored parts as last seen, each under a selector for the last snapshot read."""
    block = state.selector if state and state.selector and state.pick == pin.pick else pin.selector
    parts = present_parts(pin.ignore, clip.ignoring if clip else None)
    return {part.selector_under(block): part for part in parts}


async def load_parts(store: Store, pin: Pin, state: ComponentState | None) -> dict[str, Part]:
    clip = await load_clip(store, pin.id, state.clip) if pin.ignore and state else None
    return parts_by_selector(pin, state, clip)
