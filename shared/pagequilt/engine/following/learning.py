"""Taking samples of a block, and learning a signature from them."""

from array import array
from bisect import bisect_left
from heapq import nsmallest
from itertools import chain

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from pagequilt.engine.following.addressed import addressed_sample
from pagequilt.engine.following.clues import CLUES, clues_of
from pagequilt.engine.following.copies import MAX_COPIES, copies_of
from pagequilt.engine.following.describing import meaning_of
from pagequilt.engine.following.earlier import is_a_place
from pagequilt.engine.following.measures import measures_of
from pagequilt.engine.following.names.labels import labels_of
from pagequilt.engine.following.names.model import Name
from pagequilt.engine.following.names.naming import name_of
from pagequilt.engine.following.names.places import spot_in
from pagequilt.engine.following.sales import with_its_offer
from pagequilt.engine.following.shortcut import gist_of, label_witness, route_to, witnesses_of
from pagequilt.engine.following.showing import state_of
from pagequilt.engine.following.siblings.model import Template
from pagequilt.engine.following.siblings.tracing import template_of
from pagequilt.engine.following.signature import (
    ANCHORED,
    CHANGE_MEMORY,
    FADED,
    Follows,
    Sample,
    Signature,
    Tokens,
    recall,
    strongest,
)
from pagequilt.engine.following.spot import Spot, spots_of
from pagequilt.engine.following.stock_lines import text_of_line
from pagequilt.engine.following.survey import Survey, digest, is_wordy
from pagequilt.engine.html.page import Page

NEAR_RUNS = 100  # on each side of a block, remembered as not its own
NEAR_RIVALS = 30  # headings and siblings on each side, likewise
PAGE_MARKS = 16
WRAPPER_SHARE = 0.7  # of the strength of a mark on the picked element itself


def sample_of(
    page: Page, node: LexborNode, *, confirmed: bool = False, follows: Follows | None = None
) -> Sample:
    """Describe a pick. `confirmed` says that a person chose it, which renews the anchor.

    Without `follows`, whether it is a thing or a place is inferred.
    """
    if addressed := addressed_sample(page, node, follows, confirmed=confirmed):
        return addressed
    meaning = meaning_of(page, node, follows)
    sample = looks_of(page, page.outline.nodes[meaning.index], confirmed=confirmed)
    follows, words = meaning.description.follows, meaning.description.words
    sample = replace(sample, follows=follows, words=words, place=meaning.place)
    if node.is_text_node:
        template = replace(template_of(page, page.outline.nodes[meaning.index]), item=None)
        return replace(sample, name=meaning.name, template=template, bare=text_of_line(node))
    sample = replace(sample, template=template_of(page, node))
    return _named(page, meaning.index, sample, meaning.name)


def next_sample(page: Page, node: LexborNode, signature: Signature) -> Sample:
    """Describe a block that was found. It goes on meaning what it did."""
    latest, index = signature.latest, page.outline.index_of(node)
    spot = spots_of(page).at(index)
    if latest.name is None:
        return sample_of(page, node, follows="place" if is_a_place(signature, spot) else None)
    if latest.bare:
        sample = sample_of(page, node, follows=latest.follows)
        return replace(sample, template=_of_its_kind(sample.template, latest.template))
    picked = signature.names[-1]
    name = name_of(page, spot, insist=picked.binds)
    if latest.follows == "place":
        name = name if picked.subject else name.without_subject()
        name = name if picked.labels or picked.subject else Name(name.form)
    sample = looks_of(page, node)
    sample = replace(sample, follows=latest.follows, words=latest.words, place=latest.place)
    sample = replace(sample, template=_next_template(page, spot, node, latest, sample))
    return _named(page, index, sample, name)


def _next_template(
    page: Page, spot: Spot, node: LexborNode, latest: Sample, sample: Sample
) -> Template | None:
    """It is traced anew only when the markup has changed."""
    old = latest.template
    if old and [step.look for step in sample.route] == [step.look for step in latest.route]:
        return old
    if latest.place:
        if (inner := spot_in(spot, latest.place)) is None:
            return old
        node = page.outline.nodes[inner.top]
    return _of_its_kind(template_of(page, node), old)


def _of_its_kind(new: Template | None, old: Template | None) -> Template | None:
    return replace(new, kind=old.kind, fact=old.fact) if new and old else new


def _named(page: Page, index: int, sample: Sample, name: Name) -> Sample:
    spot, binding = spots_of(page).at(index), {(e.role, e.text) for e in name.labels if e.binds}
    seen = [each for each in labels_of(spot) if (each.role, each.text) in binding]
    labels = tuple(
        label_witness(spot, sample.route, run, each.role, each.text)
        for each in seen
        for run in (each.run, *each.above)
    )
    state = state_of(page, page.outline.nodes[index])
    sample = replace(sample, name=name, labels=labels, state=state, copies=copies_of(spot, name))
    return with_its_offer(page, spot, sample)


