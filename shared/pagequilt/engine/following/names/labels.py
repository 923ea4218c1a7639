"""Reading the labels of a spot off the page, from the nearest outwards."""

from bisect import bisect_left
from collections.abc import Iterator

from pagequilt.engine.following.names.items import (
    MAX_ITEM_RUNS,
    NEIGHBOURS,
    is_headed_list,
    title_of_item,
)
from pagequilt.engine.following.names.sightings import (
    MAX_VALUE_RUNS,
    Sighting,
    can_be_label,
    phrase_at,
    text_of,
)
from pagequilt.engine.following.names.tables import Table, position_of, table_at
from pagequilt.engine.following.names.wording import (
    MAX_LABEL,
    can_name,
    is_headline,
    opening_label,
)
from pagequilt.engine.following.spot import Spot, read_once

MAX_TILE_RUNS = 6
MAX_CLIMB = 8
MAX_HEADERS = 24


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
            adjoins = spot.runs.start <= holder.runs.stop or is_headed_list(spot)
            yield Sighting("heading", text, run, adjoins=adjoins)
            break
    yield from _near(spot)


def _own(spot: Spot) -> Iterator[Sighting]:
    index = next((each for each in spot.elements if spot.outline.tags[each] == "table"), None)
    table = None if index is None else table_at(spot.survey, index)
    if table and table.head:
        if table.caption is not None and (run := _first_naming(spot, table.caption)) is not None:
            yield Sighting("title", phrase_at(spot, run), run, item=spot)
        if columns := [*dict.fromkeys(filter(None, table.columns))][:MAX_HEADERS]:
            run = spot.outline.text_starts[table.head[-1]]
            yield Sighting("columns", columns[0], run, tuple(columns[1:]), spot)
    elif spot.heading is not None and spot.title == spot.heading and len(spot.runs) > 1:
        if not _is_first_entrys(spot, spot.heading):
            yield Sighting("title", phrase_at(spot, spot.heading), spot.heading, item=spot)
    elif (first := next(filter(spot.survey.is_shown, spot.runs[:4]), None)) is not None:
        text = opening_label(spot.outline.texts[first])
        if can_name(text) and len(text) < spot.length:
            yield Sighting("own", text, first)
        if len(spot.runs) == 1 and len(spot.twins) > 1 and is_headline(text_of(spot)):
            yield Sighting("text", text_of(spot), first, item=spot)


def _is_first_entrys(spot: Spot, heading: int) -> bool:
    """A list of cards opens with a heading that is not its own."""

    def is_headed(card: Spot) -> bool:
        return len(card.runs) > 1 and card.title == card.heading

    around = spot.spots.at(spot.outline.text_owners[heading]).ancestors(MAX_CLIMB)
    pairs = ((each, each.sibling(1)) for each in around if each.top > spot.top and not each.place)
    return any(
        second and second.top in first.twins and is_headed(first) and is_headed(second)
        for first, second in pairs
    )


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
        *above, header = (starts[each] for each in table.headers[column] if table.text(each))
        rivals = tuple(others)[:MAX_HEADERS]
        yield Sighting("column", table.columns[column], header, rivals, above=tuple(above))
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
    return next((run for run in runs if can_be_label(spot, run)), None)


def _shown_text(spot: Spot, cell: int) -> str:
    """A cell's title: its first words that name, without a badge or a note after them."""
    run = _first_naming(spot, cell)
    return "" if run is None else phrase_at(spot, run)


def _near(spot: Spot) -> Iterator[Sighting]:
    """Where there is no list to compare with, any of these might be its name."""
    around = [each for each in spot.ancestors(4) if len(each.runs) <= MAX_ITEM_RUNS]
    runs = [spot.runs.start - 1, spot.runs.stop, *(outer.opening for outer in around)]
    outside = [run for run in runs if run is not None and run not in spot.runs]
    inside = [spot.opening] if spot.opening is not None and len(spot.runs) > 1 else []
    for run in dict.fromkeys(outside + inside):
        if 0 <= run < len(spot.outline.texts) and can_be_label(spot, run):
            yield Sighting("near", phrase_at(spot, run), run)
