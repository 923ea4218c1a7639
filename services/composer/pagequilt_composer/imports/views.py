"""Previews and reports as the API gives them."""

from collections import Counter
from datetime import datetime
from typing import Self, get_args

from pydantic import BaseModel, Field

from pagequilt.records.imports import Import, ImportedWatch, Omission, Tool, WatchState
from pagequilt.store import Store
from pagequilt_composer.imports.planning import Plan
from pagequilt_composer.imports.quotas import Need, refusal_of
from pagequilt_composer.imports.wording import filter_in_words

STATES: tuple[WatchState, ...] = get_args(WatchState)


class WatchView(BaseModel):
    id: str | None = Field(description="Null in a preview.")
    number: int = Field(description="Its place in the file, from 1.")
    title: str
    url: str
    state: WatchState = Field(
        description="pending: its page has yet to be read. waiting: it is paused, or its page "
        "cannot be read. unmatched: its filters name nothing. These three go on by themselves. "
        "imported: all of it came. partial: see `left`. refused: none of it came. known: you "
        "had it already."
    )
    reason: str
    came: list[str]
    awaited: list[str] = Field(description="What comes once its blocks have been found.")
    left: list[Omission] = Field(description="What did not come, and why.")
    source_id: str | None
    component_ids: list[str]
    page_ids: list[str] = Field(description="The personal pages that its tiles go on.")

    @classmethod
    def of(cls, row: ImportedWatch, *, is_preview: bool = False) -> Self:
        wanted = row.wanted
        awaited = [*map(filter_in_words, wanted.picks or [[]])]
        awaited += [f"Ignoring {e.expression[:120]}" for e in wanted.ignore if not e.is_general]
        return cls(
            **{name: getattr(row, name) for name in _AS_STORED},
            id=None if is_preview else row.id,
            page_ids=[] if is_preview else [each.page_id for each in wanted.placings],
            number=int(row.id.rpartition("-")[2]) + 1,
            awaited=[*awaited, *row.promised] if row.is_open else [],
            source_id=None if is_preview and row.is_open else row.source_id or None,
        )


_AS_STORED = ("title", "url", "state", "reason", "came", "left", "component_ids")


class ImportView(BaseModel):
    id: str | None = Field(description="Null in a preview.")
    tool: Tool
    created_at: datetime
    total: int
    counts: dict[WatchState, int] = Field(description="It has settled when none is `pending`.")
    notes: list[str]


class ImportAnswer(ImportView):
    needs: list[Need] = Field(description="What it adds, beside the user's quotas.")
    refusal: str | None = Field(description="In a preview: why the import would be refused.")
    watches: list[WatchView]


async def view_of_import(store: Store, record: Import) -> ImportView:
    counts = {
        state: await store.count(ImportedWatch, {"import_id": record.id, "state": state})
        for state in STATES
    }
    return ImportView(**dict(record), total=sum(counts.values()), counts=counts)


def answer_for(plan: Plan, *, is_preview: bool) -> ImportAnswer:
    counts = Counter(row.state for row in plan.rows)
    return ImportAnswer(
        **dict(plan.record) | {"id": None if is_preview else plan.record.id},
        total=len(plan.rows),
        counts={state: counts[state] for state in STATES},
        needs=plan.needs,
        refusal=refusal_of(plan.needs),
        watches=[WatchView.of(row, is_preview=is_preview) for row in plan.rows],
    )
