"""What kind of thing a block is or lists, for one that nothing on its page names."""

import re
from itertools import islice

from pagequilt.engine.following.names.wording import has_price, is_figure
from pagequilt.engine.html.outline import Outline
from pagequilt.engine.html.page import Page
from pagequilt.engine.segmentation.charts import charts_in
from pagequilt.engine.segmentation.headings import equals_of, first_heading
from pagequilt.engine.segmentation.stories import HEADLINE, address_of, is_headline, is_story
from pagequilt.engine.segmentation.wording import is_dated, lines_of

_MAIN_PART = 20  # lines, from which a block with the page's heading is most of the page
_MOST_READ = 3000  # elements; a larger block is not searched for items
_FOLDER = re.compile(r"(?<=[^/]/)[a-z]{4,16}(?:-[a-z]{2,12})?(?=/)|(?<=^/)[a-z]{4,16}(?=/)")
_SECTION = re.compile(r"/([a-z]+(?:-[a-z]+){0,2})(?:/|/index\w*(?:\.\w+)?)?$")
_WORD = re.compile(r"[^\W\d_]{3,}")
_MEDIA = {"img": "picture", "svg": "picture", "canvas": "picture", "video": "video"}


def noun_for(page: Page, index: int) -> str:
    outline = page.outline
    lines, charts = list(lines_of(outline, index)), charts_in(outline, index)
    if len(lines) < 12 * len(charts):
        return "chart" if len(charts) == 1 else "charts"
    if not lines:
        media = (noun for tag, noun in _MEDIA.items() if outline.count(tag, index))
        return next(media, "form" if outline.count("input", index) else "block")
    if len(lines) == 1 and (has_price(lines[0][1]) or is_figure(lines[0][1])):
        return "price" if has_price(lines[0][1]) else "figure"
    if outline.count("h1", index) == 1 and len(lines) >= _MAIN_PART:
        return "main part"
    links = [link for link in outline.tagged("a", index, limit=200) if outline.is_shown(link)]
    stories = {address_of(outline, link) for link in links if is_story(outline, link)}
    linked = sum(map(outline.text_length, links))
    if 5 * linked < outline.text_length(index):
        stories = set()
    prices = sum(has_price(text) and len(text) < 40 for _, text in lines)
    if prices > 1 and 12 * prices > len(lines) and len(lines) > 3:
        return (
            "products" if len(links) >= prices / 2 and not outline.count("th", index) else "prices"
        )
    if prices and 0 < len(stories) <= 2 and len(lines) < _MAIN_PART // 2:
        return "product"
    told = sum(outline.text_length(link) for link in links if is_story(outline, link))
    if len(stories) > 1 and 8 * len(stories) > len(links) and 5 * told > 2 * linked:
        return "headlines"
    heading = first_heading(outline, index)
    if heading is not None and is_headline(outline, heading):
        if len(equals_of(outline, heading, index)) > 1:
            return "headlines"
        if len(lines) < _MAIN_PART:
            return "story"
    if len(stories) == 1 and len(lines) < 10 and 2 * told > outline.text_length(index):
        return "story"
    if (
        2 * len(links) > len(lines)
        and 4 * linked > outline.text_length(index)
        and all(len(text) < 80 for _, text in lines)
    ):
        if sum(any(map(str.isdigit, text)) and is_dated(text) for _, text in lines) > 2:
            return "list"  # of what happened when
        return "links" if len(links) > 1 else "link"
    if outline.count("th", index) > 1:
        return "table"
    if 3 * sum(is_figure(text) and not is_dated(text) for _, text in lines) >= len(lines):
        return "figures"
    fields = outline.count("input", index) + outline.count("select", index)
    if fields > len(lines) / 4 and not stories:
        return "form"
    from pagequilt.engine.content import read_content  # it loads pydantic, which is slow

    is_small = outline.ends[index] - index <= _MOST_READ
    return (
        "list" if is_small and len(read_content(page, outline.nodes[index]).items) > 1 else "text"
    )


def topic_of_links(outline: Outline, index: int) -> str:
    """ "Sport", if its stories all lie under /sport/ and most of the page's do not."""

    def folders(block: int) -> list[list[str]]:
        links = (link for link in outline.tagged("a", block, limit=600) if is_story(outline, link))
        return [_FOLDER.findall(each) for each in {address_of(outline, link) for link in links}]

    ours = folders(index)
    if len(ours) < 2:
        return ""
    everywhere = folders(outline.body)
    for folder in ours[0][:2]:
        is_common = 2 * sum(folder in each for each in everywhere) > len(everywhere)
        if all(folder in each for each in ours) and not is_common:
            return folder.replace("-", " ").capitalize()
    return ""


def rubric_of(outline: Outline, holder: int, text: str) -> str:
    """ "Sport", if that is a link to /sport/, as the name above a section of a front page is."""
    around = (holder, *islice(outline.ancestors(holder), 3), *outline.tagged("a", holder, limit=1))
    link = next((each for each in around if outline.tags[each] == "a"), None)
    if link is None or len(text) >= HEADLINE or len(words := _WORD.findall(text.lower())) > 2:
        return ""
    found = _SECTION.search(address_of(outline, link).partition("?")[0].lower())
    return text if found and {*_WORD.findall(found[1])} & {*words} else ""
