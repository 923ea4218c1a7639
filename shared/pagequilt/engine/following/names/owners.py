"""The card or row that a control belongs to. Its "Details" button means that item, and no other."""

from pagequilt.engine.following.names.claims import is_for_sale
from pagequilt.engine.following.names.labels import MAX_TILE_RUNS, labels_of
from pagequilt.engine.following.names.naming import binding_labels
from pagequilt.engine.following.names.sightings import can_be_label, phrase_at
from pagequilt.engine.following.names.wording import Likeness, can_name, likeness, uncounted
from pagequilt.engine.following.spot import Spot

MAX_CARD_RUNS = 2 * MAX_TILE_RUNS


def item_around(spot: Spot) -> str:
    """Its title, or else "". A lone card or row has one too, though no neighbour shows which."""
    if item := next((each for each in binding_labels(spot) if each.role == "item"), None):
        return "" if item.item and _is_a_menu(item.item) else item.text
    if row := next((each for each in spot.ancestors(2) if _is_a_row(each)), None):
        before = range(row.runs.start, spot.runs.start)
        return next((phrase_at(spot, run) for run in before if can_be_label(spot, run)), "")
    heading = next((each for each in labels_of(spot) if each.role == "heading"), None)
    if heading is None or not can_name(heading.text):
        return ""
    card = next((each for each in spot.ancestors(4) if heading.run in each.runs), None)
    return heading.text if card and _is_a_card(card) else ""


def other_item_around(spot: Spot, title: str) -> str:
    """The title of its item, if that is plainly another than the one given."""
    now = item_around(spot) if title else ""
    if any(is_for_sale(each) for each in spot.ancestors(2) if len(each.runs) <= MAX_CARD_RUNS):
        is_same = likeness(title, now) >= Likeness.ANNOTATED  # a word more is another model
    else:
        is_same = likeness(uncounted(title), uncounted(now)) >= Likeness.EXTENDED
    return "" if is_same else now


def _is_a_row(box: Spot) -> bool:
    is_row = box.outline.tags[box.elements[-1]] == "tr"
    return is_row and _is_a_card(box) and box.outline.count("th", box.top) < 2


def _is_a_card(box: Spot) -> bool:
    """As opposed to the page itself, or a box that offers a choice, such as tabs or consent."""
    if len(box.runs) > MAX_CARD_RUNS or box.outline.count("h1", box.top):
        return False
    return _controls_in(box) < 2 or is_for_sale(box)


def _is_a_menu(box: Spot) -> bool:
    """Its first entry looks like a title, but says nothing of the others."""
    return _controls_in(box) >= max(3, len(box.runs) - 1)


def _controls_in(box: Spot) -> int:
    """Besides its title's link."""
    outline = box.outline
    links = sum(outline.text_starts[each] != box.title for each in outline.tagged("a", box.top))
    return links + sum(outline.count(tag, box.top) for tag in ("button", "label"))
