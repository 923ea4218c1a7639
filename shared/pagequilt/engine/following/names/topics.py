"""Choosing the subject that a block belongs to, and how strictly its page must keep it."""

import re
from bisect import bisect_left
from typing import Literal

from pagequilt.engine.following.names import vocabulary
from pagequilt.engine.following.names.codes import shown_code
from pagequilt.engine.following.names.labels import labels_of
from pagequilt.engine.following.names.model import Form, Subject
from pagequilt.engine.following.names.subject import Front, front_of, stands_alone
from pagequilt.engine.following.names.wording import (
    MAX_LABEL,
    Likeness,
    can_name,
    is_price,
    key_of,
    likeness,
)
from pagequilt.engine.following.spot import Spot
from pagequilt.engine.following.survey import phrase_of
from pagequilt.engine.html.page import Page

OFFER_RUNS = 40  # after a product's heading, in which its price and its button are

_LONGEST_STOCK_LINE = 24  # characters
_BUYING = re.compile(vocabulary.BUYING)


def subject_of(page: Page, spot: Spot, form: Form, *, is_labelled: bool) -> Subject | None:
    front = front_of(page)
    name, run = naming_run(front, spot)
    if not name:
        return None
    of: Literal["product", "figure", "page"] = "page"
    is_its_price = form == "price" and not is_labelled and is_beside(spot, run)
    if front.is_product or is_its_price or (run is not None and _heads_an_offer(spot, run)):
        of = "product"
    elif form in ("price", "figure"):
        is_its_label = run == spot.runs.start - 1 and not is_labelled and name in front.title
        of = "product" if is_its_label else "figure"
    is_heading = any(text == name for _, text, _ in front.headings)
    if of != "product" and not is_heading:
        return None
    code = front.code or (shown_code(spot.spots) if of == "product" else "")
    return Subject(name, of, is_heading, front.has_in_title(name), front.url, front.canonical, code)


def naming_run(front: Front, spot: Spot) -> tuple[str, int | None]:
    """The page's name as it bears on a spot, and the run at which a visitor reads it."""
    outline, survey = spot.outline, spot.survey
    headings = [(outline.text_starts[outline.index_of(n)], n, t, a) for n, t, a in front.headings]
    agreed = [(run, text) for run, _, text, agrees in headings if agrees]
    # Some shops set a product's name in plain markup, and keep <h1> for their own.
    plain = [
        (run, title)
        for title in front.titles[:3]
        for run in survey.runs_of.get(phrase_of(title), [])[:8]
        if stands_alone(spot.spots.at(outline.text_owners[run]))
        if not any(likeness(title, text) for _, text in agreed)
    ]
    first = [(run, text, agrees) for run, node, text, agrees in headings if node.tag == "h1"]
    declared = str(front.product.get("name", ""))
    if front.can_be_named(declared):
        said = [each for each in agreed + plain if _is_most_of(each[1], declared)]
        run, text = _nearest(said, spot) or (None, "")
        return text if likeness(declared, text) >= Likeness.SAME else declared[:MAX_LABEL], run
    run, text = (
        _nearest([each[:2] for each in first if each[2] and not front.ends_title(each[1])], spot)
        or _nearest(agreed and agreed + plain[:1], spot)
        or _nearest([each[:2] for each in first] or plain, spot)
        or (None, next(iter(front.titles), ""))
    )
    return text, run


def _nearest(named: list[tuple[int, str]], spot: Spot) -> tuple[int, str] | None:
    return min(named, key=lambda each: _distance(each[0], spot), default=None)


def _is_most_of(part: str, whole: str) -> bool:
    ours, theirs = {*key_of(part)}, {*key_of(whole)}
    return 2 * len(ours & theirs) > max(len(ours), len(theirs))


def _distance(run: int, spot: Spot) -> int:
    """A name is mostly read before its value."""
    return spot.runs.start - run if run <= spot.runs.start else 4 * (run - spot.runs.start)


def is_beside(spot: Spot, run: int | None) -> bool:
    """Whether a lone price has nothing to be the price of but the page's subject."""
    if run is None:
        return True
    before, parent = spot.runs.start - 1, spot.parent
    is_a_pair = (
        parent and len(parent.runs) <= 3 and before in parent.runs and run not in parent.runs
    )
    if is_a_pair and can_name(spot.outline.texts[before]):
        return False
    headings = spot.survey.heading_runs
    between = headings[bisect_left(headings, run + 2) : bisect_left(headings, spot.runs.start)]
    return not any(map(spot.survey.is_shown, between[-8:]))


def _is_sold_out(spot: Spot, run: int) -> bool:
    """A shop may take the price away with the stock. The spot is then the line, or its box."""
    after = range(max(run + 1, spot.runs.start), min(run + 4, spot.runs.stop))
    if not after or len(spot.runs) > OFFER_RUNS or spot.runs.start < run:
        return False
    from pagequilt.engine.values.stock import says_sold_out  # late: it loads pydantic

    lines = (spot.outline.texts[each] for each in after if spot.survey.is_shown(each))
    return any(len(line) <= _LONGEST_STOCK_LINE and says_sold_out(line) for line in lines)


def _heads_an_offer(spot: Spot, run: int) -> bool:
    """Whether one thing is sold under a heading: by a lone price, or by one button."""
    outline, survey = spot.outline, spot.survey
    after = range(run + 1, min(len(outline.texts), run + OFFER_RUNS))
    prices = [each for each in after if is_price(outline.texts[each]) and survey.is_shown(each)]
    if not prices:
        return _is_sold_out(spot, run)
    price = spot.spots.at(outline.text_owners[prices[0]])
    titles = [each for each in labels_of(price) if each.role in ("item", "label", "own")]
    if not titles and is_beside(price, run):
        return True
    is_one_of_many = any(each.item and len(each.item.runs) > 2 for each in titles)
    return not is_one_of_many and any(_BUYING.search(survey.phrases[each]) for each in after)
