"""Reading the labels of a spot off the page, from the nearest outwards."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from pagequilt.engine.following.names.model import Form, Role
from pagequilt.engine.following.names.tables import Table, position_of, table_at
from pagequilt.engine.following.names.wording import (
    MAX_LABEL,
    can_name,
    is_figure,
    is_price,
    is_time,
    opening_label,
)
from pagequilt.engine.following.spot import Spot, read_once
from pagequilt.engine.html.outline import HEADINGS

MAX_VALUE_RUNS = 4  # "$", "19", ".99", "a month"
MAX_TILE_RUNS = 6
MAX_ITEM_RUNS = 80
MAX_CLIMB = 8
NEIGHBOURS = 3  # on each side, with which an item is compared

_TITLE_CLASS = re.compile(r"(?i)title|name|head|label")

Slot = tuple[str, ...]  # the looks on the way from an item down to a text


class Sighting(NamedTuple):
    """A label as it stands on a page."""

    role: Role
    text: str
    run: int
    rivals: tuple[str, ...] = ()
    item: Spot | None = None  # that it is the title of
    adjoins: bool = False

    def link(self, spot: Spot) -> str:
        outline = spot.outline
        owner = outline.text_owners[self.run]
        around = (owner, outline.parents[owner], outline.parents[max(0, outline.parents[owner])])
        return next((spot.survey.links[a] for a in around if a in spot.survey.links), "")[-200:]


@read_once
def text_of(spot: Spot) -> str:
    """The start of what a visitor reads in it."""
    runs = filter(spot.survey.is_shown, spot.runs[: 3 * MAX_VALUE_RUNS])
    return " ".join(spot.outline.texts[run] for run in runs).strip("\u200b\ufeff ")[:MAX_LABEL]


@read_once
def form_of(spot: Spot) -> Form:
    if len(spot.runs) > MAX_VALUE_RUNS or not spot.runs:
        return "block"
    text = text_of(spot) or spot.outline.text_of(spot.top)
    if is_price(text) and not (len(spot.runs) > 1 and can_name(spot.outline.texts[spot.runs[0]])):
        return "price"
    texts = spot.outline.texts[spot.runs.start : spot.runs.stop]
    if is_figure(text) and not any(len(each) > 4 and can_name(each) for each in texts):
        return "figure"
    return "words" if len(spot.runs) == 1 else "block"


@read_once
def labels_of(spot: Spot) -> list[Sighting]:
    seen = [each for each in _read(spot) if each.text]
    said = {each.run for each in seen if each.role == "label"}
    return [each for each in seen if each.role == "label" or each.run not in said]


def _read(spot: Spot) -> Iterator[Sighting]:
    if not spot.runs:
        return
    yield from _own(spot)
    around = [spot, *spot.ancestors(MAX_CLIMB)]
    if position := position_of(spot):
        table, row, cell = position
        if cell is not None:
            yield from _introduction(spot, spot.outline.text_starts[cell])
        yield from _in_table(spot, table, row, cell)
        around = [each for each in around if each.top < table.index]
    else:
        yield from _introduction(spot, 0)
    for outer in around:
        if len(outer.runs) <= MAX_ITEM_RUNS and (title := title_of_item(outer, spot)):
            yield title
    survey = spot.survey
    at = bisect_left(survey.heading_runs, spot.runs.start)
    for run in survey.heading_runs[max(0, at - 8) : at][::-1]:
        if survey.is_shown(run) and (text := phrase_at(spot, run, spot.runs)):
            holder = spot.spots.at(spot.outline.text_owners[run])
            yield Sighting("heading", text, run, adjoins=spot.runs.start <= holder.runs.stop)
            break
    yield from _near(spot)


def _own(spot: Spot) -> Iterator[Sighting]:
    first = next(filter(spot.survey.is_shown, spot.runs[:MAX_VALUE_RUNS]), None)
    if spot.heading is not None and spot.title == spot.heading and len(spot.runs) > 1:
        yield Sighting("title", phrase_at(spot, spot.heading), spot.heading, item=spot)
    elif (title := _title_of_table(spot)) is not None:
        yield Sighting("title", phrase_at(spot, title), title, item=spot)
    elif first is not None:
        text = opening_label(spot.outline.texts[first])
        if can_name(text) and len(text) < spot.length:
            yield Sighting("own", text, first)


def _title_of_table(spot: Spot) -> int | None:
    """Its caption, or else what its rows are: the header of its first column."""
    index = next((each for each in spot.elements if spot.outline.tags[each] == "table"), None)
    table = None if index is None else table_at(spot.survey, index)
    return _first_naming(spot, table.head[0]) if table and table.head else None


def _introduction(spot: Spot, earliest: int) -> Iterator[Sighting]:
    """The words just before it, if they end in a colon or are a term that it defines."""
    texts, run = spot.outline.texts, spot.runs.start - 1
    has_colon = run >= 0 and texts[run].endswith((":", "："))
    run -= run > 0 and texts[run] == ":"
    if run < earliest or len(spot.runs) > MAX_VALUE_RUNS or len(texts[run]) > 60:
        return
    holder = spot.spots.at(spot.outline.text_owners[run])
    is_term = any(spot.outline.tags[index] == "dt" for index in holder.wrappers)
    if (has_colon or is_term) and can_name(texts[run]) and spot.survey.is_shown(run):
        yield Sighting("label", texts[run], run)


def _in_table(spot: Spot, table: Table, row: int, cell: int | None) -> Iterator[Sighting]:
    if row in table.head:
        return
    starts, cells = spot.outline.text_starts, table.cells(row)
    column = -1 if cell is None else cells.index(cell)
    if 0 <= column < len(table.columns) and table.columns[column]:
        others = (each for each in table.columns if each and each != table.columns[column])
        header = next(each for each in table.headers[column][::-1] if table.text(each))
        yield Sighting("column", table.columns[column], starts[header], tuple(others)[:24])
    at = bisect_left(table.body, row)
    beside = table.body[max(0, at - NEIGHBOURS) : at + NEIGHBOURS + 1]
    for key in table.naming_columns[:3] if len(table.body) > 1 or not table.columns else ():
        if key == column:
            break
        if key < len(cells) and (run := _first_naming(spot, cells[key])) is not None:
            rows = (table.cells(each) for each in beside if each != row)
            rivals = tuple(_shown_text(spot, each[key]) for each in rows if key < len(each))
            yield Sighting("item", _shown_text(spot, cells[key]), run, rivals, spot.spots.at(row))
    if table.caption is not None and (run := _first_naming(spot, table.caption)) is not None:
        yield Sighting("heading", spot.outline.texts[run][:MAX_LABEL], run)


def _first_naming(spot: Spot, index: int) -> int | None:
    outline = spot.outline
    runs = range(outline.text_starts[index], outline.text_ends[index])[:8]
    return next((run for run in runs if _names(spot, run)), None)


def _shown_text(spot: Spot, cell: int) -> str:
    """A cell's title: its first words that name, without a badge or a note after them."""
    run = _first_naming(spot, cell)
    return "" if run is None else phrase_at(spot, run)


