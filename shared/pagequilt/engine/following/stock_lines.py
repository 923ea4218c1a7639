"""A stock line changes its markup with its words, and may be left with no element at all.

Such bare text is a block all the same: a text node, whose sample is of the element that it is in.
"""

from array import array
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from pagequilt.engine.following.boxes import boxes_at, own_box
from pagequilt.engine.following.names.sightings import MAX_VALUE_RUNS, text_of
from pagequilt.engine.following.siblings.markup import opening_of
from pagequilt.engine.following.signature import Sample, Signature
from pagequilt.engine.following.spot import Spot
from pagequilt.engine.following.survey import digest, phrase_of
from pagequilt.engine.html.page import BARE_TEXT, Page

MAX_LINE = 60  # characters
_MOST_WRAPPERS = 2  # that may go with it
_CONTROLS = frozenset({"a", "button", "form", "label", "select"})  # "Notify me", or a size


def select_block(page: Page, selector: str) -> LexborNode:
    """As `Page.select`, but the selector of bare text gives that text and not its element."""
    node = page.select(selector)
    lines = _lines_in(page, node) if selector.endswith(BARE_TEXT) else ()
    return next((each for each in lines if each.is_text_node), node)


def says_stock(node: LexborNode) -> bool:
    return _is_one(text_of_line(node))


def was_a_stock_line(latest: Sample) -> bool:
    """Without a name, nothing would tell another product's line from it."""
    is_small = latest.name is not None and latest.runs <= MAX_VALUE_RUNS
    return is_small and any(map(_is_one, latest.clues.get("text", ())))


def is_a_neighbours_line(spot: Spot, latest: Sample) -> bool:
    """It has the class of one that stood beside the block, and words such as "Audiobook"."""
    if max(len(spot.runs), latest.runs) > MAX_VALUE_RUNS:
        return False
    marks, text = spot.survey.marks(spot.top), text_of(spot)
    if {*map(digest, marks)}.isdisjoint(array("I", latest.elsewhere)):
        return False
    return was_a_stock_line(latest) and _is_one(text) and _tells_of_another(text, latest)


def line_in_its_place(page: Page, signature: Signature) -> LexborNode | None:
    """The only new line about stock in the element where the block stood."""
    latest = signature.latest
    route = latest.route if latest.bare else latest.route[:-1]
    for gone in range(min(_MOST_WRAPPERS + 1, len(route))):
        box = own_box(page, signature, boxes_at(page, route[: len(route) - gone]))
        if box and text_of_line(box):
            lines = [each for each in _lines_in(page, box) if _may_be_it(each, signature)]
            return lines[0] if len(lines) == 1 else None
    return None


def _lines_in(page: Page, box: LexborNode) -> Iterator[LexborNode]:
    for each in box.iter(include_text=True):
        is_text = each.is_text_node or (each.is_element_node and each.tag not in _CONTROLS)
        if is_text and says_stock(each) and page.visibility.is_shown(each):
            yield each


def _may_be_it(line: LexborNode, signature: Signature) -> bool:
    """Not if it stood beside the block, tells of something else, or lacks the block's label."""
    latest, phrase = signature.latest, phrase_of(text := text_of_line(line))
    is_old = digest(phrase) in array("I", latest.elsewhere)
    if is_old and not latest.bare and phrase not in latest.clues.get("text", ()):
        return False
    if _tells_of_another(text, latest):
        return False
    labels = (each for name in signature.names[:1] for each in name.labels if each.binds)
    said = " ".join(text_of_line(each) for each in (line.prev, line) if each)
    return all(each.role == "item" or each.text in said for each in labels)


def _tells_of_another(text: str, latest: Sample) -> bool:
    from pagequilt.engine.values.stock import words_beside_stock

    ours = latest.bare or " ".join(latest.clues.get("text", ()))
    return not words_beside_stock(text) <= words_beside_stock(ours)


def text_of_line(node: LexborNode) -> str:
    return " ".join(node.text_content.split()) if node.text_content else opening_of(node, MAX_LINE)


def _is_one(text: str) -> bool:
    # Imported late: values take longer to load than most pages take to follow.
    from pagequilt.engine.values.stock import is_stock_line

    return 0 < len(text) <= MAX_LINE and is_stock_line(text)
