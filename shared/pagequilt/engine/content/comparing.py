"""Whether and how two versions of a block differ."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from msgspec.structs import replace

from pagequilt.engine.content.ages import without_ages
from pagequilt.engine.content.aligning import common_ends
from pagequilt.engine.content.change import (
    AddedItem,
    Change,
    ChangedItem,
    Counts,
    DiffLine,
    ItemView,
)
from pagequilt.engine.content.diffing import Row, hunks, rows_of
from pagequilt.engine.content.gist import Gists, comparable
from pagequilt.engine.content.item_changes import ItemChanges, compare_items
from pagequilt.engine.content.model import Content, Item, Line

T = TypeVar("T")
V = TypeVar("V")

# A change waits in its track's outbox and travels in every message, so each of its lists is cut.
MOST_ENTRIES = 50
MOST_LIST_CHARACTERS = 8000
MOST_CELLS = 20
MOST_CHARACTERS = 300
MOST_URL_CHARACTERS = 2000

TEXT_CHANGED = "Text changed"  # an event says what instead, once the block's value is known


@dataclass(frozen=True)
class Difference:
    """All that differs, however much that is."""

    items: ItemChanges
    hunks: list[tuple[tuple[Line, ...], tuple[Line, ...]]]
    old: Content  # as it was compared
    new: Content
    gists: Gists

    def rows(self) -> Iterator[Row]:
        is_edit = not (self.items.added or self.items.removed or self.items.reordered)
        rows = (row for hunk in self.hunks for row in rows_of(*hunk, is_edit=is_edit))
        return (row for row in rows if row.op != "same")

    def new_lines(self) -> Iterator[str]:
        """The text that is new or changed, and not merely in another place."""
        worded = (row for row in self.rows() if row.kind in ("text", "state"))
        rows = [(row, without_ages(row.text)[0]) for row in worded]
        gone = {words for row, words in rows if row.op == "removed"}
        return (row.text for row, words in rows if words not in gone)


def difference(old: Content, new: Content) -> Difference | None:
    """None if nothing differs that a reader cares about."""
    if old.lines == new.lines:
        return None
    (old, new), gists = comparable(old, new), Gists()
    found = [
        (old.lines[left.start : left.stop], new.lines[right.start : right.stop])
        for left, right in hunks(old.lines, new.lines, gists)
    ]
    return Difference(compare_items(old, new, gists), found, old, new, gists) if found else None


def compare(old: Content, new: Content) -> Change | None:
    """The difference, short enough for an event."""
    found = difference(old, new)
    return change_of(found) if found else None


def next_version(old: Content, new: Content) -> tuple[Content, Change | None]:
    """The new content as it is stored, knowing the items that have left, and how it differs."""
    found = difference(old, new)
    departed = found.items.departed() if found else old.departed
    return replace(new, departed=departed), change_of(found) if found else None


def change_of(found: Difference) -> Change:
    items, cutter = found.items, _Cutter()
    counts = Counts(added=len(items.added), removed=len(items.removed), changed=len(items.changed))
    diff = cutter.listed(found.rows(), cutter.line)
    return Change(
        summary=_summary(counts, len(items.returned), items.reordered, diff),
        added=cutter.listed(items.added, lambda item: cutter.added_item(item, items)),
        removed=cutter.listed(items.removed, cutter.item),
        changed=cutter.listed(items.changed, cutter.changed_item),
        controls=list(found.new.controls),
        reordered=items.reordered,
        counts=counts,
        new_items=len(items.new),
        diff=diff,
        truncated=cutter.has_cut,
    )


def added_item(item: Item, items: ItemChanges) -> AddedItem:
    return AddedItem(
        title=item.title,
        link=item.link,
        image=item.image,
        cells=list(item.cells),
        id=items.new_ids.of(item),
        returned=item in items.returned,
    )


def _summary(counts: Counts, returned: int, reordered: bool, diff: list[DiffLine]) -> str:
    told = {"added": counts.added - returned, "returned": returned}
    told |= {"removed": counts.removed, "changed": counts.changed}
    sorts = [(count, sort) for sort, count in told.items() if count]
    if sorts:
        (count, sort), *rest = sorts
        first = f"{count} {'item' if count == 1 else 'items'} {sort}"
        return ", ".join([first, *(f"{count} {sort}" for count, sort in rest)])
    if reordered:
        return "Items reordered"
    kinds = {line.kind for line in diff}
    if "text" in kinds:
        return TEXT_CHANGED
    if "state" in kinds:
        return "State changed"
    return "Picture changed" if "image" in kinds else "Link changed"


class _Cutter:
    def __init__(self) -> None:
        self.has_cut = False
        self._spent = 0

    def listed(self, entries: Iterable[T], view: Callable[[T], V]) -> list[V]:
        views: list[V] = []
        self._spent = 0
        for entry in entries:
            if len(views) == MOST_ENTRIES or self._spent > MOST_LIST_CHARACTERS:
                self.has_cut = True
                break
            views.append(view(entry))
        return views

    def item(self, item: Item) -> ItemView:
        self.has_cut |= len(item.cells) > MOST_CELLS
        return ItemView(
            title=self._text(item.title),
            link=self._url(item.link),
            image=self._url(item.image),
            cells=[self._text(cell) for cell in item.cells[:MOST_CELLS]],
        )

    def added_item(self, item: Item, items: ItemChanges) -> AddedItem:
        return added_item(item, items).model_copy(update=dict(self.item(item)))

    def changed_item(self, pair: tuple[Item, Item]) -> ChangedItem:
        return ChangedItem(before=self.item(pair[0]), after=self.item(pair[1]))

    def line(self, row: Row) -> DiffLine:
        text = row.text
        if len(text) > MOST_CHARACTERS:
            # Cut so that the first difference shows.
            start = common_ends(text, row.other)[0] - MOST_CHARACTERS // 3
            if start > 0:
                text, self.has_cut = f"…{text[start:]}", True
        op = "added" if row.op == "added" else "removed"
        return DiffLine(op=op, kind=row.kind, text=self._text(text))

    def _text(self, text: str) -> str:
        if len(text) > MOST_CHARACTERS:
            text, self.has_cut = f"{text[: MOST_CHARACTERS - 1]}…", True
        self._spent += len(text)
        return text

    def _url(self, url: str | None) -> str | None:
        if url and len(url) > MOST_URL_CHARACTERS:
            url, self.has_cut = None, True
        self._spent += len(url or "")
        return url
