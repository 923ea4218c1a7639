"""The name that a person would give a block."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from selectolax.lexbor import LexborNode

from pagequilt.engine.formats import ConvertedPage
from pagequilt.engine.html.outline import Outline
from pagequilt.engine.html.page import Page
from pagequilt.engine.segmentation.headings import (
    NEARBY,
    equals_of,
    first_heading,
    heading_before,
    own_heading,
)
from pagequilt.engine.segmentation.landmarks import landmark_of, wrappers_of
from pagequilt.engine.shortening import shorten
from pagequilt.engine.vectors import image_name

MAX_TITLE = 60  # characters
INLINE = frozenset({"a", "b", "i", "u", "em", "strong", "span", "small", "font", "abbr", "sup"})
_ORNAMENTS = " ¶§»«›‹→>|:·•★–—\u200b\ufeff"
_SPACE_BEFORE_STOP = re.compile(r" (?=[,.:;](?: |$))|\xad| #$")
_LETTER = re.compile(r"[^\W\d_]")
_MEDIA = {"img": "Picture", "svg": "Picture", "canvas": "Picture", "video": "Video"}


def title_of(page: Page, node: LexborNode) -> str:
    if isinstance(page, ConvertedPage) and (declared := page.title_of(node)):
        return shorten(declared, MAX_TITLE)
    outline = page.outline
    names = (" ".join(name.split()) for name in _names(outline, outline.index_of(node)))
    title = next(name for name in names if any(map(str.isalnum, name)))
    return shorten(_SPACE_BEFORE_STOP.sub("", title).strip(_ORNAMENTS).rstrip("[( "), MAX_TITLE)


def listed(names: Iterable[str]) -> str:
    text = ""
    for name in dict.fromkeys(islice(filter(None, names), NEARBY // 3)):
        text += f"{', ' if text[-1:].isalnum() else ' '}{name}"
        if len(text) > MAX_TITLE:
            break
    return text.strip()


def _names(outline: Outline, index: int) -> Iterator[str]:
    """From the best name to the last resort. Any may be empty."""

    def is_seen(heading: int) -> bool:
        return outline.is_shown(heading) or not outline.is_shown(index)

    wrappers = wrappers_of(outline, index)
    landmark = landmark_of(outline, wrappers)
    if landmark in ("Header", "Footer", "Cookie notice"):
        yield landmark
    if (heading := own_heading(outline, index)) is not None and is_seen(heading):
        yield _wording(outline, heading)
    for each in wrappers:
        yield outline.attributes[each].get("aria-label") or ""
    if landmark:
        yield f"{landmark}: {_opening(outline, index)}"
    if any(outline.tags[each] == "main" for each in wrappers):
        yield "Main content"
    if (heading := heading_before(outline, index)) is not None and is_seen(heading):
        yield _wording(outline, heading)
    for each in wrappers:
        if outline.tags[each] == "table":
            for row in outline.tagged("tr", each)[:1]:
                yield listed(map(outline.text_of, outline.tagged("th", row)))
    if (heading := first_heading(outline, index)) is not None:
        seen = filter(is_seen, equals_of(outline, heading, index))
        yield listed(_wording(outline, each) for each in seen)
    yield _opening(outline, index)
    for image in outline.tagged("img", index)[:1]:
        attributes = outline.attributes[image]
        yield attributes.get("alt") or attributes.get("title") or image_name(attributes)
    yield outline.attributes[index].get("title") or ""
    yield _MEDIA.get(outline.tags[index], "Block")


def _wording(outline: Outline, heading: int) -> str:
    """Without the menu or the subtitle that a heading may hold too."""
    return next((line for _, line in _lines(outline, heading) if _LETTER.search(line)), "")


def _opening(outline: Outline, index: int) -> str:
    """The first line if it is set apart like a heading; or else the first few, as a list."""
    lines = list(_lines(outline, index))
    lines = [each for each in lines if _LETTER.search(each[1])] if len(lines) > 4 else lines
    if len(lines) > 1:
        (first, lead), (second, _) = lines[:2]
        is_parent = outline.holds(first, second)
        if len(lead) > 3 and (is_parent or outline.tags[first] != outline.tags[second]):
            return lead
    return listed(line for _, line in lines)


def _lines(outline: Outline, index: int) -> Iterator[tuple[int, str]]:
    """The first lines that a visitor sees, each with the element that holds it."""
    start, end = outline.text_starts[index], outline.text_ends[index]
    holders: dict[int, int | None] = {index: index}  # None: not shown
    for each in range(index + 1, min(outline.ends[index], index + 5 * NEARBY)):
        tag, holder = outline.tags[each], holders[outline.parents[each]]
        if holder is None or tag in ("svg", "select") or outline.hides(each):
            holders[each] = None
        else:
            holders[each] = holder if tag in INLINE and _flows(outline, each) else each
    runs = range(start, min(end, start + NEARBY))
    for holder, line in groupby(runs, key=lambda run: holders.get(outline.text_owners[run])):
        text = " ".join(outline.texts[run][: 2 * MAX_TITLE] for run in line).strip(_ORNAMENTS)
        if holder is not None and text:
            yield holder, text


def _flows(outline: Outline, index: int) -> bool:
    """Links that stand side by side, with no words between them, are items of a menu."""
    if outline.tags[index] != "a":
        return True
    parent = outline.parents[index]
    beside = (outline.text_starts[index] - 1, outline.text_ends[index])
    return any(
        outline.text_owners[run] == parent and _LETTER.search(outline.texts[run])
        for run in beside
        if outline.text_starts[parent] <= run < outline.text_ends[parent]
    )
