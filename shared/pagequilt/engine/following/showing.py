"""A value that was on show is not the one that is now hidden or struck out."""

from itertools import islice

from selectolax.lexbor import LexborNode

from pagequilt.engine.following.names.labels import MAX_TILE_RUNS
from pagequilt.engine.following.signature import Sample, State
from pagequilt.engine.html.page import Page

MAX_TEXTS = 8  # a block with more is judged by its element alone


def state_of(page: Page, node: LexborNode) -> State:
    visibility = page.visibility
    if not visibility.is_shown(node):
        return "hidden"
    inside = (each for each in node.traverse(include_text=True) if each.is_text_node)
    texts = [*islice((t for t in inside if (t.text_content or "").strip()), MAX_TEXTS + 1)]
    if not 0 < len(texts) <= MAX_TEXTS:
        return "shown"
    shown = [*filter(visibility.is_shown, texts)]
    if not shown:
        return "shown" if node.css_first("img, svg, canvas, video") else "hidden"
    return "struck" if all(map(visibility.is_struck, shown)) else "shown"


def is_plainly_shown(latest: Sample, node: LexborNode) -> bool:
    """A section is taken on trust, which spares reading the page's sheets, unless it has gained
    a class or an attribute. Hidden in any other way, it is the same section with nothing to show.
    """
    named = node.attributes
    old = {mark[1:] for mark in latest.own_marks if mark.startswith(".")}
    has_gained = (
        "hidden" in named or "style" in named or old < {*(named.get("class") or "").split()}
    )
    is_section = latest.name is not None and not latest.name.can_be_sought
    return is_section and latest.runs > MAX_TILE_RUNS and not has_gained
