"""What is done on a source's page before it is read."""

from pydantic import BaseModel, Field

from pagequilt.engine.controls import Action
from pagequilt.store import Record, Store


class Step(BaseModel, frozen=True):
    id: str
    do: Action
    selector: str  # used only until there is a signature
    nth: int | None = None  # which of its matches, from 1; without it there must be only one
    text: str = ""
    secret: bool = False  # then the text is among its source's `step_texts`, and not here
    enter: bool = False  # pressed after the text
    optional: bool = False
    label: str = ""
    signature: str | None = Field(default=None, repr=False)  # the engine's Control, as JSON


class LearntSteps(Record):
    """A source's steps as checks have come to know them. Written by the fetcher.

    Its id is the source's. It outlives targets, so no edit has a selector used again.
    """

    collection = "learnt_steps"

    steps: list[Step] = Field(default_factory=list)

    def applied_to(self, steps: list[Step]) -> list[Step]:
        known = {each.id: {"label": each.label, "signature": each.signature} for each in self.steps}
        return [step.model_copy(update=known.get(step.id)) for step in steps]


async def with_lessons(store: Store, source_id: str, steps: list[Step]) -> list[Step]:
    learnt = await store.get(LearntSteps, source_id) if steps else None
    return learnt.applied_to(steps) if learnt else steps
