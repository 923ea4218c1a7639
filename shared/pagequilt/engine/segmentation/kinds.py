"""Guessing from one snapshot how a block changes. Later snapshots show what it really does."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from pagequilt.engine.html.outline import Outline
from pagequilt.engine.html.page import Page
from pagequilt.engine.segmentation.headings import own_heading
from pagequilt.engine.segmentation.landmarks import landmark_of, wrappers_of
from pagequilt.engine.vectors import Kind

_SAMPLE = 60  # runs of text, or links; enough to tell what a block is made of
_FIGURE = re.compile(r"\d[\d:/.,-]*\d|[$€£¥₹] ?\d|\d ?[%°€]")
_ARTICLE_LINK = re.compile(r"\d{4}|(?:\w+[-_]){4}")


def estimate_kind(page: Page, node: LexborNode) -> Kind:
    outline = page.outline
    index = outline.index_of(node)
    if is_in_frame(outline, index):
        return "static"
    start = outline.text_starts[index]
    runs = outline.texts[start : min(start + _SAMPLE, outline.text_ends[index])]
    if not runs:
        return "wholly changing"
    if runs[0].startswith(("©", "Copyright ©")):
        return "static"
    figures = sum(len(run) <= 40 and "©" not in run and bool(_FIGURE.search(run)) for run in runs)
    links = outline.tagged("a", index)[:_SAMPLE]
    stories = [link for link in links if _is_story(outline, link)]
    if figures < len(runs) / 8 and len(stories) <= len(links) / 4:
        return "static"
    # A heading or a label of its own stays when the rest changes.
    label = own_heading(outline, index)
    if label is None and len(runs[0]) <= 30 and not runs[0][0].isdigit():
        label = outline.text_owners[start]
    if label is None or any(
        outline.holds(each, label) or outline.holds(label, each) for each in stories
    ):
        return "wholly changing"
    return "partly changing" if len(runs) > 1 else "wholly changing"


def is_in_frame(outline: Outline, index: int) -> bool:
    """Whether it is, or lies in, the site's own header, footer or menus."""
    half = outline.text_length(outline.body) / 2
    return any(
        landmark_of(outline, [each]) not in ("", "Sidebar")
        for each in (*wrappers_of(outline, index), *islice(outline.ancestors(index), _SAMPLE))
        if outline.text_length(each) <= half or outline.tags[each] in ("nav", "footer")
    )


def _is_story(outline: Outline, link: int) -> bool:
    length = outline.text_length(link)
    address = (outline.attributes[link].get("href") or "")[-120:]
    return length >= 35 or (length >= 15 and bool(_ARTICLE_LINK.search(address)))
