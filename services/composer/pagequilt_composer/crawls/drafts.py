"""What a request for a crawl may say, and learning the fields that it names."""

from typing import Annotated, Self

from pydantic import ConfigDict, Field, model_validator

from pagequilt.blobs.snapshots import PackedPage
from pagequilt.crawls import control
from pagequilt.crawls.table.picks import learn_picks
from pagequilt.errors import InputError
from pagequilt.records.accounts import User
from pagequilt.records.crawls import MAX_FIELDS, FieldName, Plan, RepeatSeconds
from pagequilt.service.runtime import Runtime
from pagequilt_composer.clips.picking import load_read_snapshot
from pagequilt_composer.http.bodies import Body, Id
from pagequilt_composer.http.owned import load_component, load_source


class Example(Body):
    id: Id
    snapshot: int | None = Field(default=None, ge=1, lt=2**53, description="By default the latest.")


class CrawlDraft(Plan):
    model_config = ConfigDict(extra="forbid", defer_build=False, str_max_length=100_000)

    url: Annotated[str, Field(examples=["https://example.com/"])]
    check_links: bool = Field(
        default=True, description="Check all that the pages refer to, for the report."
    )
    like_source: Example | None = Field(
        default=None, description="In place of `like`: a source whose snapshot has the `fields`."
    )
    components: dict[FieldName, Id] = Field(
        default_factory=dict, description="More fields, each like a block that you have pinned."
    )
    repeat_seconds: RepeatSeconds | None = None

    @model_validator(mode="after")
    def _fields_have_one_example(self) -> Self:
        if self.like and (self.like_source or self.components):
            raise ValueError("Give either `like`, or `like_source` and `components`.")
        if bool(self.fields) != bool(self.like or self.like_source):
            raise ValueError("`fields` and the page that they are on, `like`, go together.")
        if twice := self.fields.keys() & self.components.keys():
            raise ValueError(f"Two fields are named {min(twice)!r}.")
        if len(self.fields) + len(self.components) > MAX_FIELDS:
            raise ValueError(f"There can be at most {MAX_FIELDS} fields.")
        if self.each and not (self.fields or self.components):
            raise ValueError("`each` needs the fields of one item.")
        return self


async def plan_of(runtime: Runtime, user: User, draft: CrawlDraft) -> tuple[Plan, str]:
    """The plan, and its picks if they are on pages that are stored already."""
    plan = control.as_meant(Plan(**dict(draft)))
    most = runtime.settings.crawl_max_pages
    if not user.is_admin and plan.max_pages > most:
        if "max_pages" in draft.model_fields_set:
            raise InputError(f"max_pages: Your crawls may have at most {most} pages.")
        plan = plan.model_copy(update={"max_pages": most})
    if not (examples := await _examples_of(runtime, user, draft)):
        return plan, ""
    picks, each = await runtime.workers.run(learn_picks, examples, plan.each)
    fields = {name: css for _, selectors in examples for name, css in selectors.items()}
    return plan.model_copy(update={"fields": fields, "each": each}), picks


async def _examples_of(
    runtime: Runtime, user: User, draft: CrawlDraft
) -> list[tuple[PackedPage, dict[str, str]]]:
    examples = []
    if example := draft.like_source:
        source = await load_source(runtime.store, user.id, example.id)
        _, page = await load_read_snapshot(runtime, source, example.snapshot)
        examples.append((page, dict(draft.fields)))
    for name, id in draft.components.items():
        component = await load_component(runtime.store, user.id, id)
        if not (component.state and component.state.selector):
            raise InputError(
                f"{name}: A field can be taken only from a pinned block that is found."
            )
        _, page = await load_read_snapshot(runtime, component.source, None)
        examples.append((page, {name: component.state.selector}))
    return examples
