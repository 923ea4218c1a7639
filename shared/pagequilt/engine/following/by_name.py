"""Finding a block by its name alone, which no change of markup disturbs."""

from array import array

from pagequilt.engine.following.copies import is_a_copy
from pagequilt.engine.following.hallmarks import (
    has_its_look,
    has_its_text,
    is_named_inside,
    is_redesigned,
)
from pagequilt.engine.following.names.bearers import bearers_of
from pagequilt.engine.following.names.claims import Verdict
from pagequilt.engine.following.names.model import Name
from pagequilt.engine.following.names.sightings import form_of, text_of
from pagequilt.engine.following.names.tables import position_of
from pagequilt.engine.following.rivals import is_a_rival
from pagequilt.engine.following.sales import standing_of
from pagequilt.engine.following.shortcut import gist_of
from pagequilt.engine.following.signature import Sample
from pagequilt.engine.following.spot import Spot, spots_of
from pagequilt.engine.following.survey import digest
from pagequilt.engine.html.page import Page

MAX_GROWTH = 2.5  # of the text of a card or a line, either way


def best_bearers(page: Page, name: Name, latest: Sample) -> list[Spot]:
    """Those with the strongest claim to the name, of which none holds another."""
    if not name.can_be_sought:
        return []
    claims = {
        spot: (claim[:3], has_its_look(spot, latest), claim.hints if name.form != "price" else 0)
        for spot, claim in bearers_of(name, spots_of(page), latest.runs).items()
        if claim.verdict is Verdict.BEARS and not is_a_copy(spot, latest)
    }
    strongest = max(claims.values(), default=None)
    best = [spot for spot, claim in claims.items() if claim == strongest]
    best.sort(key=lambda spot: abs(len(spot.runs) - latest.runs))
    return [spot for at, spot in enumerate(best) if not any(map(spot.overlaps, best[:at]))]


def only_bearer(page: Page, bearers: list[Spot], name: Name, latest: Sample) -> Spot | None:
    """The one that can be nothing but the block, if there is one."""
    if name.form == "price" and is_redesigned(bearers[0], latest):
        # New markup does not say which of a card's prices it is. One that was another's is not.
        bearers = [each for each in bearers if _state(page, each, latest) == latest.state]
        bearers = [each for each in bearers if not _was_anothers(each, latest)] or bearers
        bearers = bearers[:1] if len({*map(text_of, bearers)}) == 1 else bearers
    if len(bearers) != 1 or not name.suffices or _state(page, bearers[0], latest) != latest.state:
        return None
    if is_a_rival(bearers[0], latest.rivals):
        return None
    return bearers[0] if _needs_no_looks(bearers[0], name, latest) else None


def _needs_no_looks(spot: Spot, name: Name, latest: Sample) -> bool:
    roles = {label.role for label in name.labels if label.binds}
    position = position_of(spot)
    if "columns" in roles:
        return True
    if roles and position and (position[2] is None or position[2] in spot.elements):
        return "column" in roles or form_of(spot) == name.form
    if name.opens_with_label or name.form == "block":
        lengths = gist_of(spot.outline.nodes[spot.top]).length, latest.gist.length
        return is_named_inside(spot) and max(lengths) <= MAX_GROWTH * min(lengths)
    if form_of(spot) != name.form:
        return False
    if name.form == "words":
        return bool(roles) and (has_its_look(spot, latest) or has_its_text(spot, latest))
    if roles & {"column", "label"} or (roles and has_its_look(spot, latest)):
        return True
    # A card has other figures, such as a charge for delivery, which may outlast the price.
    is_ours = bool(roles) or (name.form == "price" and name.is_of_product)
    return is_ours and is_redesigned(spot, latest) and not _was_anothers(spot, latest)


def _was_anothers(spot: Spot, latest: Sample) -> bool:
    phrases = {digest(spot.survey.phrases[run]) for run in spot.runs}
    return phrases <= {*array("I", latest.elsewhere)}


def _state(page: Page, spot: Spot, latest: Sample) -> str:
    return standing_of(page, spot.outline.nodes[spot.top], latest)