def looks_of(page: Page, node: LexborNode, *, confirmed: bool = False) -> Sample:
    """A sample without a name, which is all that the network sees."""
    spots, index = spots_of(page), page.outline.index_of(node)
    spot, survey = spots.at(index), spots.survey
    clues = {name: _weighed(survey, name, seen) for name, seen in clues_of(spot).items() if seen}
    for name in clues.keys() & {"id", "marks"}:
        # When wrappers come to hold different things, the picked one is the one to stay with.
        own = survey.marks(index)
        shares = {m: s if m in own else s * WRAPPER_SHARE for m, s in clues[name].items()}
        clues[name] = strongest(shares, len(shares))
    route = route_to(page.outline.nodes[index])
    return Sample(
        tag=page.outline.tags[index],
        own_marks=list(survey.marks(index)[:16]),
        clues=clues,
        measures={name: round(value, 3) for name, value in measures_of(spot).items()},
        elsewhere=array("I", sorted(_elsewhere(spot))).tobytes(),
        page_marks=nsmallest(PAGE_MARKS, survey.class_lists, key=digest),
        route=route,
        witnesses=witnesses_of(spot, route),
        gist=gist_of(page.outline.nodes[index]),
        page=page.digest,
        confirmed=confirmed,
    )


def learn(signature: Signature | None, sample: Sample) -> Signature:
    """Blend a sample in: what stays the same gains weight, and what changes fades."""
    anchor = {name: strongest(sample.clues.get(name, {}), 24) for name in ANCHORED}
    # The samples of a place describe its list, and do not blend with those of an item.
    # Nor do those of bare text, which describe its element.
    if signature is None or _what_of(sample) != _what_of(signature.latest):
        return Signature(sample, anchor, {}, 1, sample.name)
    clues, changes = {}, {}
    for name, clue in CLUES.items():
        old, new = signature.latest.clues.get(name, {}), sample.clues.get(name, {})
        lost = 1 - recall(old, new) if old else 0.0
        if change := round(max(lost, CHANGE_MEMORY * signature.changes.get(name, 0.0)), 2):
            changes[name] = change
        blend = {token: (old.get(token, 0.0) + strength) / 2 for token, strength in new.items()}
        blend |= {token: old[token] / 2 for token in old if token not in new and old[token] > FADED}
        if blend:
            clues[name] = strongest(blend, clue.kept)
    # A copy that has fallen behind no longer says the same, and is still a copy.
    copies = sample.copies if sample.confirmed else (*sample.copies, *signature.latest.copies)
    return Signature(
        replace(sample, clues=clues, copies=tuple(dict.fromkeys(copies))[:MAX_COPIES]),
        anchor if sample.confirmed else signature.anchor,
        changes,
        signature.samples + 1,
        sample.name if sample.confirmed else signature.picked or sample.name,
    )


def _what_of(sample: Sample) -> tuple[bool, bool]:
    return sample.place is None, not sample.bare


def _weighed(survey: Survey, name: str, seen: set[str]) -> Tokens:
    count = CLUES[name].occurrences
    strengths = {}
    for token in sorted(seen, key=digest):  # so that ties fall the same way in every snapshot
        strength = max(1, count(survey, token)) ** -0.35 if count else 1.0
        strengths[token] = strength if count is None or is_wordy(token) else strength / 2
    return strongest(strengths, CLUES[name].kept)


def _elsewhere(spot: Spot) -> set[int]:
    """Phrases and marks near the block, and those that name its rivals."""
    survey, (start, stop) = spot.survey, (spot.runs.start, spot.runs.stop)
    near = chain(
        range(max(0, start - NEAR_RUNS), start),
        range(stop, min(len(survey.phrases), stop + NEAR_RUNS)),
        _around(survey.heading_runs, start, NEAR_RIVALS),
        _around(survey.heading_runs, stop, NEAR_RIVALS),
    )
    runs = {run for run in near if run not in spot.runs}
    marks: set[str] = set()
    for level, each in enumerate([spot, *spot.ancestors(4)]):
        for index in _around(each.siblings, each.top, NEAR_RIVALS // (1 + 2 * level)):
            if index != spot.top:
                rival = spot.spots.at(index)
                marks.update(*map(survey.marks, rival.wrappers))
                if rival.title is not None and rival.title not in spot.runs:
                    runs.add(rival.title)
    clues = clues_of(spot)
    phrases = {survey.phrases[run] for run in runs} - clues["text"]
    return {digest(token) for token in phrases | (marks - clues["marks"])}


def _around(places: list[int], centre: int, count: int) -> list[int]:
    at = bisect_left(places, centre)
    return places[max(0, at - count) : at + count + 1]
