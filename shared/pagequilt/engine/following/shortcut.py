"""The commonest case, markup that did not change, answered without reading the whole page.

A route that still resolves proves nothing, since look-alikes swap and replace each other. So the
search starts from the phrases that told the block from its rivals: each must be there once, in
the same markup, and lead to the same element. Failing that, the element at the end of the old route
must still hold the words that nothing else on the page had. Last comes a class or an attribute
that only the block has ever had.
"""

import re
from itertools import chain, islice

from selectolax.lexbor import LexborNode

from pagequilt.engine.following.answers import Found
from pagequilt.engine.following.clues import MAX_CHARACTERS, clues_of
from pagequilt.engine.following.siblings.markup import texts_in
from pagequilt.engine.following.signature import RARE, Gist, Sample, Signature, Step, Witness
from pagequilt.engine.following.spot import Spot
from pagequilt.engine.following.survey import digest, is_wordy, phrase_of
from pagequilt.engine.html.nodes import elements_in
from pagequilt.engine.html.outline import HEADINGS
from pagequilt.engine.html.page import Page
from pagequilt.engine.vectors import words

RECOGNISED_CONFIDENCE = 0.99
MIN_OWN_WORDS = 6
OWN_WORDS_KEPT = 0.8
MAX_GROWTH = 2  # of the text's length, either way
MAX_GROWTH_IF_MARKED = 3
OWN_MARK = 0.85  # the strength of one that no other element had, in all samples but the oldest
CHANGING = 0.6  # of a title that has lately been replaced
_PLAIN_MARK = re.compile(r'\.[^"\\\s]+|[a-z][a-z0-9-]*=[^"\\\n\r\f]+')
MAX_WITNESS = 400  # characters of a label
_LABEL_TAGS = HEADINGS | {"a", "td", "th"}
MAX_REPEATS = 30  # of a witness in other markup, such as menus


def route_to(node: LexborNode) -> list[Step]:
    steps: list[Step] = []
    while (parent := node.parent) is not None and not parent.is_document_node:
        siblings = [sibling.mem_id for sibling in elements_in(parent)]
        steps.append(Step(siblings.index(node.mem_id), len(siblings), look_of(node)))
        node = parent
    return steps[::-1]


def look_of(node: LexborNode) -> int:
    named = node.attributes
    return digest(f"{node.tag} {named.get('id')} {named.get('class')} {'hidden' in named}")


def gist_of(node: LexborNode) -> Gist:
    text = node.text(strip=True)
    return Gist(digest(text), len(text))


def witnesses_of(spot: Spot, route: list[Step]) -> list[Witness]:
    """The block's title, its owner, or both. There are none if neither tells it from others."""
    titled = len(spot.runs) > 1 and spot.title == spot.heading
    if titled:
        runs = {"opening": spot.opening, "title": spot.title}
    elif len(spot.runs) > 1 and spot.is_item:
        # Either could be the name, and the other a state that passes from row to row.
        runs = dict(zip(("opening", "start"), spot.survey.first_wordy(spot.runs, 2), strict=False))
    elif len(spot.twins) == 1 and (len(spot.runs) == 1 or clues_of(spot)["id"]):
        runs = {"owner": spot.owner}  # of a lone value, which is expected to change
    else:
        runs = {"title": spot.title, "owner": spot.owner}
    telling = {run: clue for clue, run in runs.items() if run is not None and _tells(spot, run)}
    if titled and spot.title not in telling:
        return []
    owners, phrases = spot.outline.text_owners, spot.survey.phrases
    return [_witness(spot, route, owners[run], clue, phrases[run]) for run, clue in telling.items()]


def label_witness(spot: Spot, route: list[Step], run: int, role: str, text: str) -> Witness:
    """Unlike a phrase, a label must stay the same to its last word."""
    outline = spot.outline
    holder = outline.text_owners[run]
    if role == "own":
        return _witness(spot, route, holder, role, text)
    if role == "columns":
        holder = next(each for each in outline.ancestors(holder) if outline.tags[each] == "tr")
    else:
        around = [holder, *islice(outline.ancestors(holder), 2)]
        whole = (each for each in around if outline.tags[each] in _LABEL_TAGS)
        holder = next((each for each in whole if not outline.holds(each, spot.top)), holder)
    if outline.holds(holder, spot.top) and role != "text":
        return _witness(spot, route, holder, role, outline.texts[run][:MAX_WITNESS])
    return _witness(spot, route, holder, role, _said(outline.nodes[holder])[:MAX_WITNESS])


def _witness(spot: Spot, route: list[Step], holder: int, clue: str, phrase: str) -> Witness:
    way = route_to(spot.outline.nodes[holder])
    shared = next((n for n, step in enumerate(route) if way[n : n + 1] != [step]), len(route))
    return Witness(clue, phrase, shared, way[shared:])


def _said(node: LexborNode) -> str:
    return " ".join(node.text(separator=" ").split())


def opening_words(node: LexborNode) -> set[str]:
    """More than a sample reads of a block, so that what was pushed down is still seen."""
    return set(words(node.text(separator=" ", strip=True)[: 4 * MAX_CHARACTERS]))