def _names(spot: Spot, run: int) -> bool:
    text = spot.outline.texts[run]
    return (can_name(text) or is_time(text)) and spot.survey.is_shown(run)


def phrase_at(spot: Spot, run: int, without: range = range(0)) -> str:
    """A run's text, or all of the short heading or link that it is part of."""
    outline = spot.outline
    runs, index = range(run, run + 1), outline.text_owners[run]
    for _ in range(3):
        whole = range(outline.text_starts[index], outline.text_ends[index])
        tag = outline.tags[index]
        if len(whole) > MAX_VALUE_RUNS or tag in ("td", "th", "li", "div", "p"):
            break
        if tag in HEADINGS or (tag == "a" and index == outline.text_owners[run]):
            runs = whole
        index = max(0, outline.parents[index])
    shown = (each for each in runs if each not in without and spot.survey.is_shown(each))
    return " ".join(outline.texts[each] for each in shown).strip("\u200b\ufeff ")[:MAX_LABEL]


def title_of_item(item: Spot, value: Spot) -> Sighting | None:
    """What tells an item from its like: the text in a slot that each fills differently."""
    if len(item.runs) < 2 or not (others := _neighbours(item)):
        return None
    texts, ours = item.outline.texts, _slots(item)
    if value is not item:
        place, figure = _tags(ours[value.runs.start]), form_of(value) in ("price", "figure")
        others = [
            other
            for other in others
            if any(
                _tags(slot)[:-1] == place[:-1] and (not figure or _has_digit(texts[run]))
                for run, slot in _slots(other).items()
            )
        ]
    theirs: dict[Slot, list[int]] = {}
    for other in others:
        for slot, run in {slot: run for run, slot in [*_slots(other).items()][::-1]}.items():
            theirs.setdefault(slot, []).append(run)
    titles = []
    for run, slot in ours.items():
        if slot in theirs and (value is item or run not in value.runs) and _names(item, run):
            titles.append((-_prominence(slot), run))
    for prominence, run in sorted(titles)[:4]:
        text = phrase_at(item, run, range(0) if value is item else value.runs)
        rivals = tuple(phrase_at(item, each) for each in theirs[ours[run]])
        is_shared = 2 * rivals.count(text) > len(rivals)
        if not is_shared and (prominence or run < item.runs.start + 3 or len(item.runs) < 6):
            outranked = value is not item and _prominence(ours[value.runs.start]) > max(
                2, -prominence
            )
            return None if outranked else Sighting("item", text, run, rivals, item)
    return None


