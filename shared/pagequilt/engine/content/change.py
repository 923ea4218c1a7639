"""How two versions of a block differ, as subscribers are told."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class _Told(BaseModel):
    model_config = ConfigDict(
        frozen=True, defer_build=True, json_schema_serialization_defaults_required=True
    )


class ItemView(_Told):
    """An entry of a list or a row of a table."""

    title: str
    link: str | None = None
    image: str | None = None
    cells: list[str] = Field(description="A row's cells, or an entry's blocks of text.")


class AddedItem(ItemView):
    id: str | None = Field(
        default=None,
        description="The same if it returns. Null if nothing would tell it from others.",
    )
    returned: bool = Field(default=False, description="It was in the list earlier, and had left.")


class ChangedItem(_Told):
    before: ItemView
    after: ItemView


class DiffLine(_Told):
    op: Literal["added", "removed"]
    kind: Literal["text", "link", "image", "state"] = "text"
    text: str = Field(
        description="A line of text, the URL of a link or picture, or a state such as `disabled`."
    )


class Counts(_Told):
    """How many items there are of each sort, even when the lists are cut short."""

    added: int = 0
    removed: int = 0
    changed: int = 0


class Change(_Told):
    """What a reader would notice between two versions of a component."""

    summary: str = Field(description="A phrase for people, such as `2 items added, 1 removed`.")
    added: list[AddedItem] = Field(default_factory=list)
    removed: list[ItemView] = Field(default_factory=list)
    changed: list[ChangedItem] = Field(default_factory=list)
    columns: list[str] = Field(
        default_factory=list, description="The header row of a table whose rows changed."
    )
    controls: list[str] = Field(
        default_factory=list,
        description="The words of small links that many items have, such as `edit` or `reply`.",
    )
    reordered: bool = Field(default=False, description="Items that stayed are in another order.")
    counts: Counts = Field(default_factory=Counts)
    new_items: int | None = Field(
        default=None,
        description="How many of the added items were not in the list earlier. "
        "Null in events from before this was known.",
    )
    diff: list[DiffLine] = Field(default_factory=list, description="The lines that differ.")
    truncated: bool = Field(
        default=False, description="Lists or texts were cut short; the component's diff has it all."
    )

    @property
    def has_new_items(self) -> bool:
        return bool(self.counts.added if self.new_items is None else self.new_items)
