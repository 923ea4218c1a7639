"""What people watch most, which is offered first, and what nobody would."""

import re
from collections.abc import Collection
from itertools import islice

from selectolax.lexbor import LexborNode

from pagequilt.engine.following.names.subject import front_of
from pagequilt.engine.following.names.wording import has_price, is_figure, is_time
from pagequilt.engine.html.outline import HEADINGS, Outline
from pagequilt.engine.html.page import Page
from pagequilt.engine.segmentation.charts import chart_boxes
from pagequilt.engine.segmentation.kinds import is_in_frame
from pagequilt.engine.segmentation.stories import is_headline
from pagequilt.engine.segmentation.wording import lines_of, shown_runs

PRODUCT_SCORE = 1.0
_LISTING_SCORE = 0.9
_FIGURES_SCORE = 0.8  # for a chart, or a box of figures
_SPARE_CHART_SCORE = 0.6  # for one that nothing explains
_MOST_FIGURE_LINES = 16
_LONGEST_SECTION_NAME = 30  # characters; a longer heading may be news itself
_NO_FIELD = ("hidden", "submit", "button", "image")
_SKIP = re.compile(r"skip|jump|springen|aller au|saltar|ir al|vai al|direkt zu|zum inhalt", re.I)


def is_worth_offering(outline: Outline, index: int) -> bool:
    """Not if all its words are hidden, or are links that only a keyboard brings into view."""
    if outline.tags[index] in ("thead", "tfoot") and not outline.count("td", index):
        return False  # the names of columns, without the columns
    runs = [*islice(shown_runs(outline, index), 6)]
    return not all(_is_skip_link(outline, run) for run in runs)


def is_of_controls(outline: Outline, index: int) -> bool:
    """Filters, a choice of order, a search or a form: in a tile, none of them works."""
    fields = [*outline.tagged("select", index, limit=50), *outline.tagged("input", index, limit=50)]
    count = sum(
        outline.attributes[each].get("type") not in _NO_FIELD and outline.is_shown(each)
        for each in fields
    )
    return count > 0 and len([*lines_of(outline, index)]) <= 4 * count


def most_watched(page: Page, offered: Collection[int], listing: int | None) -> dict[int, float]:
    """Scores for a product's price and stock, the main listing, and figures and charts."""
    outline = page.outline
    scores = {index: _FIGURES_SCORE for index in offered if _is_of_figures(outline, index)}
    for box in chart_boxes(outline):
        index = _offer_for(outline, box, offered)
        is_explained = any(lines_of(outline, index))
        scores[index] = _FIGURES_SCORE if is_explained else _SPARE_CHART_SCORE
    scores = {index: score for index, score in scores.items() if not is_in_frame(outline, index)}
    if listing is not None:
        scores[_offer_for(outline, listing, offered)] = _LISTING_SCORE
    if not (facts := _facts_of_product(page)):
        return scores
    # A product's other figures are those of other products.
    return {outline.index_of(each): PRODUCT_SCORE for each in facts if each.is_element_node}


def bare_stock_line(page: Page) -> LexborNode | None:
    """The product's, if that is text with no element of its own."""
    return next((each for each in _facts_of_product(page) if each.is_text_node), None)


def _facts_of_product(page: Page) -> list[LexborNode]:
    if not any(map(has_price, page.outline.texts)) and not front_of(page).is_product:
        return []
    from pagequilt.engine.products import find_product  # it loads pydantic, which is slow

    product = find_product(page)
    return [each.node for each in (product.price, product.stock) if each] if product else []


def _offer_for(outline: Outline, index: int, offered: Collection[int]) -> int:
    """A block that is offered already, if it is little more than this element."""
    around = (each for each in (index, *outline.ancestors(index)) if each in offered)
    return next((each for each in around if _is_little_more(outline, each, index)), index)


def is_bare_heading(outline: Outline, index: int) -> bool:
    """A section's name, without the section."""
    if outline.tags[index] not in HEADINGS - {"h1"} or is_headline(outline, index):
        return False
    words = " ".join(text for _, text in lines_of(outline, index))
    return len(words) <= _LONGEST_SECTION_NAME and not any(map(str.isdigit, words))


def _is_skip_link(outline: Outline, run: int) -> bool:
    owner = outline.text_owners[run]
    links = (outline.attributes[each].get("href") for each in (owner, outline.parents[owner]))
    return bool(_SKIP.match(outline.texts[run])) and any("#" in (href or "") for href in links)


def _is_of_figures(outline: Outline, index: int) -> bool:
    """A few numbers, each with a label or two."""
    if outline.text_length(index) > 400 or outline.count("input", index):
        return False
    lines = [text for _, text in lines_of(outline, index)]
    if any(map(is_time, lines)) and len(lines) < 3:
        return False  # an entry of a timeline
    figures = sum(is_figure(text) and not is_time(text) and text[0] != "(" for text in lines)
    linked = sum(map(outline.text_length, outline.tagged("a", index)))
    return (
        0 < figures < len(lines) <= min(_MOST_FIGURE_LINES, 3 * figures)
        and all(len(text) <= 40 for text in lines)
        and 2 * linked < outline.text_length(index)
    )


def _is_little_more(outline: Outline, outer: int, inner: int) -> bool:
    drawings = [outline.count("canvas", each) for each in (outer, inner)]
    return drawings[0] == drawings[1] and outline.text_length(inner) >= 0.7 * outline.text_length(
        outer
    )
