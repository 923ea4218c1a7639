"""Lists whose entries may all change at once, so that only their heading tells which they are."""

from array import array
from math import log1p

from pagequilt.engine.following.clues import clues_of
from pagequilt.engine.following.hallmarks import SAME_LENGTH, is_redesigned
from pagequilt.engine.following.names.items import is_headed_list
from pagequilt.engine.following.names.labels import labels_of
from pagequilt.engine.following.names.sightings import Sighting
from pagequilt.engine.following.reasons import SAME
from pagequilt.engine.following.signature import RARE, Signature, recall
from pagequilt.engine.following.spot import Spot
from pagequilt.engine.following.survey import digest


def is_known_by_heading(signature: Signature, spot: Spot) -> bool:
    return _is_under_its_heading(signature, spot) or _outlasts_redesign(signature, spot)


def is_under_anothers_heading(signature: Signature, spot: Spot) -> bool:
    """As the next section's list is, when it moves up into the place of a deleted one."""
    was, now = _heading_then(signature), _heading_now(spot)
    if not (was and now) or now.text == was:
        return False
    return digest(spot.survey.phrases[now.run]) in array("I", signature.latest.elsewhere)


def _is_under_its_heading(signature: Signature, spot: Spot) -> bool:
    """It stands right under the heading that it stood under, and no other heading says that."""
    was, now = _heading_then(signature), _heading_now(spot)
    if not (was and now) or now.text != was:
        return False
    phrases = spot.survey.phrases
    return sum(phrases[run] == phrases[now.run] for run in spot.survey.heading_runs) == 1


def _heading_then(signature: Signature) -> str:
    if signature.latest.tag not in ("ul", "ol") or not signature.latest.name:
        return ""
    nearest = signature.latest.name.labels[:1]
    return next((each.text for each in nearest if each.role == "heading" and each.adjoins), "")


def _heading_now(spot: Spot) -> Sighting | None:
    seen = labels_of(spot) if is_headed_list(spot) else []
    return next((each for each in seen if each.role == "heading"), None)


def _outlasts_redesign(signature: Signature, spot: Spot) -> bool:
    """It has the block's heading, which nothing else has or had, its size and its kind of links."""
    latest, seen = signature.latest, clues_of(spot)
    titles = latest.clues.get("title", {})
    return (
        spot.title == spot.heading == spot.runs.start
        and any(
            titles.get(each, 0.0) >= RARE and spot.survey.phrase_count(each) == 1
            for each in seen["title"]
        )
        and abs(log1p(len(spot.runs)) - latest.measures["runs"]) < SAME_LENGTH
        and recall(latest.clues.get("folders", {}), seen["folders"]) >= SAME
        and is_redesigned(spot, latest)
    )