def recognised(page: Page, signature: Signature) -> Found | None:
    """The block, if there can be no doubt about it."""
    latest, root = signature.latest, page.dom.root
    assert root is not None
    if latest.page == page.digest:
        node = _walk(root, latest.route)
        return None if node is None else Found(node, 1.0, "the page is unchanged")
    label = "heading" if latest.measures.get("titled") else "label"
    for kept, find, most in (
        ("name and markup", _by_labels, MAX_GROWTH),
        (f"{label} and markup", _by_witnesses, MAX_GROWTH),
        ("text and markup", _by_own_words, MAX_GROWTH),
        ("markup, which only it has", _by_own_mark, MAX_GROWTH_IF_MARKED),
    ):
        node = find(root, signature)
        if node is not None and keeps_labels(latest, node):
            lengths = gist_of(node).length, latest.gist.length
            if max(lengths) <= most * min(lengths):
                return Found(node, RECOGNISED_CONFIDENCE, f"same {kept}")
    return None


def _by_own_mark(root: LexborNode, signature: Signature) -> LexborNode | None:
    """For a section that keeps its title, or for one such as a lead story that never does."""
    latest, clues = signature.latest, signature.latest.clues
    if signature.samples < 2 or latest.name is None or latest.name.binds or latest.rivals:
        return None
    known = clues.get("marks", {})
    own = (mark for mark in latest.own_marks if known.get(mark, 0.0) >= OWN_MARK)
    mark = max(filter(_PLAIN_MARK.fullmatch, own), key=known.__getitem__, default=None)
    if mark is None:
        return None
    name, _, value = mark.partition("=")
    nodes = root.css(f'[class~="{mark[1:]}"]' if mark[0] == "." else f'[{name}="{value}"]')
    if len(nodes) != 1 or (node := nodes[0]).tag != latest.tag:
        return None
    if signature.changes.get("title", 0.0) >= CHANGING:
        looks = [look_of(node), look_of(node.parent or node)]
        return node if looks == [step.look for step in latest.route[:-3:-1]] else None
    title = [*clues.get("title", ())][:1]
    texts = (phrase_of(text) for _, text in islice(texts_in(node), 4))
    return node if any(text in title for text in texts) else None


def _by_labels(root: LexborNode, signature: Signature) -> LexborNode | None:
    name = signature.latest.name
    is_named = name and name.suffices and signature.latest.labels and name in signature.names
    return _walk(root, signature.latest.route) if is_named else None


def keeps_labels(latest: Sample, node: LexborNode) -> bool:
    return all(_stands(label, node, latest.route) for label in latest.labels)


def _stands(label: Witness, node: LexborNode, route: list[Step]) -> bool:
    """Whether a label is where it was, as seen from the block."""
    for _ in route[label.shared :]:
        node = node.parent or node
    for step in label.route:
        children = elements_in(node)
        if step.place >= len(children) or look_of(node := children[step.place]) != step.look:
            return False
    if label.clue == "own":
        return _said(node).lstrip("\u200b\ufeff").startswith(label.phrase)
    texts = (child.text_content or "" for child in node.iter(include_text=True))
    said = chain((" ".join(text.split()) for text in texts), map(_said, [node]))
    return any(text[:MAX_WITNESS] == label.phrase for text in said)


def _holds(node: LexborNode, phrase: str) -> bool:
    texts = (child.text_content for child in node.iter(include_text=True))
    return any(text and phrase_of(text) == phrase for text in texts)


def _by_own_words(root: LexborNode, signature: Signature) -> LexborNode | None:
    latest = signature.latest
    own = {word for word, strength in latest.clues.get("words", {}).items() if strength >= RARE}
    if len(own) < MIN_OWN_WORDS or (node := _walk(root, latest.route)) is None:
        return None
    return node if len(own & opening_words(node)) >= OWN_WORDS_KEPT * len(own) else None


def _by_witnesses(root: LexborNode, signature: Signature) -> LexborNode | None:
    latest = signature.latest
    # A phrase that has been seen to change may have moved on, as a headline does down a list.
    lasting = [each for each in latest.witnesses if signature.changes.get(each.clue, 0.0) < 0.1]
    nodes = [_named_by(witness, root, latest.route) for witness in lasting]
    if not nodes or (node := nodes[0]) is None:
        return None
    return node if all(other and other.mem_id == node.mem_id for other in nodes) else None


def _named_by(witness: Witness, root: LexborNode, route: list[Step]) -> LexborNode | None:
    """Above the element that holds both, anything may have moved. Below it, nothing may."""
    found = []
    for outer in _alike(root, route[: witness.shared]):
        if witness.shared == len(route):
            holders = _alike(outer, witness.route, in_place=True)
        else:
            holders = [holder] if (holder := _walk(outer, witness.route)) else []
        if any(_holds(each, witness.phrase) for each in holders):
            found.append(outer)
    return _walk(found[0], route[witness.shared :]) if len(found) == 1 else None


def _tells(spot: Spot, run: int) -> bool:
    # A heading is often repeated in a menu or in the page's title; only its like can confuse.
    phrase, owners, look = spot.survey.phrases[run], spot.outline.text_owners, spot.survey.look
    repeats = spot.survey.runs_of[phrase]
    if not is_wordy(phrase) or len(repeats) > MAX_REPEATS:
        return False
    return sum(look(owners[each]) == look(owners[run]) for each in repeats) == 1


def _alike(start: LexborNode, route: list[Step], *, in_place: bool = False) -> list[LexborNode]:
    """Every element whose line of descent looks like the route; or those in the same places."""
    nodes = [start]
    for step in route:
        places = slice(step.place, step.place + 1) if in_place else slice(None)
        children = (child for node in nodes for child in elements_in(node)[places])
        nodes = [child for child in children if look_of(child) == step.look]
    return nodes


def _walk(node: LexborNode, route: list[Step]) -> LexborNode | None:
    for step in route:
        children = elements_in(node)
        if len(children) != step.siblings or look_of(node := children[step.place]) != step.look:
            return None
    return node
