"""A value that was on show is not the one that is now hidden or struck out."""

from itertools import islice

from selectolax.lexbor import LexborNode

from pagequilt.engine.following.clues import clues_of
from pagequilt.engine.following.names.claims import Verdict, claim_of
from pagequilt.engine.following.names.labels import MAX_TILE_RUNS
from pagequilt.engine.following.names.model import Name
from pagequilt.engine.following.names.sightings import MAX_VALUE_RUNS, form_of, text_of
from pagequilt.engine.following.signature import Sample, State
from pagequilt.engine.following.spot import Spot
from pagequilt.engine.html.page import Page

MAX_TEXTS = 8  # a block with more is judged by its element alone
MAX_OFFER_RUNS = 16  # of the box in which a new price stands beside the old


def state_of(page: Page, node: LexborNode) -> State:
    visibility = page.visibility
    if not visibility.is_shown(node):
        return "hidden"
    inside = (each for each in node.traverse(include_text=True) if each.is_text_node)
    texts = [*islice((t for t in inside if (t.text_content or "").strip()), MAX_TEXTS + 1)]
    if not 0 < len(texts) <= MAX_TEXTS:
        return "shown"
    shown = [*filter(visibility.is_shown, texts)]
    if not shown:
        return "shown" if node.css_first("img, svg, canvas, video") else "hidden"
    return "struck" if all(map(visibility.is_struck, shown)) else "shown"


def is_plainly_shown(latest: Sample, node: LexborNode) -> bool:
    """A section is taken on trust, which spares reading the page's sheets, unless it has gained
    a class or an attribute. Hidden in any other way, it is the same section with nothing to show.
    """
    named = node.attributes
    old = {mark[1:] for mark in latest.own_marks if mark.startswith(".")}
    has_gained = (
        "hidden" in named or "style" in named or old < {*(named.get("class") or "").split()}
    )
    is_section = latest.name is not None and not latest.name.can_be_sought
    return is_section and latest.runs > MAX_TILE_RUNS and not has_gained


def successor_of(page: Page, old: Spot, name: Name) -> Spot | None:
    """The value that stands in for a struck or hidden one, as a sale price does."""
    for outer in old.ancestors(3) if name.form != "block" else ():
        if len(outer.runs) > MAX_OFFER_RUNS:
            break
        holders = (outer.spots.at(outer.outline.text_owners[run]) for run in outer.runs)
        values = [
            value
            for value in dict.fromkeys(_whole(each, old) for each in holders)
            if not value.overlaps(old)
            and form_of(value) == name.form
            and state_of(page, outer.outline.nodes[value.top]) == "shown"
            and claim_of(name, value).verdict is not Verdict.OTHER
        ]
        if name.form == "price":
            inserted = [each for each in values if "ins" in clues_of(each)["tags"]]
            values = inserted or (values and _to_pay(page, outer, values))
        if values:
            return values[0] if len(values) == 1 else None
    return None


def struck_beside(page: Page, price: Spot) -> str:
    """What a price will be again when its sale ends."""
    outline = price.outline
    for run in (price.runs.start - 1, price.runs.stop, price.runs.start - 2, price.runs.stop + 1):
        if 0 <= run < len(outline.texts):
            other = _whole(price.spots.at(outline.text_owners[run]), price)
            if form_of(other) == "price" and state_of(page, outline.nodes[other.top]) == "struck":
                return text_of(other)
    return ""


def _whole(spot: Spot, old: Spot) -> Spot:
    """A price whose cents or currency stand apart is one value."""
    parent = spot.parent
    is_part = parent and len(parent.runs) <= MAX_VALUE_RUNS and not parent.overlaps(old)
    return parent if parent and is_part and form_of(parent) == "price" else spot


def _to_pay(page: Page, box: Spot, prices: list[Spot]) -> list[Spot]:
    """As opposed to a saving, a charge or a price by the kilo."""
    # Imported late: their models take longer to load than most pages take to follow.
    from pagequilt.engine.content import read_content
    from pagequilt.engine.values import find_value, read_values

    node = box.outline.nodes[box.top]
    known = find_value(read_values(page, node, read_content(page, node)))
    digits = _digits(known.value.text) if known else None
    return [each for each in prices if _digits(text_of(each)) == digits][:1]


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))
