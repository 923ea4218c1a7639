"""Whether a pick means a thing or a place, and how to say which."""

from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from pagequilt.engine.following.names.labels import text_of
from pagequilt.engine.following.names.model import Label, Name, Place
from pagequilt.engine.following.names.naming import name_of
from pagequilt.engine.following.names.places import ROW, is_listed, place_of, rolls_on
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
    return meaning_of(page, node, follows).description


def description_of(signature: Signature) -> Description:
    latest = signature.latest
    return Description(latest.follows or "thing", latest.words or "the block that was picked")


def meaning_of(page: Page, node: LexborNode, follows: Follows | None) -> Meaning:
    index = page.outline.index_of(node)
    spot = spots_of(page).at(index)
    if follows == "thing" or (follows is None and not rolls_on(spot)):
        name = name_of(page, spot, insist=follows == "thing")
        if follows == "thing" or _is_named(name) or is_listed(spot):
            return Meaning(Description("thing", _thing_in_words(name, spot)), index, name)
    if found := place_of(spot):
        whole, place = found
        name = name_of(page, spot.spots.at(whole)).without_subject()
        return Meaning(Description("place", _place_in_words(place, name)), whole, name, place)
    name = name_of(page, spot).nameless()
    noun = "picture" if spot.images and not spot.runs else _NOUNS[name.form]
    return Meaning(Description("place", f"the {noun} in this place"), index, name)


def _is_named(name: Name) -> bool:
    if any(label.binds for label in name.labels) or (name.subject and name.subject.of != "page"):
        return True
    nearest = next((label for label in name.labels if label.role != "near"), None)
    return nearest is not None and not is_headline(nearest.text)


def _thing_in_words(name: Name, spot: Spot) -> str:
    noun = _NOUNS[name.form]
    binding = [label for label in name.labels if label.binds]
    fields = [label for label in binding if label.role in ("own", "title", "label", "column")]
    owners = [_quoted(label.text) for label in binding if label not in fields][:2]
    if name.subject and name.subject.of == "product" and len(owners) < 2:
        owners.append(_quoted(name.subject.name))
    own = _first(name, "own", "title")
    if fields or (own and not any(label.text == own.text for label in binding)):
        what = f"“{_quoted(fields[0].text if fields else own.text if own else '')}”"
    elif name.form == "block" and binding and len(spot.runs) > 1 and _holds(spot, binding[0]):
        what = "the row" if position_of(spot) else "the entry"
    elif owners:
        what = f"the {noun}"
    elif not is_listed(spot) and (above := _first(name, "item", "heading")):
        return f"the {noun} under “{_quoted(above.text)}”"
    else:
        return f"“{_quoted(text_of(spot))}”" if is_listed(spot) and spot.runs else f"this {noun}"
    return f"{what} of {' in '.join(owners)}" if owners else what


def _holds(spot: Spot, label: Label) -> bool:
    return label.text in spot.outline.text_of(spot.top)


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
