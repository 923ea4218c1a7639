"""The name that a person would give a block."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from pagequilt.engine.outline import HEADINGS, Outline
from pagequilt.engine.page import Page
from pagequilt.engine.segmentation.landmarks import landmark_of, wrappers_of
from pagequilt.engine.vectors import image_name

MAX_TITLE = 60  # characters
_NEARBY = 40  # elements; a block's name stands at its top
_CAPTIONS = HEADINGS | {"caption", "legend", "summary"}
_NAMED_A_TITLE = re.compile(r"title|heading|headline")
_ORNAMENTS = " ¶§»«›‹→>|:·•★–—\u200b\ufeff"
_MEDIA = {"img": "Picture", "svg": "Picture", "canvas": "Picture", "video": "Video"}


def title_of(page: Page, node: LexborNode) -> str:
    outline = page.outline
    names = (" ".join(name.split()) for name in _names(outline, outline.index_of(node)))
    title = next(name for name in names if any(map(str.isalnum, name)))
    return shorten(title.replace("\xad", "").strip(_ORNAMENTS).removesuffix(" #"), MAX_TITLE)


def shorten(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    cut = text.rfind(" ", limit // 2, limit)
    return f"{text[: cut if cut > 0 else limit - 1].rstrip(',;:.-– ')}…"


def _names(outline: Outline, index: int) -> Iterator[str]:
    """From the best name to the last resort. Any may be empty."""
    wrappers = wrappers_of(outline, index)
    landmark = landmark_of(outline, wrappers)
    if landmark in ("Header", "Footer"):
        yield landmark
    heading = _own_heading(outline, index)
    if heading is not None:
        yield outline.text_of(heading)
    for each in wrappers:
        yield outline.attributes[each].get("aria-label") or ""
    if landmark:
        yield f"{landmark}: {_opening(outline, index)}" if outline.text_length(index) else landmark
    if any(outline.tags[each] == "main" for each in wrappers):
        yield from map(outline.text_of, outline.tagged("h1", index)[:1])
        yield "Main content"
    yield _heading_before(outline, index)
    for each in wrappers:
        if outline.tags[each] == "table":
            yield ", ".join(map(outline.text_of, outline.tagged("th", each)[:5]))
    yield from (text for text in islice(_headings(outline, index), 1))
    yield _opening(outline, index)
    for image in outline.tagged("img", index)[:1]:
        attributes = outline.attributes[image]
        yield attributes.get("alt") or attributes.get("title") or image_name(attributes)
    yield outline.attributes[index].get("title") or ""
    yield _MEDIA.get(outline.tags[index], "Block")


def _own_heading(outline: Outline, index: int) -> int | None:
    """A heading at the top, unless it is the first of several that are its equals."""
    found = None
    for each in range(index, min(outline.ends[index], index + _NEARBY)):
        if outline.text_starts[each] - outline.text_starts[index] > 2:
            break
        tag, length = outline.tags[each], outline.text_length(each)
        if length and tag in _CAPTIONS:
            if found is not None and not outline.holds(found, each):
                return found
            return each if outline.count(tag, index) == 1 or _heads(outline, each, index) else None
        at_top = outline.text_starts[each] == outline.text_starts[index]
        if found is None and at_top and 0 < length <= MAX_TITLE and each != index:
            names = (outline.attributes[each].get("class") or "").lower()
            if (tag == "header" or _NAMED_A_TITLE.search(names)) and _heads(outline, each, index):
                found = each
    return found


def _heads(outline: Outline, heading: int, index: int) -> bool:
    """Whether it is made differently from the next element of its tag, as a box's title is."""
    following = [
        each for each in outline.tagged(outline.tags[heading], index)[:9] if each > heading
    ]
    return not any(
        outline.depths[each] == outline.depths[heading]
        and outline.attributes[each].get("class") == outline.attributes[heading].get("class")
        for each in following
    )


def _heading_before(outline: Outline, index: int) -> str:
    run = outline.text_starts[index] - 1
    if run < outline.text_starts[outline.body]:
        return ""
    owner = outline.text_owners[run]
    for each in (owner, *islice(outline.ancestors(owner), 2)):
        if outline.tags[each] in _CAPTIONS and not outline.holds(each, index):
            around = islice(outline.ancestors(each), 2)
            if any(outline.holds(outer, index) for outer in around):
                return outline.text_of(each)
    return ""


def _headings(outline: Outline, index: int) -> Iterator[str]:
    for each in range(index, min(outline.ends[index], index + 5 * _NEARBY)):
        if outline.text_starts[each] - outline.text_starts[index] > 6:
            return
        if outline.tags[each] in HEADINGS and outline.text_length(each):
            yield outline.text_of(each)


def _opening(outline: Outline, index: int) -> str:
    """The first words. Items of a list are kept apart by commas."""
    start = outline.text_starts[index]
    text, previous = "", index
    for run in range(start, min(outline.text_ends[index], start + _NEARBY)):
        words, owner = outline.texts[run].strip(_ORNAMENTS), outline.text_owners[run]
        if words:
            one_sentence = outline.holds(owner, previous) or outline.holds(previous, owner)
            apart = text[-1:].isalnum() and not one_sentence
            text += f"{', ' if apart else ' '}{words}"
            previous = owner
        if len(text) > MAX_TITLE:
            break
    return text.strip()
