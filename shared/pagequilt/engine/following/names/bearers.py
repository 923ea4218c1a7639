"""Finding the spots of a page that bear a name."""

from collections.abc import Iterator
from itertools import islice

from pagequilt.engine.following.names.claims import Claim, claim_of
from pagequilt.engine.following.names.items import MAX_ITEM_RUNS
from pagequilt.engine.following.names.labels import MAX_CLIMB
from pagequilt.engine.following.names.model import Label, Name
from pagequilt.engine.following.names.sightings import MAX_VALUE_RUNS, form_of
from pagequilt.engine.following.names.tables import position_of
from pagequilt.engine.following.names.wording import (
    Likeness,
    key_of,
    likeness,
    uncounted,
)
from pagequilt.engine.following.spot import Spot, Spots
from pagequilt.engine.following.survey import phrase_of
from pagequilt.engine.vectors import words

MAX_MENTIONS = 40  # of a label on a page, that are looked into
MAX_SPOTS = 120


def bearers_of(name: Name, spots: Spots, runs: int) -> dict[Spot, Claim]:
    """The shown spots that answer to a name. The block had so many runs of text."""
    labels = [label for label in name.labels if label.binds] or name.labels[:1]
    if not labels:
        return {}
    label = min(labels, key=lambda each: each.role not in ("item", "columns"))
    if label.role == "columns":
        near = [*map(spots.at, spots.survey.outline.tagged("table"))]
    else:
        mentions = _mentions(label, spots)
        near = [spot for run in mentions for spot in _around(run, label, name, spots, runs)]
    shown = islice((spot for spot in dict.fromkeys(near) if spot.is_shown), MAX_SPOTS)
    claims = {spot: claim_of(name, spot) for spot in shown}
    return {spot: claim for spot, claim in claims.items() if claim.verdict}


def _mentions(label: Label, spots: Spots) -> list[int]:
    """The runs that could be the label, the most like it first."""
    survey, texts = spots.survey, spots.survey.outline.texts
    present = [word for word in key_of(uncounted(label.text))[:8] if word in survey.text]
    if not present:
        return []
    runs = dict.fromkeys(survey.runs_of.get(phrase_of(label.text), [])[:MAX_MENTIONS])
    runs |= dict.fromkeys(survey.runs_with(min(present, key=survey.text.count), 4 * MAX_MENTIONS))
    if label.role == "own":
        opening = words(label.text)
        return [run for run in runs if words(texts[run][:200])[: len(opening)] == opening] or [
            run for run in runs if likeness(label.text, texts[run]) >= Likeness.ANNOTATED
        ]
    least = Likeness.RELATED if label.role == "column" else Likeness.EXTENDED
    alike = {run: likeness(uncounted(label.text), texts[run][:200]) for run in runs}
    ranked = sorted(alike, key=lambda run: -alike[run])[:MAX_MENTIONS]
    return [run for run in ranked if alike[run] >= least]


def _around(run: int, label: Label, name: Name, spots: Spots, runs: int) -> Iterator[Spot]:
    """The spots that a mention could be a label of."""
    outline = spots.survey.outline
    mention = spots.at(outline.text_owners[run])
    outwards = [mention, *mention.ancestors(MAX_CLIMB)]
    position = position_of(mention)
    if label.role in ("own", "title", "text") or (name.form == "block" and label.role == "item"):
        whole = [each for each in outwards if run - each.runs.start <= 4]
        fitting = sorted(
            whole, key=lambda each: abs(len(each.runs) - runs) / (len(each.runs) + runs)
        )
        yield from [spots.at(position[1])] if position and label.role == "item" else fitting[:2]
        return
    if position and position[2] is not None:
        table, row, cell = position
        cells = table.cells(row)
        if row in table.head and cell is not None:
            at = cells.index(cell)
            cells = [found for each in table.body[:12] for found in table.cells(each)[at : at + 1]]
        for each in map(spots.at, cells):
            yield from [each, *_values_in(each, name)] if each is not mention else ()
        return
    if name.form == "block":
        return
    for outer in outwards:
        if values := [each for each in _values_in(outer, name, run) if run not in each.runs]:
            yield from values
            return


def _values_in(outer: Spot, name: Name, run: int = 0) -> Iterator[Spot]:
    start = max(outer.runs.start, run - 8)
    for each in range(start, min(outer.runs.stop, start + MAX_ITEM_RUNS)):
        spot = outer.spots.at(outer.outline.text_owners[each])
        for value in (spot, spot.parent):
            if value and len(value.runs) <= MAX_VALUE_RUNS and form_of(value) == name.form:
                yield value
