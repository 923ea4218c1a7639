"""What a user may say about a group."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from pagequilt.web.urls import MAX_URL_LENGTH
from pagequilt_composer.groups.adding import MAX_ROWS
from pagequilt_composer.groups.columns import MAX_COLUMNS
from pagequilt_composer.http.bodies import Body, Id, Name, Title

MAX_PASTED = 500_000  # characters; 500 for each row that a group may have

Pasted = Annotated[str, StringConstraints(max_length=MAX_PASTED)]
Listed = Annotated[
    list[Annotated[str, StringConstraints(max_length=MAX_URL_LENGTH)]],
    Field(max_length=2 * MAX_ROWS),
]


class ColumnDraft(Body):
    component_id: Id = Field(description="The example: a pinned component.")
    title: Title = Field(default="", description="Default: what the example is, such as Price.")


class ColumnEdit(Body):
    title: Name


class Pages(Body):
    addresses: Pasted | Listed = Field(
        default="", description="A list, or text as it was pasted: lines, CSV, bookmarks."
    )
    crawl_id: Id | None = Field(default=None, description="Adds its pages that have the fields.")
    containing: Title = Field(default="", description="Of a crawl, only addresses with this text.")
    crawl_pages: list[Annotated[int, Field(ge=0, lt=2**31)]] | None = Field(
        default=None, max_length=2 * MAX_ROWS, description="Take these by number, with no search."
    )
    preview: bool = Field(default=False, description="Look first, and follow nothing until asked.")


class GroupDraft(Pages):
    """Give `components` or `columns`."""

    title: Title = ""
    components: list[Id] = Field(default_factory=list, max_length=MAX_COLUMNS)
    columns: list[ColumnDraft] = Field(default_factory=list, max_length=MAX_COLUMNS)

    @model_validator(mode="after")
    def _has_one_list(self) -> Self:
        if bool(self.components) == bool(self.columns):
            raise ValueError("Give the examples, as either `components` or `columns`")
        return self

    @property
    def wanted(self) -> list[ColumnDraft]:
        return self.columns or [ColumnDraft(component_id=id) for id in self.components]


class GroupEdit(Body):
    title: Name | None = None


class RowEdit(Body):
    cells: dict[Id, Id] = Field(
        default_factory=dict,
        max_length=MAX_COLUMNS,
        description="For a column's id, a pinned component of the row's source to show there.",
    )


class Following(Body):
    found_only: bool = Field(
        default=False, description="Drop the pages that failed, or have none of the fields."
    )
