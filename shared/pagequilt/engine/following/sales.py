"""A sale gives a price's place to another, and its end gives that place back."""

from itertools import islice
from typing import Literal

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from pagequilt.engine.following.clues import clues_of
from pagequilt.engine.following.names.claims import Verdict, claim_of
from pagequilt.engine.following.names.model import Name
from pagequilt.engine.following.names.sightings import form_of, text_of
from pagequilt.engine.following.names.wording import has_price
from pagequilt.engine.following.rivals import (
    ADJOINING_RUNS,
    MAX_OFFER_RUNS,
    is_a_newcomer,
    is_a_rival,
    is_an_amount,
    is_former,
    may_be_a_price,
    prices_beside,
    rivals_of,
    whole_of,
)
from pagequilt.engine.following.showing import state_of
from pagequilt.engine.following.siblings.markup import opening_of
from pagequilt.engine.following.signature import Rivals, Sample, State
from pagequilt.engine.following.spot import Spot, spots_of
from pagequilt.engine.html.page import Page

MAX_STEPS = 16  # from a price to the siblings and parents that are read with it
MAX_RUNS = 8  # of one of those
MAX_WORDS = 60  # characters of one run


def standing_of(page: Page, node: LexborNode, latest: Sample) -> State:
    """Its state. A price is as good as struck out after "Was", or beside a new and lower one."""
    state = state_of(page, node)
    if state != "shown" or latest.rivals is None:
        return state
    if not latest.rivals.is_former and _is_called_former(page, node):
        return "struck"
    lower = lower_price_beside(page, node)
    return "struck" if lower and is_a_newcomer(lower, latest.rivals) else state


def with_its_offer(page: Page, spot: Spot, sample: Sample) -> Sample:
    """A price's sample also holds the other prices around it."""
    if not may_be_a_price(spot, sample.name):
        return sample
    node = spot.outline.nodes[spot.top]
    rivals = replace(rivals_of(spot), is_former=_is_called_former(page, node))
    return replace(sample, regular=_struck_beside(page, spot), rivals=rivals)


def _is_called_former(page: Page, price: LexborNode) -> bool:
    from pagequilt.engine.values.prices import is_a_former_label

    return any(map(is_a_former_label, _read_from(page, price, "prev")[:1]))


def lower_price_beside(page: Page, price: LexborNode) -> Spot | None:
    """The price to pay in "Was $59, now $39", given the first, which no line may strike out."""
    before, after = (_read_from(page, price, side) for side in ("prev", "next"))
    if not has_price(" ".join(before[::-1])) and not has_price(" ".join(after)):
        return None
    own = opening_of(price, MAX_WORDS)
    to_pay = _said_to_pay(page, " ".join([*before[::-1], own, *after]))
    if not to_pay < _said_to_pay(page, own):
        return None
    old = spots_of(page).at(page.outline.index_of(price))
    return next((e for e in prices_beside(old) if _said_to_pay(page, text_of(e)) == to_pay), None)


def _read_from(page: Page, node: LexborNode, side: Literal["prev", "next"]) -> list[str]:
    """The nearest texts on one side that hold today. It needs no survey of the page."""
    texts: list[str] = []
    for _ in range(MAX_STEPS):
        if (beside := getattr(node, side)) is None:
            if node.parent is None or node.tag in ("td", "th", "li", "article", "body"):
                break
            node = node.parent
            continue
        node = beside
        inside = [node] if node.is_text_node else node.traverse(include_text=True)
        runs = [*islice((each for each in inside if (each.text_content or "").strip()), MAX_RUNS)]
        if len(runs) == MAX_RUNS:
            break  # another part of the page
        for run in runs if side == "next" else runs[::-1]:
            if page.visibility.is_shown(run) and not page.visibility.is_struck(run):
                texts.append(" ".join((run.text_content or "").split())[:MAX_WORDS])
        if len(texts) >= ADJOINING_RUNS:
            break
    return texts[:ADJOINING_RUNS]


def successor_of(page: Page, old: Spot, name: Name, rivals: Rivals | None = None) -> Spot | None:
    """The value that stands in for a struck or hidden one, as a sale price does."""
    lower = lower_price_beside(page, old.outline.nodes[old.top]) if rivals else None
    if lower and is_a_newcomer(lower, rivals):
        return lower
    for outer in old.ancestors(3) if name.form != "block" else ():
        if len(outer.runs) > MAX_OFFER_RUNS:
            break
        holders = (outer.spots.at(outer.outline.text_owners[run]) for run in outer.runs)
        values = [
            value
            for value in dict.fromkeys(whole_of(each, old) for each in holders)
            if not value.overlaps(old)
            and form_of(value) == name.form
            and state_of(page, outer.outline.nodes[value.top]) == "shown"
            and claim_of(name, value).verdict is not Verdict.OTHER
            and not is_a_rival(value, rivals)
            and (name.form != "figure" or _may_replace(page, value, old))
        ]
        if name.form == "price" and values:
            inserted = [each for each in values if "ins" in clues_of(each)["tags"]]
            values = inserted or [*filter(None, [_to_pay(page, outer, values)])]
        if values:
            return values[0] if len(values) == 1 else None
    return None


def _may_replace(page: Page, new: Spot, old: Spot) -> bool:
    """A bare figure has only its place to go by. If it is an amount, a sale also lowers it."""
    adjoins = max(new.runs.start - old.runs.stop, old.runs.start - new.runs.stop) <= 1
    if not is_an_amount(old):
        return adjoins
    ours, theirs = (_said_to_pay(page, f"€{text_of(each)}") for each in (old, new))
    return adjoins and theirs <= ours


def _struck_beside(page: Page, price: Spot) -> str:
    """What a price will be again when its sale ends."""
    outline = price.outline
    for run in (price.runs.start - 1, price.runs.stop, price.runs.start - 2, price.runs.stop + 1):
        if 0 <= run < len(outline.texts):
            other = whole_of(price.spots.at(outline.text_owners[run]), price)
            state = state_of(page, outline.nodes[other.top]) if is_an_amount(other) else "hidden"
            if state == "struck" or (state == "shown" and is_former(other)):
                return text_of(other)
    return ""


def is_regular_again(page: Page, spot: Spot, latest: Sample) -> bool:
    if not latest.regular or text_of(spot) != latest.regular:
        return False
    return standing_of(page, spot.outline.nodes[spot.top], latest) == "shown"


def _to_pay(page: Page, box: Spot, prices: list[Spot]) -> Spot | None:
    """As opposed to a saving, a charge or a price by the kilo."""
    # Imported late: their models take longer to load than most pages take to follow.
    from pagequilt.engine.content import read_content
    from pagequilt.engine.values import find_value, read_values

    node = box.outline.nodes[box.top]
    known = find_value(read_values(page, node, read_content(page, node)))
    digits = _digits(known.value.text) if known else None
    return next((each for each in prices if _digits(text_of(each)) == digits), None)


def _said_to_pay(page: Page, text: str) -> float:
    """With no clear price it is not a number, which is neither equal to nor less than another."""
    from pagequilt.engine.content.model import Line
    from pagequilt.engine.values import figures_in, locale_of
    from pagequilt.engine.values.prices import Standing, price_to_pay

    found = price_to_pay(figures_in([Line(text)], locale_of("", page.url)))
    return found[0].number if found and found[1] > Standing.ASIDE else float("nan")


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))
