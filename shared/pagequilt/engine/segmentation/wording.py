"""A block's words as a visitor reads them: without what is hidden, drawn, or on a control."""

import re
from collections.abc import Iterator
from itertools import groupby, islice

from pagequilt.engine.following.names.vocabulary import MONTHS
from pagequilt.engine.following.names.wording import is_time
from pagequilt.engine.html.outline import HEADINGS, INLINE, Outline

MOST_RUNS = 60  # that are read of one block
_MOST_ELEMENTS = 1500
_LONGEST_RUN = 200  # characters
_CONTROLS = frozenset({"svg", "select", "button", "textarea", "label"})
_CONTROL_ROLES = frozenset({"button", "menu", "tablist", "toolbar", "tooltip", "switch"})
_CONTROL_NAMES = re.compile(r"\b(?:btn|badge|dropdown|headerlink)\b|editsection|material-(?:ic|sy)")
_DAY = re.compile(
    rf"\b(?:\d\d?\.? (?:{MONTHS})|(?:{MONTHS})\.? \d\d?(?:st|nd|rd|th)?,?) \d{{4}}\b"
    r"|\b\d\d?[-./]\d\d?[-./]20\d\d\b",
    re.I,
)
ORNAMENTS = " ¶§#»«›‹→>|:·•★▲▼–—[]\u200b\ufeff"
LETTER = re.compile(r"[^\W\d_]")


def shown_runs(outline: Outline, index: int) -> Iterator[int]:
    runs = range(outline.text_starts[index], outline.text_ends[index])
    return (run for run in runs if outline.is_shown(outline.text_owners[run]))


def is_dated(text: str) -> bool:
    """A time, or a byline with one: "Posted on 3 March 2027"."""
    return is_time(text) or (len(text) <= 60 and bool(_DAY.search(text)))


def lines_of(outline: Outline, index: int) -> Iterator[tuple[int, str]]:
    """The first lines, each with the element that holds it."""
    holders: dict[int, int | None] = {index: index}  # None: not read
    for each in range(index + 1, min(outline.ends[index], index + _MOST_ELEMENTS)):
        holder = holders[outline.parents[each]]
        if holder is None or not outline.text_length(each) or _is_aside(outline, each, index):
            holders[each] = None
        else:
            holders[each] = holder if _flows(outline, each) else each
    start = outline.text_starts[index]
    runs = range(start, min(outline.text_ends[index], start + _MOST_ELEMENTS))
    read = (run for run in runs if holders.get(outline.text_owners[run]) is not None)
    for holder, line in groupby(
        islice(read, MOST_RUNS), lambda run: holders[outline.text_owners[run]]
    ):
        text = " ".join(outline.texts[run][:_LONGEST_RUN] for run in line)
        if holder is not None and text.strip(ORNAMENTS):
            yield holder, text.strip(ORNAMENTS.replace("[]", ""))


def _is_aside(outline: Outline, index: int, block: int) -> bool:
    if outline.hides(index) or outline.tags[index] == "svg":
        return True
    if outline.text_length(index) == outline.text_length(block):
        return False  # as the button that an accordion's heading is
    attributes = outline.attributes[index]
    is_bracketed = (
        outline.text_length(index) < 40
        and outline.count("a", index) > 0
        and (re.fullmatch(r"\[.*\]", outline.text_of(index)))
    )
    return bool(
        outline.tags[index] in _CONTROLS
        or attributes.get("role") in _CONTROL_ROLES
        or _CONTROL_NAMES.search(attributes.get("class") or "")
        or is_bracketed
        or (outline.tags[index] == "small" and outline.tags[outline.parents[index]] in HEADINGS)
    )


def _flows(outline: Outline, index: int) -> bool:
    """Links or spans side by side, with no words between them, are lines of their own."""
    if outline.tags[index - 1] == "br" and outline.tags[outline.parents[index]] in HEADINGS:
        return False  # a subtitle
    if outline.tags[index] not in ("a", "span"):
        return outline.tags[index] in INLINE or outline.tags[index] == "code"
    parent = outline.parents[index]
    beside = (outline.text_starts[index] - 1, outline.text_ends[index])
    return any(
        outline.text_owners[run] == parent and LETTER.search(outline.texts[run])
        for run in beside
        if outline.text_starts[parent] <= run < outline.text_ends[parent]
    )
