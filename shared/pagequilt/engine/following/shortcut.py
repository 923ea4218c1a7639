"""The commonest case, a page whose structure did not change, answered without reading all of it.

A route that still resolves proves nothing, since look-alikes swap and replace each other. So
every step must look as it did, and the phrases that told the block from its rivals must be there.
"""

from selectolax.lexbor import LexborNode

from pagequilt.engine.following.clues import clues_of
from pagequilt.engine.following.signature import Gist, Sample, Step, Witness
from pagequilt.engine.following.spot import Spot
from pagequilt.engine.following.survey import digest, is_wordy, phrase_of
from pagequilt.engine.page import Page

MAX_STEPS = 64  # deeper blocks always take the long way
MAX_GROWTH = 2  # of the text's length, either way


def route_to(node: LexborNode) -> list[Step]:
    steps: list[Step] = []
    while (parent := node.parent) is not None and not parent.is_document_node:
        if len(steps) == MAX_STEPS:
            return []
        siblings = _children(parent)
        place = [sibling.mem_id for sibling in siblings].index(node.mem_id)
        steps.append(Step(place, _look(node, len(siblings))))
        node = parent
    return steps[::-1]


def witnesses_of(spot: Spot) -> list[Witness]:
    """The block's title, its owner, or both. There are none if neither tells it from others."""
    survey, outline = spot.survey, spot.outline
    if spot.heading is not None and spot.title == spot.heading:
        runs = [spot.title] if _tells(spot, spot.title) else [spot.title, spot.owner]
    elif len(spot.twins) == 1 and (len(spot.runs) == 1 or clues_of(spot)["id"]):
        runs = [spot.owner]  # a lone value, which is expected to change
    else:
        runs = [spot.title, spot.owner] if _tells(spot, spot.title) else [spot.owner]
    if not any(_tells(spot, run) for run in runs):
        return []
    return [
        Witness(survey.phrases[run], route_to(outline.nodes[outline.text_owners[run]]))
        for run in runs
        if run is not None
    ]


def gist_of(node: LexborNode) -> Gist:
    text = node.text(strip=True)
    return Gist(digest(text), len(text))


def unmoved(page: Page, latest: Sample) -> LexborNode | None:
    """The block, if it is provably where it was."""
    if not latest.witnesses or (node := _walk(page, latest.route)) is None:
        return None
    for witness in latest.witnesses:
        holder = _walk(page, witness.route)
        texts = (child.text_content for child in holder.iter(include_text=True)) if holder else ()
        if not any(text and phrase_of(text) == witness.phrase for text in texts):
            return None
    lengths = gist_of(node).length, latest.gist.length
    return node if max(lengths) <= MAX_GROWTH * min(lengths) else None


def _tells(spot: Spot, run: int | None) -> bool:
    if run is None:
        return False
    phrase = spot.survey.phrases[run]
    if not is_wordy(phrase):
        return False
    # A heading is often repeated in a menu or in the page's title; only its like can confuse.
    owners, look = spot.outline.text_owners, spot.survey.look
    repeats = spot.survey.runs_of[phrase]
    return len(repeats) < 6 and sum(look(owners[r]) == look(owners[run]) for r in repeats) == 1


def _walk(page: Page, route: list[Step]) -> LexborNode | None:
    node = page.dom.root if route else None
    for step in route:
        children = _children(node) if node else []
        if step.place >= len(children):
            return None
        node = children[step.place]
        if _look(node, len(children)) != step.look:
            return None
    return node


def _children(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node]


def _look(node: LexborNode, siblings: int) -> int:
    attributes = node.attributes
    described = f"{node.tag} {attributes.get('id')} {attributes.get('class')} {siblings}"
    return digest(f"{described} {'hidden' in attributes}")
