"""A small page's text, as the passages that a visitor would read."""

from dataclasses import dataclass
from itertools import groupby, islice
from typing import Literal

from pagequilt.engine.html.images import is_decoration
from pagequilt.engine.html.outline import HEADINGS, INLINE, Outline

Role = Literal["prose", "heading", "link", "control", "frame", "picture"]

_PICTURES = frozenset({"img", "video", "audio", "iframe", "embed", "object", "canvas", "svg"})
_FRAME_ROLES = frozenset({"navigation", "contentinfo", "banner"})


@dataclass(frozen=True)
class Passage:
    index: int  # the element that holds it
    role: Role  # "frame" is the site's own: its menus, header and footer
    text: str  # in lower case


def read_passages(outline: Outline) -> list[Passage]:
    roles: dict[int, Role] = {outline.body: "prose"}
    holders = {outline.body: outline.body}
    passages = []
    index = outline.body + 1
    while index < outline.ends[outline.body]:
        tag, attributes = outline.tags[index], outline.attributes[index]
        parent = outline.parents[index]
        if outline.hides(index):
            index = outline.ends[index]
            continue
        role = roles[index] = _role(outline, index, roles[parent])
        flows = tag in INLINE and role == roles[parent]
        holders[index] = holders[parent] if flows else index
        if tag == "input" and attributes.get("type") in ("submit", "button"):
            passages.append(Passage(index, "control", (attributes.get("value") or "").lower()))
        elif tag in _PICTURES and role in ("prose", "link") and not is_decoration(attributes):
            passages.append(Passage(index, "picture", ""))
        index += 1
    runs = zip(outline.text_owners, outline.texts, strict=True)
    shown = ((holders[owner], text) for owner, text in runs if owner in holders)
    for holder, group in groupby(shown, key=lambda run: run[0]):
        passages.append(Passage(holder, roles[holder], " ".join(run[1] for run in group).lower()))
    return sorted(passages, key=lambda passage: passage.index)


def _role(outline: Outline, index: int, around: Role) -> Role:
    tag, attributes = outline.tags[index], outline.attributes[index]
    if tag in ("button", "label", "select") or attributes.get("role") == "button":
        return "control"
    if around in ("frame", "control"):
        return around
    if tag in ("nav", "footer") or attributes.get("role") in _FRAME_ROLES:
        return "frame"
    if tag in HEADINGS:
        return "heading"
    if tag == "a" and any(
        outline.tags[each] == "header" for each in islice(outline.ancestors(index), 4)
    ):
        return "frame"
    if tag == "a" and around != "heading":
        # A link in the middle of a sentence is part of that sentence.
        parent, run = outline.parents[index], outline.text_starts[index] - 1
        in_sentence = run >= 0 and outline.text_owners[run] == parent
        return "prose" if in_sentence and len(outline.texts[run]) > 3 else "link"
    return around
