"""The other prices that stood around a price. Whatever befalls it, none of them becomes it."""

import re
from itertools import islice

from pagequilt.engine.currencies import CURRENCY
from pagequilt.engine.following.names.labels import labels_of
from pagequilt.engine.following.names.model import Name
from pagequilt.engine.following.names.sightings import MAX_VALUE_RUNS, form_of, text_of
from pagequilt.engine.following.names.wording import is_figure
from pagequilt.engine.following.shortcut import look_of
from pagequilt.engine.following.signature import Rivals
from pagequilt.engine.following.spot import Spot
from pagequilt.engine.following.survey import digest

MAX_OFFER_RUNS = 16  # of the box in which a price stands with its former price, tax and saving
ADJOINING_RUNS = 4  # on each side of a price, where it has no such box
NEAR_RUNS = 60  # on each side of a price

_SIGN = re.compile(CURRENCY)


def rivals_of(price: Spot) -> Rivals:
    near = _prices_in(_widened(price.runs, NEAR_RUNS), price)
    others = (each for each in near if text_of(each) != text_of(price))
    beside = (each for each in prices_beside(price) if text_of(each) != text_of(price))
    return Rivals(
        _setting(price),
        tuple(dict.fromkeys(map(_setting, beside))),
        tuple(dict.fromkeys(map(_wording, others))),
    )


def is_a_rival(spot: Spot, rivals: Rivals | None) -> bool:
    """In the price's own box its markup tells it. Further off, it must be just as it was."""
    if rivals is None or form_of(spot) != "price":
        return False
    setting = _setting(spot)
    return (setting != rivals.own and setting in rivals.beside) or _wording(spot) in rivals.near


def is_a_newcomer(spot: Spot, rivals: Rivals | None) -> bool:
    return rivals is not None and _setting(spot) not in rivals.beside


def is_an_amount(spot: Spot) -> bool:
    """A price, or the digits of one whose currency is in an element of its own."""
    if form_of(spot) != "figure":
        return form_of(spot) == "price"
    around = _widened(spot.runs, 2)
    texts = spot.outline.texts[around.start : around.stop]
    return "%" not in text_of(spot) and any(_SIGN.fullmatch(text) for text in texts)


def may_be_a_price(spot: Spot, name: Name | None) -> bool:
    """So may a product's figure with no label, since a stylesheet may draw the currency."""
    is_bare = name is not None and name.form == "figure" and name.is_of_product and not name.binds
    return is_bare or is_an_amount(spot)


def prices_beside(price: Spot) -> list[Spot]:
    """Those of the same offer. Another card's or column's is not, however close it stands."""
    labels = labels_of(price)
    if any(each.role == "column" for each in labels):
        return []
    runs = _widened(price.runs, ADJOINING_RUNS)
    for outer in price.ancestors(3):
        if len(outer.runs) <= MAX_OFFER_RUNS:
            runs = range(min(runs.start, outer.runs.start), max(runs.stop, outer.runs.stop))
    item = next((each.item for each in labels if each.role == "item"), None)
    return [each for each in _prices_in(runs, price) if item is None or item.overlaps(each)]


def _widened(runs: range, by: int) -> range:
    return range(max(0, runs.start - by), runs.stop + by)


def _prices_in(runs: range, but: Spot) -> list[Spot]:
    """A hidden, struck or former one is left out: it may be the price again after a sale."""
    outline = but.outline
    texts = zip(runs, outline.texts[runs.start : runs.stop], strict=False)
    holders = (but.spots.at(outline.text_owners[run]) for run, text in texts if is_figure(text))
    wholes = dict.fromkeys(whole_of(each, but) for each in holders)
    prices = (each for each in wholes if not each.overlaps(but) and form_of(each) == "price")
    shown = (each for each in prices if each.is_shown and not is_former(each))
    return [each for each in shown if not outline.is_struck(_holder(each))]


def is_former(price: Spot) -> bool:
    """Whether it comes after a word such as "Was"."""
    from pagequilt.engine.values.prices import is_a_former_label  # late, as in `sales`

    return price.runs.start > 0 and is_a_former_label(price.outline.texts[price.runs.start - 1])


def whole_of(spot: Spot, but: Spot) -> Spot:
    """A price whose cents or currency stand apart is one value."""
    parent = spot.parent
    is_part = parent and len(parent.runs) <= MAX_VALUE_RUNS and not parent.overlaps(but)
    return parent if parent and is_part and form_of(parent) == "price" else spot


def _holder(price: Spot) -> int:
    """The element with its first digits, which stays the same whatever is wrapped around it."""
    outline = price.outline
    runs = (run for run in price.runs if any(map(str.isdigit, outline.texts[run])))
    return outline.text_owners[next(runs, price.runs.start)]


def _setting(price: Spot) -> int:
    outline, holder = price.outline, _holder(price)
    around = (holder, *islice(outline.ancestors(holder), 2))
    return digest(str([look_of(outline.nodes[each]) for each in around]))


def _wording(price: Spot) -> int:
    before = price.survey.first_wordy(range(price.runs.start - 1, -1, -1))
    label = [price.survey.phrases[run] for run in before]
    return digest(f"{label} {text_of(price)} {_setting(price)}")
