"""Groups in the exported document."""

from typing import Annotated

import msgspec
from pydantic import Field, field_validator

from pagequilt.engine.following import Follows, Signature
from pagequilt.engine.values.model import Kind
from pagequilt_composer.groups.adding import MAX_ROWS
from pagequilt_composer.groups.columns import MAX_COLUMNS, MAX_SIGNATURE
from pagequilt_composer.http.bodies import Body, Id, Name, Title

_HexId = Annotated[str, Field(pattern=r"^[0-9a-f]{25}$")]


class SavedColumn(Body):
    id: _HexId
    title: Name
    example_id: Id = ""
    signature: str = Field(max_length=MAX_SIGNATURE, description="Finds the field on new pages.")
    follows: Follows | None = None
    kind: Kind | None = None

    @field_validator("signature")
    @classmethod
    def _is_a_signature(cls, encoded: str) -> str:
        try:
            msgspec.json.decode(encoded, type=Signature)
        except (msgspec.DecodeError, RecursionError):
            raise ValueError("This is not as it was exported. Export again") from None
        return encoded


class SavedCell(Body):
    component_id: Id
    is_own: bool = Field(default=False, description="It goes when its row does.")


class SavedRow(Body):
    source_id: Id
    name: Title = ""
    is_own: bool = Field(default=False, description="Its source goes when the row does.")
    cells: dict[Id, SavedCell] = Field(default_factory=dict, description="By column.")


class SavedGroup(Body):
    id: _HexId
    title: Name
    columns: list[SavedColumn] = Field(min_length=1, max_length=MAX_COLUMNS)
    rows: list[SavedRow] = Field(default_factory=list, max_length=MAX_ROWS)
