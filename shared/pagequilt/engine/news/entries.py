"""Leaving out of a change's items what a reader does not need, or has been told before."""

import re
from collections.abc import Sequence

from pagequilt.engine.content.change import Change, ChangedItem, ItemView
from pagequilt.engine.content.comparing import MOST_CELLS
from pagequilt.engine.content.item_ids import dates_in
from pagequilt.engine.news.rewording import are_alike, is_bare_figure


def dates_of(item: ItemView) -> list[str]:
    return dates_in(" · ".join(item.cells))


def with_named_items(change: Change) -> Change:
    """Without the items that are told better by their lines of text.

    A lone figure has no name to be paired by, and a long section has lost its last cells.
    """

    def is_named(item: ItemView) -> bool:
        return bool(item.link) or item.cells != [item.title] or not is_bare_figure(item.title)

    def is_whole(item: ChangedItem) -> bool:
        cells = max(len(item.before.cells), len(item.after.cells))
        return bool(change.columns) or cells < MOST_CELLS

    added, removed = (list(filter(is_named, items)) for items in (change.added, change.removed))
    changed = list(filter(is_whole, change.changed))
    return change.model_copy(update={"added": added, "removed": removed, "changed": changed})


def without_summaries(change: Change) -> Change:
    """A log may head a thing's entries with a row that sums them up, under the latest one's time.

    The new entries are the news then. With a second entry, the first moves to a row of its own.
    """
    added, changed = list(change.added), []
    for item in change.changed:
        before, after = item.before, item.after
        entries = [each for each in added if each.title == after.title and dates_of(each)]
        latest = next((each for each in entries if dates_of(each) == dates_of(after)), None)
        first = next((e for e in entries[::-1] if e is not latest and _repeats(e, before)), None)
        if change.columns or not latest or not (first or dates_of(before) != dates_of(after)):
            changed.append(item)
        elif first:
            added.remove(first)
    return change.model_copy(update={"added": added, "changed": changed})


def _repeats(entry: ItemView, old: ItemView) -> bool:
    texts = (" ".join(each.cells) for each in (old, entry))
    return dates_of(entry) == dates_of(old) and are_alike(*texts)


def without_controls(text: str, controls: Sequence[str]) -> str:
    """Such as "(diff | hist)" and "[edit]". A bare one stays, since "failed" may be a link too."""
    if not controls:
        return text
    word = f"(?:{'|'.join(map(re.escape, controls))})"
    run = rf"{word}(?:[ |·]{{0,3}}{word}){{1,8}}"
    shown = re.sub(rf"\[ ?(?:{run}|{word}) ?\]|\({run}\)|(?<!\w){run}(?!\w)", " ", text)
    return text if shown == text else " ".join(shown.split())
