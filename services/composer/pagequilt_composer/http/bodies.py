"""What request bodies have in common."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, StringConstraints

MAX_TITLE = 200
MAX_SELECTOR = 20_000
Title = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_TITLE)]
Name = Annotated[Title, StringConstraints(min_length=1)]
Id = Annotated[str, StringConstraints(max_length=100)]
Selector = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_SELECTOR)
]


class Body(BaseModel):
    """An unknown field is refused, since a misspelt one would otherwise do nothing."""

    # A bound on strings also makes pydantic refuse lone surrogates, which no store can keep.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=100_000)

    def given(self, *nullable: str) -> dict[str, Any]:
        """The fields that the client set. A null counts only for those named."""
        return {
            name: value
            for name, value in self
            if name in self.model_fields_set and (value is not None or name in nullable)
        }
