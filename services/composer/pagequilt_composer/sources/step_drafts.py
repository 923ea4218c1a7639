"""What a user may say about a step, and what is said back."""

from typing import Annotated, Self

import msgspec
from pydantic import BaseModel, Field, field_validator, model_validator

from pagequilt.engine.controls import Action, decode_control
from pagequilt.ids import new_id
from pagequilt.records.steps import Step
from pagequilt_composer.http.bodies import Body, Id, Selector, Title

MAX_STEPS = 20
MAX_TEXT = 2000  # characters
MAX_STEP_SIGNATURE = 200_000


class StepBasics(Body):
    do: Action
    selector: Selector = Field(description="Used once. From then on the element is followed.")
    text: str | None = Field(
        default=None,
        max_length=MAX_TEXT,
        description="What to type, or the option to choose. It is shown and exported.",
    )
    secret: bool = Field(
        default=False,
        description="What a step fills in is then encrypted, and neither shown nor exported.",
    )
    enter: bool = Field(default=False, description="Press Enter after filling.")
    optional: bool = Field(default=False, description="Skipped when its element is not there.")

    @model_validator(mode="after")
    def _text_suits_action(self) -> Self:
        if self.do == "click" and self.text:
            raise ValueError("A click takes no `text`")
        if self.do != "click" and self.text is None and not self.secret:
            raise ValueError(f"To {self.do}, give `text`")
        if self.enter and self.do != "fill":
            raise ValueError("Only a step that fills can press Enter")
        if self.secret and self.do != "fill":
            raise ValueError("Only a step that fills can be secret")
        return self

    def as_step(self, **known: str | int | None) -> Step:
        given = self.model_dump(include=set(StepBasics.model_fields), exclude_none=True)
        return Step.model_validate({"id": new_id(), **given, **known})


class StepDraft(StepBasics):
    id: Id | None = Field(default=None, description="Of a step to keep, with what was learnt.")
    nth: int | None = Field(
        default=None, ge=1, le=10_000, description="Which match, if the selector has several."
    )
    label: Title = ""
    signature: str | None = Field(
        default=None, max_length=MAX_STEP_SIGNATURE, repr=False, description="From an export."
    )

    @field_validator("signature")
    @classmethod
    def _is_a_control(cls, encoded: str | None) -> str | None:
        try:
            return encoded and decode_control(encoded).encoded()
        except msgspec.DecodeError:
            raise ValueError("This is not as it was exported. Remove it, or export again") from None

    @classmethod
    def of(cls, step: Step) -> Self:
        is_within = len(step.signature or "") <= MAX_STEP_SIGNATURE
        return cls(**step.model_dump(exclude=set() if is_within else {"signature"}))


Steps = Annotated[
    list[StepDraft],
    Field(max_length=MAX_STEPS, description="Taken in the browser before each reading."),
]


class StepView(BaseModel):
    id: str
    do: Action
    selector: str
    nth: int | None
    text: str = Field(description="Empty if it is secret.")
    secret: bool
    enter: bool
    optional: bool
    label: str = Field(description="The element's name. Empty until it has been found.")


def steps_from(drafts: list[StepDraft], present: list[Step]) -> list[Step]:
    free, steps = {(step.id, step.do, step.selector, step.nth): step for step in present}, []
    for draft in drafts:
        step = draft.as_step(nth=draft.nth, label=draft.label, signature=draft.signature)
        if kept := free.pop((draft.id or "", draft.do, draft.selector, draft.nth), None):
            step = step.model_copy(update=kept.model_dump(include={"id", "label", "signature"}))
        steps.append(step)
    return steps
