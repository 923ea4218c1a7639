"""Crawls that repeat, in the exported document."""

from typing import Self

import msgspec
from pydantic import Field, model_validator

from pagequilt.crawls.table.picks import Picks
from pagequilt.records.crawls import Plan, RepeatSeconds
from pagequilt_composer.http.bodies import Body

MAX_PICKS = 5_000_000  # characters


class SavedCrawl(Body):
    id: str = Field(pattern=r"^[0-9a-f]{25}$")
    plan: Plan
    picks: str = Field(default="", max_length=MAX_PICKS, description="Finds its fields.")
    seconds: RepeatSeconds

    @model_validator(mode="after")
    def _can_find_its_fields(self) -> Self:
        try:
            picks = msgspec.json.decode(self.picks, type=Picks) if self.picks else None
        except (msgspec.DecodeError, RecursionError):
            raise ValueError("This is not as it was exported. Export again") from None
        known = picks.signatures if picks else self.plan.fields if self.plan.like else {}
        if known.keys() != self.plan.fields.keys():
            raise ValueError("This is not as it was exported. Export again")
        return self
