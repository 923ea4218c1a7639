"""Whether a pick means a thing or a place, and how to say which."""

from dataclasses import dataclass

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from pagequilt.engine.following.addressed import addressed_sample
from pagequilt.engine.following.names.model import Label, Name, Place
from pagequilt.engine.following.names.naming import name_of
from pagequilt.engine.following.names.places import ROW, is_listed, place_of, rolls_on
from pagequilt.engine.following.names.sightings import form_of
from pagequilt.engine.following.names.tables import position_of
from pagequilt.engine.following.names.wording import is_headline
from pagequilt.engine.following.signature import Follows, Signature
from pagequilt.engine.following.spot import Spot, spots_of
from pagequilt.engine.html.page import Page

MAX_QUOTED = 60  # characters
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_NOUNS = {"price": "price", "figure": "figure", "words": "text", "block": "block"}


@dataclass(frozen=True)
class Description:
    follows: Follows
    words: str  # such as "the price of Dune" or "the first row"


@dataclass(frozen=True)
class Meaning:
    """What a pick stands for. For a place in a list, `index` is the list, which is sought."""

    description: Description
    index: int
    name: Name
    place: Place | None = None


def describe(page: Page, node: LexborNode, follows: Follows | None = None) -> Description:
    """What picking this element would follow. Without `follows`, that is inferred."""
    if sample := addressed_sample(page, node, follows):
        return Description(sample.follows or "thing", sample.words)
    return meaning_of(page, node, follows).description


def description_of(signature: Signature) -> Description:
    latest = signature.latest
    return Description(latest.follows or "thing", latest.words or "the block that was picked")


def meaning_of(page: Page, node: LexborNode, follows: Follows | None) -> Meaning:
    index = page.outline.index_of(node)
    spot = spots_of(page).at(index)
    if node.is_text_node:
        return _bare_stock_line(page, spot, index, follows or "thing")
    if follows == "thing" or not rolls_on(spot):
        name = name_of(page, spot, insist=follows == "thing")
        is_a_thing = _is_named(name) or (len(spot.twins) > 1 and is_listed(spot))
        if follows == "thing" or (is_a_thing and follows is None):
            return Meaning(Description("thing", _thing_in_words(name, spot)), index, name)
        if not is_a_thing:
            return _this_place(spot, index, name.without_subject())
    if found := place_of(spot):
        whole, place = found
        name = name_of(page, spot.spots.at(whole), insist=place.item == ROW)
        # The newest bid on a lot is that lot's. A thing that is made a place has no owner.
        name = name if rolls_on(spot) and name.is_of_product else name.without_subject()
        return Meaning(Description("place", _place_in_words(place, name)), whole, name, place)
    return _this_place(spot, index, Name(form_of(spot)))


def _bare_stock_line(page: Page, box: Spot, index: int, follows: Follows) -> Meaning:
    """It is of the card that it stands in, or else of the page's product."""
    if follows == "place":
        return Meaning(Description("place", "the stock in this place"), index, Name("words"))
    name = name_of(page, box)
    card = tuple(each for each in name.labels if each.binds and each.role == "item")
    subject = name.subject if card or not name.subject else replace(name.subject, of="product")
    owner = card[0].text if card else subject.name if subject else ""
    words = f"the stock of {_quoted(owner)}" if owner else "this stock"
    return Meaning(Description("thing", words), index, Name("words", card, subject=subject))


def _this_place(spot: Spot, index: int, name: Name) -> Meaning:
    noun = "picture" if spot.images and not spot.runs else _NOUNS[name.form]
    return Meaning(Description("place", f"the {noun} in this place"), index, name)


def _is_named(name: Name) -> bool:
    if any(label.binds for label in name.labels) or (name.subject and name.subject.of != "page"):
        return True
    nearest = next((label for label in name.labels if label.role != "near"), None)
    return nearest is not None and (nearest.role == "text" or not is_headline(nearest.text))


def _thing_in_words(name: Name, spot: Spot) -> str:
    is_a_table = _first(name, "columns") is not None
    noun = "table" if is_a_table else _NOUNS[name.form]
    if name.form in ("words", "figure") and _tells_stock(spot):
        noun = "stock"
    binding = [label for label in name.labels if label.binds and label.role != "columns"]
    field = next((label for label in binding if label.role in ("label", "column")), None)
    field = field or _first(name, "own", "title", "text")
    owners = [label.text for label in binding if label.role in ("item", "heading", "near")][:2]
    if name.subject and name.subject.of == "product" and len(owners) < 2:
        owners.append(name.subject.name)
    if field:
        what, owners = f"“{_quoted(field.text)}”", [each for each in owners if each != field.text]
    elif not owners:
        above = _first(name, "heading")
        if name.form in ("words", "block") and is_listed(spot) and not is_a_table:
            title = spot.outline.texts[spot.title] if spot.title is not None else ""
            return f"“{_quoted(title)}”" if title else "this picture"
        return f"the {noun} under “{_quoted(above.text)}”" if above else f"this {noun}"
    elif name.form == "block" and owners[0] in spot.outline.text_of(spot.top):
        what = "the row" if position_of(spot) else "the entry"
    else:
        what = f"the {noun}"
    return f"{what} of {' in '.join(map(_quoted, owners))}" if owners else what


def _tells_stock(spot: Spot) -> bool:
    # Values need pydantic, which would slow the start of every command.
    from pagequilt.engine.values.stock import is_stock_line

    return is_stock_line(spot.outline.text_of(spot.top))


def _place_in_words(place: Place, whole: Name) -> str:
    noun = "row" if place.item == ROW else "item"
    if place.ordinal >= len(_ORDINALS):
        words = f"{noun} {place.ordinal + 1}"
    else:
        words = f"the {'last' if place.ordinal < 0 else _ORDINALS[place.ordinal]} {noun}"
    if place.column:
        words = f"“{_quoted(place.column.text)}” in {words}"
    elif place.inner:
        words = f"the {'part' if place.form == 'block' else _NOUNS[place.form]} in {words}"
    title = _first(whole, "title", "heading")
    return f"{words} of {_quoted(title.text)}" if title else words


def _first(name: Name, *roles: str) -> Label | None:
    return next((label for label in name.labels if label.role in roles), None)


def _quoted(text: str) -> str:
    text = text.rstrip(":：* ")
    return text if len(text) <= MAX_QUOTED else f"{text[:MAX_QUOTED].rsplit(' ', 1)[0]}…"
