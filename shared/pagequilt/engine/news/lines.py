"""The lines of news in a change: of its items, of the text beside them, and of its value."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal

from pagequilt.engine.content.change import Change, ChangedItem, DiffLine, ItemView
from pagequilt.engine.content.comparing import MOST_ENTRIES, MOST_LIST_CHARACTERS
from pagequilt.engine.content.item_titles import naming_cells
from pagequilt.engine.content.model import CELL
from pagequilt.engine.news.entries import (
    dates_of,
    with_named_items,
    without_controls,
    without_summaries,
)
from pagequilt.engine.news.rewording import are_alike, changed_cells, is_bare_figure, reworded
from pagequilt.engine.news.wording import NewsLine
from pagequilt.engine.shortening import shorten
from pagequilt.engine.values import Value

_DETAILS_LENGTH = 120  # characters of what an item says besides its title
_LONGEST_LABEL = 40


def lines_of(
    change: Change, text: str, last: Value | None, value: Value | None
) -> tuple[list[NewsLine], int]:
    """Changed things first, then added and removed ones, and how many the change had no room for.

    `text` is the block's now. `last` and `value` are its value before and now.
    """
    counts = change.counts
    more = counts.changed + counts.added + counts.removed
    more -= len(change.changed) + len(change.added) + len(change.removed)
    # Where a list is cut short, a line may be of an item that is not in the other lists.
    is_cut = more or _is_full(change.diff)
    change = change if is_cut else with_named_items(change)
    told = without_summaries(change)
    lines = [line for each in told.changed for line in _of_changed(each, change)]
    lines += [_of_item("added", item, change.controls) for item in told.added]
    lines += [_of_item("removed", item, change.controls) for item in told.removed]
    is_about_items = bool(lines or change.reordered)
    if not (is_about_items and is_cut):
        lines += _of_text(_beside_items(change), text)
    lines = lines or list(_of_targets(change.diff))
    lines.sort(key=_rank)
    if last and value and (last.number, last.in_stock) != (value.number, value.in_stock):
        lines = _led_by_value(lines, last.text, value.text, is_about_items=is_about_items)
    return lines, more


def _rank(line: NewsLine) -> tuple[bool, int]:
    """A new address, as of "Next page", is the least of the news."""
    return line.new == line.link, ("changed", "added", "removed", "note").index(line.kind)


def _is_full(diff: Sequence[DiffLine]) -> bool:
    return len(diff) >= MOST_ENTRIES or sum(len(each.text) for each in diff) > MOST_LIST_CHARACTERS


def _details(cells: Sequence[str], title: str, controls: Sequence[str]) -> str:
    rest = (cell.removeprefix(title).removesuffix(title) for cell in naming_cells(cells))
    rest = (without_controls(cell, controls).strip(" :-–—·|,") for cell in rest)
    return " · ".join(filter(None, rest))


def _of_item(
    kind: Literal["added", "removed"], item: ItemView, controls: Sequence[str]
) -> NewsLine:
    details = shorten(_details(item.cells, item.title, controls), _DETAILS_LENGTH)
    old, new = ("", details) if kind == "added" else (details, "")
    name, link = _name_and_link(item, controls)
    return NewsLine(kind=kind, name=name or "A picture", old=old, new=new, link=link)


def _name_and_link(item: ItemView, controls: Sequence[str]) -> tuple[str, str | None]:
    """The link of "Fees [edit]" does not lead to the fees."""
    name = without_controls(item.title, controls) or item.title
    return name, item.link if name == item.title else None


def _of_changed(item: ChangedItem, change: Change) -> list[NewsLine]:
    before, after, columns = item.before, item.after, change.columns
    title, link = _name_and_link(after, change.controls)
    old, new = before.cells, after.cells
    if not columns:  # a new rank is no news beside another change
        old, new = naming_cells(old), naming_cells(new)
    lines = list(changed_cells(old, new, title, columns))
    lines = lines or list(changed_cells(before.cells, after.cells, title))
    if (
        not columns
        and len(lines) > 1
        and before.title == after.title
        and dates_of(before) != dates_of(after)
    ):
        lines = [_of_later_entry(item, title, change.controls)]
    elif not columns:
        lines = [_named_by_its_row(line, after, change.diff) for line in lines]
    if before.link != after.link and not lines:
        name = f"{after.title}, link"
        lines = [NewsLine(kind="changed", name=name, old=before.link or "", new=after.link or "")]
    if not lines:
        what = "has another picture" if before.image != after.image else "changed"
        lines = [NewsLine(kind="note", name=f"“{after.title}” {what}" if after.title else what)]
    return [line.model_copy(update={"link": link}) for line in lines]


def _of_later_entry(item: ChangedItem, name: str, controls: Sequence[str]) -> NewsLine:
    """Under another time it is a new entry about the same thing, so it is told in one piece."""
    shared = set(item.before.cells) & set(item.after.cells)
    old, new = (
        _details([cell for cell in side.cells if cell not in shared], side.title, controls)
        for side in (item.before, item.after)
    )
    return NewsLine(kind="changed", name=name, old=old, new=new)


def _named_by_its_row(line: NewsLine, item: ItemView, diff: Sequence[DiffLine]) -> NewsLine:
    """For a cell of a table that stands inside the item."""
    rows = (naming_cells(each.text.split(CELL)) for each in diff if each.op == "added")
    labels = {
        row[0]
        for row in rows
        if line.new in row[1:] and item.title not in row[0] and set(row) < set(item.cells)
    }
    if len(labels) != 1 or not line.name:
        return line
    return line.model_copy(update={"name": f"{line.name}, {labels.pop()}"})


def _beside_items(change: Change) -> list[DiffLine]:
    """The lines of text that are of no item that came, went or changed, and have not just moved."""
    items = [*change.added, *change.removed]
    items += [item for each in change.changed for item in (each.before, each.after)]
    cells = {cell for item in items for cell in item.cells}
    lines = [line for line in change.diff if line.kind == "text"]
    moved = Counter(line.text for line in lines if line.op == "added")
    moved &= Counter(line.text for line in lines if line.op == "removed")
    seen: Counter[DiffLine] = Counter()
    kept = []
    for line in lines:
        seen[line] += 1
        is_of_item = cells.issuperset(filter(None, line.text.split(CELL)))
        if seen[line] > moved[line.text] and not is_of_item:
            kept.append(line)
    return kept


def _of_text(diff: Sequence[DiffLine], text: str) -> Iterator[NewsLine]:
    for gone, come in _replacements(diff):
        for old, new in _paired(gone, come):
            if not (old and new):
                name = (old or new).replace(CELL, " · ")
                yield NewsLine(kind="added" if new else "removed", name=name)
            elif CELL in new:
                was, now = old.split(CELL), new.split(CELL)
                yield from changed_cells(was, now, next(iter(naming_cells(now)), ""))
            elif is_bare_figure(new):
                yield NewsLine(kind="changed", name=_label_above(new, text), old=old, new=new)
            else:
                yield reworded(old, new)


def _replacements(diff: Sequence[DiffLine]) -> Iterator[tuple[list[str], list[str]]]:
    """Each run of removed lines, with the added ones that follow it."""
    gone: list[str] = []
    for op, run in groupby(diff, lambda line: line.op):
        texts = [line.text for line in run]
        if op == "added":
            yield gone, texts
        gone = texts if op == "removed" else []
    if gone:
        yield gone, []


def _paired(gone: list[str], come: list[str]) -> list[tuple[str, str]]:
    """A line that came or went is paired with an empty one."""
    left, pairs = list(gone), []
    for new in come:
        old = next((each for each in left if are_alike(each, new)), "")
        pairs.append((old, new))
        if old:
            left.remove(old)
    fresh = [new for old, new in pairs if not old]
    if len(left) == len(fresh) == 1 and max(len(left[0]), len(fresh[0])) <= _LONGEST_LABEL:
        return [(old or left[0], new) for old, new in pairs]  # "Open" became "Closed"
    return [*pairs, *((old, "") for old in left)]


def _label_above(line: str, text: str) -> str:
    """Only where the block does not open with a figure, whose labels would stand below."""
    lines = text.split("\n")
    if lines.count(line) != 1 or is_bare_figure(lines[0]):
        return ""
    above = lines[lines.index(line) - 1]
    is_label = len(above) <= _LONGEST_LABEL and not is_bare_figure(above) and CELL not in above
    return above.rstrip(": ") if is_label else ""


def _of_targets(diff: Sequence[DiffLine]) -> Iterator[NewsLine]:
    """Links, pictures and states, for a change that has no other news."""
    for kind, name in (("link", "Link"), ("state", "State")):
        for gone, come in _replacements([line for line in diff if line.kind == kind]):
            link = come[0] if come and kind == "link" else None
            yield NewsLine(
                kind="changed", name=name, old=", ".join(gone), new=", ".join(come), link=link
            )
    pictures = [line.text for line in diff if (line.kind, line.op) == ("image", "added")]
    if pictures:
        yield NewsLine(kind="note", name="Picture changed", link=pictures[0])


def _holds(line: NewsLine, old: str, new: str) -> bool:
    was, now = f"{line.name} {line.old}", f"{line.name} {line.new}"
    return line.kind == "changed" and old in was and new in now


def _led_by_value(
    lines: list[NewsLine], old: str, new: str, *, is_about_items: bool
) -> list[NewsLine]:
    """The block's value comes first, in place of the line of text that holds it."""
    if old == new:
        return lines
    own = next((each for each in lines if _holds(each, old, new)), None)
    if is_about_items and (own is None or own.link):
        return lines if own is None else [own, *(each for each in lines if each is not own)]
    is_all_of_it = own and (own.old, own.new) == (old, new)
    name = own.name if own and is_all_of_it and len(lines) > 1 else ""
    # As when the old price stays, struck out: its line and the new one's tell nothing more.
    rest = [each for each in lines if each is not own and each.name not in (old, new)]
    lead = NewsLine(
        kind="changed", name=own.name if own and is_about_items else name, old=old, new=new
    )
    return [lead, *rest]
