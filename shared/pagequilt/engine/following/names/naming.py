"""Choosing a block's name: the fewest labels that tell it from everything else on its page."""

from msgspec.structs import replace

from pagequilt.engine.following.names.bearers import bearers_of
from pagequilt.engine.following.names.claims import Verdict, claim_of, is_for_sale
from pagequilt.engine.following.names.items import MAX_ITEM_RUNS
from pagequilt.engine.following.names.labels import MAX_TILE_RUNS, labels_of
from pagequilt.engine.following.names.model import Form, Label, Name, Subject
from pagequilt.engine.following.names.sightings import Sighting, form_of, text_of
from pagequilt.engine.following.names.subject import front_of
from pagequilt.engine.following.names.tables import position_of
from pagequilt.engine.following.names.topics import naming_run, subject_of
from pagequilt.engine.following.names.wording import (
    Likeness,
    can_name,
    is_figure,
    is_headline,
    is_price,
    key_of,
    likeness,
)
from pagequilt.engine.following.spot import Spot
from pagequilt.engine.html.page import Page

MAX_LABELS = 8
MAX_CARD_PRICES = 4  # with more, it is a list of cards


def name_of(page: Page, spot: Spot, *, insist: bool = False) -> Name:
    """With `insist`, even a headline binds, as when a person asks for the thing."""
    form, seen = form_of(spot), labels_of(spot)[:MAX_LABELS]
    binding = binding_labels(spot, insist=insist)
    subject = subject_of(page, spot, form, is_labelled=bool(binding))
    if front_of(page).is_product and form == "price":
        # The large boxes of a product's page may be alike without being a list of products.
        binding = [each for each in binding if not (each.item and _is_layout(each, spot))]
    if not binding and (heading := _own_heading(page, spot, form, seen, subject)):
        binding = [heading]
    labels = [label_from(each, spot, binds=each in binding) for each in seen]
    name = Name(form, tuple(labels), subject=subject)
    if not name.can_be_sought:
        return name
    bearers = bearers_of(name, spot.spots, len(spot.runs))
    rivals = [
        other
        for other, claim in bearers.items()
        if claim.verdict is Verdict.BEARS and not other.overlaps(spot)
    ]
    for at, label in enumerate(labels):
        if rivals and binding and not label.binds and label.role != "near":
            longer = [*labels[:at], replace(label, binds=True), *labels[at + 1 :]]
            longer_name = replace(name, labels=tuple(longer))
            left = [each for each in rivals if claim_of(longer_name, each).verdict is Verdict.BEARS]
            if len(left) < len(rivals):
                labels, name, rivals = longer, longer_name, left
    look = spot.survey.look
    alike = [each for each in rivals if look(each.top) == look(spot.top)]
    return replace(name, suffices=spot in bearers and not alike)


def label_from(seen: Sighting, spot: Spot, *, binds: bool) -> Label:
    exact = any(key_of(rival) == key_of(seen.text) for rival in seen.rivals if rival != seen.text)
    rivals = tuple(rival for rival in seen.rivals if rival and rival != seen.text)
    link = seen.link(spot) if seen.role == "item" else ""
    if seen.role == "columns":
        return Label(seen.role, seen.text, binds, rivals=seen.rivals)
    return Label(seen.role, seen.text, binds, exact, seen.adjoins, link, rivals)


def binding_labels(spot: Spot, *, insist: bool = False) -> list[Sighting]:
    """The labels without which it would be something else."""
    form, seen = form_of(spot), labels_of(spot)[:MAX_LABELS]
    item = next((each for each in seen if each.role == "item"), None)
    binding = [each for each in seen if each.role == "column"]
    is_a_table = any(each.role == "columns" for each in seen)
    if (
        item
        and item.item
        and not is_a_table
        and (insist or _item_binds(spot, form, item, item.item))
    ):
        binding.append(item)
    # In a card, what introduces the price is often an offer of the day.
    is_in_card = item and item.item and len(item.item.runs) > MAX_TILE_RUNS
    is_a_fact = form in ("price", "figure") or not is_headline(text_of(spot))
    for each in seen:
        if each.role == "label" and not is_in_card and (is_a_fact or insist):
            binding.append(each)
        if each.role == "own" and _states_a_fact(spot, each):
            binding.append(each)
    own = [each for each in seen if each.role in ("title", "text", "columns") and insist]
    return binding or own


def _item_binds(spot: Spot, form: Form, title: Sighting, item: Spot) -> bool:
    if form in ("price", "figure") or position_of(spot):
        return True
    texts = item.outline.texts[item.runs.start : item.runs.stop]
    if is_for_sale(item) and 0 < sum(map(is_price, texts)) <= MAX_CARD_PRICES:
        return True
    # A story gives way to the next in its place; a tile or a line of a status page does not.
    is_tile = len(item.runs) <= MAX_TILE_RUNS and not any(
        is_headline(text) for text in texts if text != title.text
    )
    if item is spot:
        return is_tile and len(title.text) < 60 and any(map(is_figure, texts))
    is_its_title = title.run < spot.runs.start or title.run in item.survey.heading_runs
    return is_tile and is_its_title and not is_headline(title.text)


def _is_layout(title: Sighting, spot: Spot) -> bool:
    item = title.item or spot
    return len(item.runs) > MAX_TILE_RUNS and title.run > spot.runs.start


def _states_a_fact(spot: Spot, label: Sighting) -> bool:
    """Such as "Visitors: 12", as opposed to "Ukraine: talks go on for a third day"."""
    said = text_of(spot).partition(":")[2].strip()
    return label.text.endswith(":") and len(spot.runs) <= 2 and is_figure(said)


def _own_heading(
    page: Page, spot: Spot, form: Form, seen: list[Sighting], subject: Subject | None
) -> Sighting | None:
    """The heading of a lone figure's box."""
    heading = next((each for each in seen if each.role == "heading"), None)
    if form not in ("price", "figure") or front_of(page).is_product:
        return None
    if form == "price" and (opening := _opening_of_offer(page, spot, seen)):
        return opening
    if heading is None:
        return None
    if subject and likeness(subject.name, heading.text) >= Likeness.SAME:
        return None
    box = next((each for each in spot.ancestors(4) if heading.run in each.runs), None)
    most = MAX_ITEM_RUNS if form == "price" else MAX_TILE_RUNS
    return heading if box and len(box.runs) <= most and can_name(heading.text) else None


def _opening_of_offer(page: Page, spot: Spot, seen: list[Sighting]) -> Sighting | None:
    """Where a page's title only names the shop, a price is of what its box opens with."""
    front = front_of(page)
    name, run = naming_run(front, spot)
    if run is not None and name != front.title:
        return None
    for box in spot.ancestors(4):
        if run in box.runs or (box.heading is not None and box.heading < spot.runs.start):
            break
        if box.opening is not None and box.opening < spot.runs.start:
            return next((each for each in seen if each.run == box.opening), None)
    return None
