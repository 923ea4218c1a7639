"""Signatures from before names were stored.

Such a signature knows the words around its block, though not which of them name it. So a spot's
name is read off the new page, and must be among those words. The first clear match stores it.
"""

from array import array

from pagequilt.engine.following.clues import clues_of
from pagequilt.engine.following.names.claims import is_for_sale
from pagequilt.engine.following.names.labels import labels_of
from pagequilt.engine.following.names.naming import binding_labels
from pagequilt.engine.following.names.sightings import Sighting, form_of
from pagequilt.engine.following.names.subject import front_of
from pagequilt.engine.following.names.topics import naming_run, subject_of
from pagequilt.engine.following.names.wording import Likeness, key_of, likeness
from pagequilt.engine.following.reasons import CHANGED
from pagequilt.engine.following.shortcut import route_to
from pagequilt.engine.following.signature import Signature
from pagequilt.engine.following.spot import Spot
from pagequilt.engine.following.survey import digest, phrase_of
from pagequilt.engine.html.page import Page
from pagequilt.engine.html.visibility import Visibility

_NAMING = ("item", "owner", "title", "opening", "start", "record")
_HEADING = ("heading before", "owner", "title", "opening")


def unknown_subject(page: Page, signature: Signature, spot: Spot) -> str | None:
    """The product that the spot belongs to, if that was never the block's."""
    subject = subject_of(page, spot, form_of(spot), is_labelled=bool(binding_labels(spot)))
    if subject is None or subject.of != "product":
        return None
    name, run = naming_run(front_of(page), spot)
    survey, latest = spot.survey, signature.latest
    runs = (
        _mentions(name, spot)
        if run is None
        else survey.first_wordy(range(run, len(survey.phrases)))
    )
    phrases = {phrase_of(name), *(survey.phrases[each] for each in runs)}
    if any(_knows(signature, _HEADING, phrase, Likeness.ANNOTATED) for phrase in phrases):
        return None
    # Where it stands close before the spot, it would have stood so before the block.
    for clue in ("heading before", "before"):
        if clue in latest.clues and not phrases.isdisjoint(clues_of(spot)[clue]):
            is_known = any(_knows(signature, (clue,), each, Likeness.ANNOTATED) for each in phrases)
            return None if is_known or has_changed(signature, "heading before") else name
    # Further off, all that is known is whether it was on the page, perhaps as a related product.
    nearby = {*array("I", latest.elsewhere), *map(digest, latest.clues.get("text", ()))}
    return name if nearby.isdisjoint(map(digest, phrases)) else None


def _mentions(name: str, spot: Spot) -> list[int]:
    """Where a name that no visitor reads in full has its rarest word."""
    survey = spot.survey
    present = [word for word in key_of(name) if word in survey.text]
    return survey.runs_with(min(present, key=survey.text.count), 8) if present else []


def bears_its_name(signature: Signature, spot: Spot) -> bool:
    """Whether its row or card, or else its own heading, is one that the block had."""
    titles = [each for each in binding_labels(spot) if each.role == "item"]
    if not titles and signature.latest.measures.get("titled"):
        titles = [each for each in labels_of(spot) if each.role == "title"]
        return any(_knows(signature, ("title",), _phrase(spot, e), Likeness.SAME) for e in titles)
    known = (_knows(signature, ("item",), _phrase(spot, each), Likeness.SAME) for each in titles)
    return any(known)


def _phrase(spot: Spot, label: Sighting) -> str:
    return spot.survey.phrases[label.run]


def is_anothers(signature: Signature, spot: Spot) -> bool:
    """Whether its row, card or column has a name that the block's never had."""
    clues, seen = signature.latest.clues, clues_of(spot)
    for label in binding_labels(spot):
        phrase = _phrase(spot, label)
        if label.role == "column":
            is_comparable = "column" in clues and not has_changed(signature, "column")
            known = [_knows(signature, ("column",), p, Likeness.RELATED) for p in seen["column"]]
            if is_comparable and known and not any(known):
                return True
        elif not has_changed(signature, "item" if label.item is not spot else "opening"):
            least = Likeness.SAME if is_for_sale(label.item or spot) else Likeness.EXTENDED
            if _knows(signature, _NAMING, phrase, least):
                continue
            was_near = digest(phrase) in array("I", signature.latest.elsewhere)
            is_other_item = (
                "item" in clues and seen["item"] and seen["item"].isdisjoint(clues["item"])
            )
            if is_other_item or not was_near:
                return True
    return False


def is_a_place(signature: Signature, spot: Spot) -> bool:
    """Whether it has been followed while its name changed."""
    is_item = any(each.item is spot and each.role == "item" for each in labels_of(spot))
    return bool(binding_labels(spot)) and has_changed(signature, "opening" if is_item else "item")


def was_so(signature: Signature, spot: Spot, visibility: Visibility) -> bool:
    """Whether a hidden or struck spot was like that already: nothing at or beside it changed."""
    latest = signature.latest
    for index in spot.wrappers if latest.name is None else ():
        node = spot.outline.nodes[index]
        way = route_to(node)
        if [step.look for step in way] == [step.look for step in latest.route]:
            is_so = visibility.is_struck(node) or not visibility.is_shown(node)
            return is_so and way[-1:] == latest.route[-1:]
    return False


def has_changed(signature: Signature, clue: str) -> bool:
    """Whether none of what a clue has read has lasted."""
    known = [*signature.latest.clues.get(clue, ())]
    differ = not all(likeness(known[0], each) >= Likeness.EXTENDED for each in known)
    return differ and signature.changes.get(clue, 0.0) >= CHANGED


def _knows(signature: Signature, clues: tuple[str, ...], phrase: str, least: Likeness) -> bool:
    known = (*(signature.latest.clues.get(c, ()) for c in clues), signature.anchor.get("owner", ()))
    return any(likeness(each, phrase) >= least for tokens in known for each in tokens)
