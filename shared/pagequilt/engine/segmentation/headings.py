"""Finding the heading that names a block."""

import re
from bisect import bisect_left
from itertools import islice, takewhile

from pagequilt.engine.html.outline import HEADINGS, Outline
from pagequilt.engine.segmentation.landmarks import wrappers_of

NEARBY = 60  # elements; a block's name stands at its top
_CAPTIONS = HEADINGS | {"caption", "legend", "summary"}
_PROSE = frozenset({"p", "ul", "ol", "dl", "table", "pre", "blockquote", "figure"})
_SECTIONS = frozenset({"section", "article", "aside", "nav"})
_NAMED_A_TITLE = re.compile(r"(?<!sub)(?<!sub[-_])(?:title|heading|headline)")
_HEAD_OF_A_BOX = re.compile(r"(?:card|panel|box|widget)[-_]*head")
_COLUMN = re.compile(r"(?<!\S)(?:\w+:)?col(?:umn)?\b")
_MOST_COLUMNS = 12
_LONGEST_LEAD_IN = 40  # characters
_KICKERS = 2  # runs of text that may come before a heading: a date, a rubric, a picture's credit


def own_heading(outline: Outline, index: int) -> int | None:
    """A heading at the top, unless it is the first of several that are its equals."""
    styled = None  # made to look like a heading, without being one
    each, end, runs_before = index, min(outline.ends[index], index + 10 * NEARBY), 0
    passed = outline.text_starts[index]  # the runs before this one have been counted
    while each < end:
        runs_before += outline.text_starts[each] - passed
        passed = outline.text_starts[each]
        tag, length = outline.tags[each], outline.text_length(each)
        if runs_before > _KICKERS:
            break
        if each > index and (not length or tag == "svg" or outline.hides(each)):
            each, passed = outline.ends[each], outline.text_ends[each]
            continue
        if length and tag in _CAPTIONS and (styled is None or outline.holds(styled, each)):
            # A table's caption or a fieldset's legend speaks for that part alone.
            part = index if tag in HEADINGS else outline.parents[each]
            is_for_all = 2 * outline.text_length(part) > outline.text_length(index)
            return each if is_for_all and len(equals_of(outline, each, index)) == 1 else None
        may_be_title = styled is None and not runs_before and _is_named_title(outline, each, index)
        if may_be_title and len(equals_of(outline, each, index)) == 1:
            styled = each
        each += 1
    return styled


def heading_over(outline: Outline, outer: int, index: int) -> int | None:
    """The own heading of `outer`, unless it heads a section beside the block."""
    if (heading := own_heading(outline, outer)) is None:
        return None
    beside = takewhile(lambda each: not outline.holds(each, index), outline.ancestors(heading))
    most = outline.text_length(heading) + _LONGEST_LEAD_IN  # a banner's heading and its motto
    sections = (each for each in beside if outline.tags[each] in _SECTIONS)
    return None if any(outline.text_length(each) > most for each in sections) else heading


def _is_named_title(outline: Outline, part: int, index: int) -> bool:
    length = outline.text_length(part)
    names = (outline.attributes[part].get("class") or "").lower()
    if 0 < length <= _LONGEST_LEAD_IN and part > index and _HEAD_OF_A_BOX.search(names):
        return True  # even if it is all the text, as above a chart
    is_named = outline.tags[part] == "header" or bool(_NAMED_A_TITLE.search(names))
    return is_named and 0 < length < outline.text_length(index) / 2


def equals_of(outline: Outline, heading: int, index: int) -> list[int]:
    """The first few elements of a block that are made like this heading, itself included."""

    def make(each: int) -> tuple[str | None, bool]:
        classes = outline.attributes[each].get("class")
        return classes, not classes or outline.depths[each] == outline.depths[heading]

    same_tag = outline.tagged(outline.tags[heading], index)[:NEARBY]
    equals = (each for each in same_tag if each > heading and make(each) == make(heading))
    return [heading, *filter(outline.is_shown, filter(outline.text_length, equals))]


def first_heading(outline: Outline, index: int) -> int | None:
    """One that is near enough to the top to belong to the block's first item."""
    for each in range(index, min(outline.ends[index], index + 3 * NEARBY)):
        if outline.text_starts[each] - outline.text_starts[index] > 3 * _KICKERS:
            break
        if outline.tags[each] in HEADINGS and outline.text_length(each) and outline.is_shown(each):
            return each
    return None


def headings_of_columns(outline: Outline, index: int) -> list[int]:
    """Those of boxes that stand side by side, as a dashboard's do. None names the whole row."""
    row = wrappers_of(outline, index)[-1]
    headings, column = [], row + 1
    for _ in range(_MOST_COLUMNS):
        if column >= outline.ends[row]:
            break
        if _COLUMN.search(outline.attributes[column].get("class") or ""):
            heading = own_heading(outline, column) if outline.is_shown(column) else None
            if heading and outline.text_length(heading) < outline.text_length(column):
                headings.append(heading)
        column = outline.ends[column]
    return headings


def heading_before(outline: Outline, index: int) -> int | None:
    """A heading that ends right where the block starts, unless the block is one of a row."""
    following = outline.ends[index]
    if following < outline.ends[outline.parents[index]] and (
        outline.tags[following] == outline.tags[index]
        and outline.attributes[following].get("class") == outline.attributes[index].get("class")
    ):
        return None
    run = outline.text_starts[index] - 1
    if run < outline.text_starts[outline.body]:
        return None
    owner = outline.text_owners[run]
    for each in (owner, *islice(outline.ancestors(owner), 2)):
        if (
            (outline.tags[each] in _CAPTIONS or _leads_in(outline, each))
            and not outline.holds(each, index)
            and outline.is_shown(each)
        ):
            around = islice(outline.ancestors(each), 2)
            return each if any(outline.holds(outer, index) for outer in around) else None
    return None


def heading_above(outline: Outline, index: int) -> int | None:
    """The last of the headings beside it, in a text that no boxes divide."""
    parent = outline.parents[index]
    ranks = (outline.by_tag.get(tag, []) for tag in HEADINGS)
    before = [rank[at - 1] for rank in ranks if (at := bisect_left(rank, index))]
    # A wide table stands in a box that scrolls.
    is_prose = outline.tags[index] in _PROSE or outline.tags[index + 1 : index + 2] == ["table"]
    if not before or not is_prose:
        return None
    heading = max(before)
    # It may share a wrapper with its "edit" link.
    holder = outline.parents[heading]
    if holder != parent and outline.text_length(holder) < outline.text_length(heading) + 20:
        holder = outline.parents[holder]
    return heading if holder == parent and outline.is_shown(heading) else None


def _leads_in(outline: Outline, index: int) -> bool:
    """A short paragraph that ends in a colon."""
    is_short = outline.tags[index] == "p" and outline.text_length(index) <= _LONGEST_LEAD_IN
    is_one_run = outline.text_ends[index] - outline.text_starts[index] == 1
    return is_short and is_one_run and outline.text_of(index).endswith(":")
