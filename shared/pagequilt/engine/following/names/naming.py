"""Choosing a block's name: the fewest labels that tell it from everything else on its page."""

import re
from bisect import bisect_left
from typing import Literal

from msgspec.structs import replace

from pagequilt.engine.following.names import vocabulary
from pagequilt.engine.following.names.bearers import Verdict, bearers_of, claim_of, is_for_sale
from pagequilt.engine.following.names.labels import (
    MAX_ITEM_RUNS,
    MAX_TILE_RUNS,
    Sighting,
    form_of,
    labels_of,
    text_of,
)
from pagequilt.engine.following.names.model import Form, Label, Name, Subject
from pagequilt.engine.following.names.subject import Front, front_of, stands_alone
from pagequilt.engine.following.names.tables import position_of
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
from pagequilt.engine.following.survey import phrase_of
from pagequilt.engine.html.page import Page

MAX_LABELS = 8
MAX_CARD_PRICES = 4  # with more, it is a list of cards
OFFER_RUNS = 40  # after a product's heading, in which its price and its button are

_BUYING = re.compile(vocabulary.BUYING)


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
    if not binding and form == "block" and not name.opens_with_label:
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
    return Label(seen.role, seen.text, binds, exact, seen.adjoins, link, rivals)


def binding_labels(spot: Spot, *, insist: bool = False) -> list[Sighting]:
    """The labels without which it would be something else."""
    form, seen = form_of(spot), labels_of(spot)[:MAX_LABELS]
    item = next((each for each in seen if each.role == "item"), None)
    binding = [each for each in seen if each.role == "column"]
    if item and item.item and (insist or _item_binds(spot, form, item, item.item)):
        binding.append(item)
    # In a card, what introduces the price is often an offer of the day.
    is_in_card = item and item.item and len(item.item.runs) > MAX_TILE_RUNS
    is_a_fact = form in ("price", "figure") or not is_headline(text_of(spot))
    for each in seen:
        if each.role == "label" and not is_in_card and (is_a_fact or insist):
            binding.append(each)
        if each.role == "own" and _states_a_fact(spot, each):
            binding.append(each)
    titles = [each for each in seen if each.role == "title" and insist]
    return binding or titles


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
    if heading is None or form not in ("price", "figure") or front_of(page).is_product:
        return None
    if subject and likeness(subject.name, heading.text) >= Likeness.SAME:
        return None
    box = next((each for each in spot.ancestors(4) if heading.run in each.runs), None)
    most = MAX_ITEM_RUNS if form == "price" else MAX_TILE_RUNS
    return heading if box and len(box.runs) <= most and can_name(heading.text) else None


def subject_of(page: Page, spot: Spot, form: Form, *, is_labelled: bool) -> Subject | None:
    front = front_of(page)
    name, run = naming_run(front, spot)
    if not name:
        return None
    of: Literal["product", "figure", "page"] = "page"
    is_its_price = form == "price" and not is_labelled and _is_beside(spot, run)
    if front.is_product or is_its_price or (run is not None and _heads_an_offer(spot, run)):
        of = "product"
    elif form in ("price", "figure"):
        is_its_label = run == spot.runs.start - 1 and not is_labelled and name in front.title
        of = "product" if is_its_label else "figure"
    is_heading = any(text == name for _, text, _ in front.headings)
    if of != "product" and not is_heading:
        return None
    return Subject(
        name, of, is_heading, front.has_in_title(name), front.url, front.canonical, front.code
    )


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
    is_declared = can_name(declared)
    for named in (
        [each for each in agreed + plain if is_declared and _is_most_of(each[1], declared)],
        [(run, text) for run, text, agrees in first if agrees and not front.ends_title(text)],
        [] if is_declared or not agreed else agreed + plain[:1],
        [] if is_declared else [(run, text) for run, text, _ in first] or plain,
    ):
        if named:
            run, text = min(named, key=lambda each: _distance(each[0], spot))
            return text, run
    return next(iter(front.titles), ""), None


def _is_most_of(part: str, whole: str) -> bool:
    ours, theirs = {*key_of(part)}, {*key_of(whole)}
    return 2 * len(ours & theirs) > max(len(ours), len(theirs))


def _distance(run: int, spot: Spot) -> int:
    """A name is mostly read before its value."""
    return spot.runs.start - run if run <= spot.runs.start else 4 * (run - spot.runs.start)


def _is_beside(spot: Spot, run: int | None) -> bool:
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


def _heads_an_offer(spot: Spot, run: int) -> bool:
    """Whether one thing is sold under a heading: by a lone price, or by one button."""
    outline, survey = spot.outline, spot.survey
    after = range(run + 1, min(len(outline.texts), run + OFFER_RUNS))
    prices = [each for each in after if is_price(outline.texts[each]) and survey.is_shown(each)]
    if not prices:
        return False
    price = spot.spots.at(outline.text_owners[prices[0]])
    titles = [each for each in labels_of(price) if each.role in ("item", "label", "own")]
    if not titles and _is_beside(price, run):
        return True
    is_one_of_many = any(each.item and len(each.item.runs) > 2 for each in titles)
    return not is_one_of_many and any(_BUYING.search(survey.phrases[each]) for each in after)