def peers_of(item: Spot) -> list[int]:
    """The siblings of its kind, and itself."""
    return [each for each in item.siblings if _is_alike(item, each)]


def _neighbours(item: Spot) -> list[Spot]:
    near = item.siblings[max(0, item.place - NEIGHBOURS) : item.place + NEIGHBOURS + 1]
    alike = (item.spots.at(each) for each in near if each != item.top and _is_alike(item, each))
    return [each for each in alike if 1 < len(each.runs) <= MAX_ITEM_RUNS]


def _is_alike(item: Spot, other: int) -> bool:
    tags, classes = item.outline.tags, item.survey.classes
    ours, theirs = classes[item.top], classes[other]
    return tags[other] == tags[item.top] and (
        not ours or not theirs or tags[other] == "li" or not {*ours}.isdisjoint(theirs)
    )


@read_once
def _slots(item: Spot) -> dict[int, Slot]:
    outline, look = item.outline, item.survey.look
    ways: dict[int, Slot] = {item.top: ()}
    for index in range(item.top + 1, item.end):
        if outline.text_ends[index] > outline.text_starts[index]:
            ways[index] = (*ways[outline.parents[index]][-12:], look(index))
    return {run: ways[outline.text_owners[run]] for run in item.runs}


def _tags(slot: Slot) -> list[str]:
    return [look.partition(".")[0] for look in slot]


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _prominence(slot: Slot) -> int:
    tags = _tags(slot)
    if not HEADINGS.isdisjoint(tags):
        return 3
    return 2 if _TITLE_CLASS.search("".join(slot[-2:])) else 0


def _near(spot: Spot) -> Iterator[Sighting]:
    """Where there is no list to compare with, any of these might be its name."""
    around = [each for each in spot.ancestors(4) if len(each.runs) <= MAX_ITEM_RUNS]
    runs = [spot.runs.start - 1, spot.runs.stop, *(outer.opening for outer in around)]
    outside = [run for run in runs if run is not None and run not in spot.runs]
    inside = [spot.opening] if spot.opening is not None and len(spot.runs) > 1 else []
    for run in dict.fromkeys(outside + inside):
        if 0 <= run < len(spot.outline.texts) and _names(spot, run):
            yield Sighting("near", phrase_at(spot, run), run)
