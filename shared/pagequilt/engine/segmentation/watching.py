"""What people watch most, which is offered first, and what nobody would."""

import re
from collections.abc import Collection
from itertools import islice

from pagequilt.engine.following.names.subject import front_of
from pagequilt.engine.following.names.wording import has_price, is_figure, is_time
from pagequilt.engine.html.outline import Outline
from pagequilt.engine.html.page import Page
from pagequilt.engine.segmentation.charts import chart_boxes
from pagequilt.engine.segmentation.kinds import is_in_frame
from pagequilt.engine.segmentation.wording import lines_of, shown_runs

_PRODUCT_SCORE = 1.0
_FIGURES_SCORE = 0.8  # for a chart, or a box of figures
_SPARE_CHART_SCORE = 0.6  # for one that nothing explains
_MOST_FIGURE_LINES = 16
_SKIP = re.compile(r"skip|jump|springen|aller au|saltar|ir al|vai al|direkt zu|zum inhalt", re.I)


def is_worth_offering(outline: Outline, index: int) -> bool:
    """Not if all its words are hidden, or are links that only a keyboard brings into view."""
    runs = [*islice(shown_runs(outline, index), 6)]
    return not all(_is_skip_link(outline, run) for run in runs)


def most_watched(page: Page, offered: Collection[int]) -> dict[int, float]:
    """Scores for a product's price and stock, and for a dashboard's figures and charts."""
    outline = page.outline
    scores = {index: _FIGURES_SCORE for index in offered if _is_of_figures(outline, index)}
    for box in chart_boxes(outline):
        same = (each for each in (box, *outline.ancestors(box)) if each in offered)
        index = next((each for each in same if _is_little_more(outline, each, box)), box)
        is_explained = any(lines_of(outline, index))
        scores[index] = _FIGURES_SCORE if is_explained else _SPARE_CHART_SCORE
    scores = {index: score for index, score in scores.items() if not is_in_frame(outline, index)}
    if not any(map(has_price, outline.texts)) and not front_of(page).is_product:
        return scores
    from pagequilt.engine.products import find_product  # it loads pydantic, which is slow

    if product := find_product(page):
        scores = {}  # its other figures are those of other products
        for fact in filter(None, (product.price, product.stock)):
            scores[outline.index_of(fact.node)] = _PRODUCT_SCORE
    return scores


def _is_skip_link(outline: Outline, run: int) -> bool:
    owner = outline.text_owners[run]
    links = (outline.attributes[each].get("href") for each in (owner, outline.parents[owner]))
    return bool(_SKIP.match(outline.texts[run])) and any("#" in (href or "") for href in links)


def _is_of_figures(outline: Outline, index: int) -> bool:
    """A few numbers, each with a label or two."""
    if outline.text_length(index) > 400 or outline.count("input", index):
        return False
    lines = [text for _, text in lines_of(outline, index)]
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
