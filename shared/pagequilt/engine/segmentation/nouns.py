"""What kind of thing a block is or lists, for one that nothing on its page names."""

import re
from itertools import islice

from pagequilt.engine.following.names.wording import has_price, is_figure, is_time
from pagequilt.engine.html.outline import Outline
from pagequilt.engine.html.page import Page
from pagequilt.engine.segmentation.charts import charts_in
from pagequilt.engine.segmentation.wording import lines_of

_HEADLINE = 30  # characters, from which a link is rather a story than a name
_MAIN_PART = 20  # lines, from which a block with the page's heading is most of the page
_MOST_READ = 3000  # elements; a larger block is not searched for items
_FOLDER = re.compile(r"(?<=[^/]/)[a-z]{4,16}(?:-[a-z]{2,12})?(?=/)|(?<=^/)[a-z]{4,16}(?=/)")
_MEDIA = {"img": "picture", "svg": "picture", "canvas": "chart", "video": "video"}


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
    stories = {_address(outline, link) for link in links if _is_story(outline, link)}
    linked = sum(map(outline.text_length, links))
    if 5 * linked < outline.text_length(index):
        stories = set()
    prices = sum(has_price(text) and len(text) < 40 for _, text in lines)
    if prices > 1 and 12 * prices > len(lines):
        return (
            "products" if len(links) >= prices / 2 and not outline.count("th", index) else "prices"
        )
    if len(stories) > 1 and 8 * len(stories) > len(links):
        return "headlines"
    if len(stories) == 1 and len(lines) < 10:
        return "story"
    if (
        2 * len(links) > len(lines)
        and 4 * linked > outline.text_length(index)
        and all(len(text) < 80 for _, text in lines)
    ):
        if sum(":" in text and is_time(text) for _, text in lines) > 2:
            return "list"  # of what happened when
        return "links" if len(links) > 1 else "link"
    if outline.count("th", index) > 1:
        return "table"
    if 3 * sum(is_figure(text) for _, text in lines) >= len(lines):
        return "figures"
    if outline.count("input", index) + outline.count("select", index) > len(lines) / 4:
        return "form"
    from pagequilt.engine.content import read_content  # it loads pydantic, which is slow

    is_small = outline.ends[index] - index <= _MOST_READ
    return (
        "list" if is_small and len(read_content(page, outline.nodes[index]).items) > 1 else "text"
    )


def topic_of_links(outline: Outline, index: int) -> str:
    """ "Sport", if its stories all lie under /sport/ and most of the page's do not."""

    def folders(block: int) -> list[list[str]]:
        links = (link for link in outline.tagged("a", block, limit=600) if _is_story(outline, link))
        return [_FOLDER.findall(each) for each in {_address(outline, link) for link in links}]

    ours = folders(index)
    if len(ours) < 2:
        return ""
    everywhere = folders(outline.body)
    for folder in ours[0][:2]:
        is_common = 2 * sum(folder in each for each in everywhere) > len(everywhere)
        if all(folder in each for each in ours) and not is_common:
            return folder.replace("-", " ").capitalize()
    return ""


def is_headline_link(outline: Outline, heading: int) -> bool:
    """Whether a heading is a story's, which leads to it and will give way to the next."""
    length = outline.text_length(heading)
    around = (each for each in islice(outline.ancestors(heading), 4) if outline.tags[each] == "a")
    links = (*outline.tagged("a", heading, limit=3), *around)
    return length >= _HEADLINE and any(
        2 * outline.text_length(link) > length and _is_story(outline, link) for link in links
    )


def _is_story(outline: Outline, link: int) -> bool:
    return outline.text_length(link) >= _HEADLINE and not _address(outline, link).startswith("#")


def _address(outline: Outline, link: int) -> str:
    return outline.attributes[link].get("href") or "#"
