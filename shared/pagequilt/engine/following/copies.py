"""A shop prints a price or its stock again, for small screens or in a bar that stays in view.

A copy may lag behind, and then it looks more like the old value than the value itself does. So
what was a copy is never taken for the block.
"""

import re
from array import array
from collections.abc import Iterator
from itertools import islice

from pagequilt.engine.following.boxes import boxes_at, own_box
from pagequilt.engine.following.hallmarks import has_its_text
from pagequilt.engine.following.names.claims import Verdict, claim_of
from pagequilt.engine.following.names.model import Name
from pagequilt.engine.following.names.sightings import text_of
from pagequilt.engine.following.names.wording import has_price, is_price
from pagequilt.engine.following.rivals import MAX_OFFER_RUNS, may_be_a_price
from pagequilt.engine.following.shortcut import look_of
from pagequilt.engine.following.signature import Sample, Signature
from pagequilt.engine.following.spot import Spot, spots_of
from pagequilt.engine.following.stock_lines import says_stock
from pagequilt.engine.following.survey import digest
from pagequilt.engine.html.page import Page

MAX_COPIES = 16
_MAX_MENTIONS = 60  # of an amount's digits, that are looked into
_LEAST_LEVELS, _MOST_LEVELS = 3, 12  # of the markup by which a copy is known
_LONGEST_COPY = 60  # characters
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def copies_of(spot: Spot, name: Name) -> tuple[int, ...]:
    """For each copy on show, a digest of as little markup as tells it from the block."""
    is_in_a_list = any(each.binds and each.role in ("item", "column") for each in name.labels)
    if len(spot.runs) > MAX_OFFER_RUNS or (is_in_a_list and not name.is_of_product):
        return ()  # a card or a row goes wherever its name does
    if not (repeats := [*_repeats(spot, name)]):
        return ()
    ours = {setting for run in spot.runs for setting in _settings(spot, run)}
    telling = (next((s for s in _settings(spot, run) if s not in ours), None) for run in repeats)
    return tuple(dict.fromkeys(filter(None, telling)))[:MAX_COPIES]


def is_a_copy(spot: Spot, latest: Sample) -> bool:
    if not latest.copies or len(spot.runs) > MAX_OFFER_RUNS:
        return False
    return any(each in latest.copies for run in spot.runs for each in _settings(spot, run))


def left_behind(page: Page, signature: Signature, spots: list[Spot]) -> list[Spot]:
    """Those that repeat the old price elsewhere, while its own box says something new.

    These are copies too, though the page had none when the price was last sampled.
    """
    latest = signature.latest
    same = [each for each in spots if latest.rivals and has_its_text(each, latest)]
    nodes = boxes_at(page, latest.route[:-1]) if same else []
    boxes = {node.mem_id: spots_of(page).at(page.outline.index_of(node)) for node in nodes}
    if any(box.overlaps(each) for box in boxes.values() for each in same):
        return []
    if (node := own_box(page, signature, nodes)) is None:
        return []
    box = boxes[node.mem_id]
    from pagequilt.engine.values.stock import says_sold_out  # late, as in `sales`

    known, texts = {*array("I", latest.elsewhere)}, box.outline.texts
    new = (run for run in box.runs[:_MAX_MENTIONS] if digest(box.survey.phrases[run]) not in known)
    said = (texts[run] for run in new if box.survey.is_shown(run))
    return same if any(is_price(text) or says_sold_out(text) for text in said) else []


def _repeats(spot: Spot, name: Name) -> Iterator[int]:
    """The shown runs elsewhere that say the same, and that its name does not rule out."""
    outline, survey = spot.outline, spot.survey
    if may_be_a_price(spot, name) or has_price(text_of(spot)):
        texts = outline.texts[spot.runs.start : spot.runs.stop]
        amounts = {found[0] for text in texts if (found := _NUMBER.search(text))}
        amounts = {each for each in amounts if len(each) == max(map(len, amounts))}  # no cents
        mentions = (run for each in amounts for run in survey.runs_with(each, _MAX_MENTIONS))
        runs = [run for run in mentions if amounts & {*_NUMBER.findall(outline.texts[run])}]
    else:
        runs = survey.runs_of[survey.phrases[spot.runs[-1]]] if spot.runs else []
        is_stock = len(runs) > 1 and name.is_of_product and says_stock(outline.nodes[spot.top])
        runs = runs if is_stock else []
    for run in sorted({*runs[:_MAX_MENTIONS]}):
        if run not in spot.runs and len(outline.texts[run]) <= _LONGEST_COPY:
            copy = spot.spots.at(outline.text_owners[run])
            if survey.is_shown(run) and claim_of(name, copy).verdict is not Verdict.OTHER:
                yield run


def _settings(spot: Spot, run: int) -> Iterator[int]:
    """Digests of ever more of the markup around a run. The last has its place among twins too."""
    outline, holder = spot.outline, spot.outline.text_owners[run]
    around = [holder, *islice(outline.ancestors(holder), _MOST_LEVELS)]
    looks = [look_of(outline.nodes[each]) for each in around]
    for count in range(min(_LEAST_LEVELS, len(looks)), len(looks) + 1):
        yield digest(str(looks[:count]))
    wholes = dict.fromkeys(map(spot.spots.at, around))
    places = [each.twins.index(each.top) for each in wholes if each.top in each.twins]
    yield digest(f"{looks} {places}")
