"""What a reader sees in a block, and whether it has changed."""

from pagequilt.engine.content.change import AddedItem, Change, ChangedItem, DiffLine, ItemView
from pagequilt.engine.content.comparing import (
    Difference,
    change_of,
    compare,
    difference,
    next_version,
)
from pagequilt.engine.content.model import Content, Item
from pagequilt.engine.content.reading import read_content

__all__ = [
    "AddedItem",
    "Change",
    "ChangedItem",
    "Content",
    "DiffLine",
    "Difference",
    "Item",
    "ItemView",
    "change_of",
    "compare",
    "difference",
    "next_version",
    "read_content",
]
