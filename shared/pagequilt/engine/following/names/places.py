"""Places: "the first row" is found by finding its table, and counting."""

from pagequilt.engine.following.names.claims import claim_of
from pagequilt.engine.following.names.items import peers_of
from pagequilt.engine.following.names.labels import MAX_CLIMB, labels_of
from pagequilt.engine.following.names.model import Name, Place
from pagequilt.engine.following.names.naming import label_from
from pagequilt.engine.following.names.sightings import MAX_VALUE_RUNS, Sighting, form_of, text_of
from pagequilt.engine.following.names.tables import MAX_COLUMNS, position_of, table_at
from pagequilt.engine.following.names.wording import is_time
from pagequilt.engine.following.spot import Spot, read_once
from pagequilt.engine.vectors import words

MAX_ROLLING_RUNS = 12  # a larger item is a section with a date, rather than an entry of a log
DAYS = 7  # a table with no more rows may be a week, whose last is just Sunday
ROW = "tr"


def rolls_on(spot: Spot) -> bool:
    """Whether it is at the end of a list where the next entry will replace it."""
    if len(spot.runs) > MAX_COLUMNS:
        return False
    title = next((each for each in labels_of(spot) if each.role == "item"), None)
    position = position_of(spot)
    if title is None:
        # Someone who picks a row's name wants to know which comes first.
        is_timed = len(spot.runs) == 1 and is_time(text_of(spot))
        if not (position or is_timed) or not (items := _items_around(spot)):
            return False
        item, tops = items
        if position:
            table, row, cell = position
            keys = [table.cells(row)[at : at + 1] for at in table.naming_columns[:1]]
            is_key = [cell] in keys and form_of(spot) != "price"
            first = [*map(table.text, table.cells(row)[:1])]
            is_numbered = not table.naming_columns and any(map(str.isdecimal, first))
            return item.top == tops[0] and (is_key or is_numbered)
        return spot.top == tops[0] and is_time(text_of(spot.spots.at(tops[1])))
    is_timed = is_time(title.text) and any(map(is_time, title.rivals))
    if not is_timed and not (position and form_of(spot) != "price" and _counts_down(title)):
        return False
    if not (items := _items_around(spot)):
        return False
    item, tops = items
    if position:
        return item.top == tops[0] or (len(tops) > DAYS and item.top == tops[-1])
    return item.top == tops[0] and len(item.runs) <= MAX_ROLLING_RUNS


def _counts_down(title: Sighting) -> bool:
    """As "Round 12" does above "Round 11" and "Round 10"."""
    numbers = [each for each in words(title.text) if each.isdecimal() and len(each) < 10]
    if len(numbers) != 1 or len(title.rivals) < 2:
        return False
    below = (title.text.replace(numbers[0], str(int(numbers[0]) - n)) for n in (1, 2))
    return tuple(below) == title.rivals[:2]


def place_of(spot: Spot) -> tuple[int, Place] | None:
    """The element that is the list, and the spot's place in it. None if it is in no list."""
    found = _position_in_list(spot)
    # Boxes that merely look alike are no list: counting them would lead elsewhere.
    return found if found and spot_in(spot.spots.at(found[0]), found[1]) is spot else None


def _position_in_list(spot: Spot) -> tuple[int, Place] | None:
    if not (items := _items_around(spot)):
        return None
    (item, tops), outline = items, spot.outline
    at = tops.index(item.top)
    ordinal = -1 if at == len(tops) - 1 > 1 else at
    if position := position_of(spot):
        table, _, cell = position
        seen = next((each for each in labels_of(spot) if each.role == "column"), None)
        column = label_from(seen, spot, binds=True) if seen else None
        inner = _way(spot, cell if column and cell is not None else item.top)
        return table.index, Place(ordinal, ROW, form_of(spot), column, inner)
    place = Place(ordinal, spot.survey.look(item.top), form_of(spot), inner=_way(spot, item.top))
    return outline.parents[item.top], place


def is_listed(spot: Spot) -> bool:
    return _items_around(spot) is not None


@read_once
def _items_around(spot: Spot) -> tuple[Spot, list[int]] | None:
    """The row or card that holds a spot, and all of the shown ones of its list."""
    if position := position_of(spot):
        item, tops = spot.spots.at(position[1]), position[0].body
    elif titled := next((each.item for each in labels_of(spot) if each.role == "item"), None):
        item, tops = titled, peers_of(titled)
    else:
        around = [spot, *spot.ancestors(MAX_CLIMB if len(spot.runs) <= MAX_VALUE_RUNS else 0)]
        found = next((each for each in around if _is_entry(each)), None)
        if found is None:
            return None
        item, tops = found, peers_of(found)
    tops = _shown(spot, tops)
    return (item, tops) if item.top in tops and len(tops) > 1 else None


def _is_entry(spot: Spot) -> bool:
    is_listed = spot.outline.tags[spot.top] in ("li", "article")
    return len(spot.twins) > 1 and (is_listed or (spot.is_item and len(spot.twins) > 2))


def _shown(spot: Spot, tops: list[int]) -> list[int]:
    outline = spot.outline
    filled = (t for t in tops if outline.text_length(t) or outline.count("img", t))
    return [*filter(outline.is_shown, filled)]


def _way(spot: Spot, outer: int) -> tuple[tuple[str, int], ...]:
    way, index = [], spot.top
    while index > outer:
        parent, look = spot.outline.parents[index], spot.survey.look(index)
        alike = spot.survey.family(parent)[1].get(look, [])
        way.append((look, alike.index(index) if index in alike else 0))
        index = parent
    return tuple(way[::-1])


def spot_in(whole: Spot, place: Place) -> Spot | None:
    """What is at a place in a list now."""
    outline, survey = whole.outline, whole.survey
    tables = outline.tagged("table", whole.top) if place.item == ROW else []
    table = table_at(survey, tables[0]) if tables else None
    tops = _shown(whole, table.body if table else _entries(whole, place))
    if not -len(tops) <= place.ordinal < len(tops):
        return None
    index = tops[place.ordinal]
    if place.column:
        name = Name("block", (place.column,))  # of any form, and in any row
        cells = table.cells(index) if table else survey.family(index)[0]
        claims = {cell: claim_of(name, whole.spots.at(cell)) for cell in cells}
        ranked = {c: k.likeness for c, k in claims.items() if k.same_roles}
        best = [cell for cell in ranked if ranked[cell] == max(ranked.values())]
        if len(best) != 1:
            return None
        index = best[0]
    return _follow_way(whole.spots.at(index), index, place)


def _entries(whole: Spot, place: Place) -> list[int]:
    """The list's items: by their old look, or else its longest run of look-alikes."""
    families = [whole.survey.family(each) for each in whole.elements[-1:]]
    families += [whole.survey.family(child) for child in families[0][0][:6]]
    groups = [group for _, by_look in families for group in by_look.items()]
    known = [tops for look, tops in groups if look == place.item]
    longest = max(known or [tops for _, tops in groups if len(tops) > 1], key=len, default=[])
    return peers_of(whole.spots.at(longest[0])) if longest else []


def _follow_way(item: Spot, index: int, place: Place) -> Spot | None:
    for look, which in place.inner:
        alike = item.survey.family(index)[1].get(look, [])
        if which >= len(alike):
            values = {item.spots.at(item.outline.text_owners[run]) for run in item.runs}
            fitting = [each for each in values if form_of(each) == place.form and each.is_shown]
            return fitting[0] if len(fitting) == 1 and place.form != "block" else None
        index = alike[which]
    return item.spots.at(index)
