"""What a block with no heading is about, as its markup, labels or small print tell."""

import re
from itertools import islice

from pagequilt.engine.html.outline import Outline
from pagequilt.engine.segmentation.landmarks import wrappers_of
from pagequilt.engine.segmentation.wording import lines_of

_LONGEST_NOTICE = 700  # characters
_LEAST_COLUMNS = 3  # the names of two, as "What" and "Limit", mostly say nothing
# The words of an id or a class, which are English on most sites in any language.
_TOPICS = {
    "news": "news|headlines",
    "events": "events?|agenda",
    "weather": "weather|forecast",
    "comments": "comments",
    "reviews": "reviews",
    "description": "description",
    "specifications": "specs|specifications?|attributes|characteristics",
    "delivery": "delivery|shipping",
    "related": "related|similar|recommendations?",
    "gallery": "gallery",
    "slides": "slides|slider|slideshow|carousel",
    "posts": "posts",
    "results": "results",
    "categories": "categories",
    "languages": "languages?|langs",
    "newsletter": "newsletter",
    "social links": "social",
    "contact": "contacts?",
    "pages": "pagination",
    "basket": "basket|minicart",
    "advertisement": "advert|advertisement|ads",
}
_TOPIC_OF = {
    form: topic
    for topic, words in _TOPICS.items()
    for word in words.split("|")
    for form in (word.removesuffix("?"), word.removesuffix("s?"))
}
_WORD = re.compile(r"[A-Z]?[a-z]+")
_STATE = re.compile(r"(?:has|with|no|is|js|category|tag)[-_]")
_COPYRIGHT = re.compile(r"©|\bcopyright\b|all rights reserved|^powered by\b", re.I)
_CONSENT = re.compile(r"consent|accept|agree|\buses? cookies|zustimm|akzept", re.I)


def topic_of(outline: Outline, index: int) -> str:
    """Of a name such as `news-slider`, the last word says what the block is."""
    for each in wrappers_of(outline, index):
        attributes = outline.attributes[each]
        for name in f"{attributes.get('id') or ''} {attributes.get('class') or ''}".split()[:6]:
            words = [] if _STATE.match(name) else _WORD.findall(name)[-2:]
            for word in reversed(words):
                if topic := _TOPIC_OF.get(word.lower()):
                    return topic
    return ""


def labels_of_table(outline: Outline, index: int) -> list[str]:
    """The names of its columns, or else of its rows, if the block is mostly one table."""
    for table in (*outline.tagged("table", index, limit=1), *outline.tagged("dl", index, limit=1)):
        if 2 * outline.text_length(table) <= outline.text_length(index):
            continue
        cells = [*outline.tagged("th", table, limit=12), *outline.tagged("dt", table, limit=12)]
        cells = [each for each in cells if outline.text_length(each) and outline.is_shown(each)]
        rows = [outline.parents[each] for each in cells]
        if rows and outline.tags[rows[0]] == "tr" and rows.count(rows[0]) > 1:
            cells = cells[: rows.count(rows[0])]
            if len(cells) < _LEAST_COLUMNS and not outline.count("td", rows[0]):
                return []
        return [text for each in cells for _, text in islice(lines_of(outline, each), 1)]
    return []


def small_print(outline: Outline, index: int) -> str:
    """ "Footer" or "Cookie notice", for one that no markup calls so."""
    if outline.text_length(index) > _LONGEST_NOTICE:
        return ""
    lines = [text for _, text in lines_of(outline, index)]
    if not any(map(_COPYRIGHT.search, lines)):
        is_about_cookies = any(len(text) > 40 and "cookie" in text.lower() for text in lines[:3])
        return "Cookie notice" if is_about_cookies and _CONSENT.search(" ".join(lines)) else ""
    first, last = outline.text_starts[outline.body], outline.text_ends[outline.body]
    is_at_end = last - outline.text_ends[index] <= max(4, (last - first) // 10)
    is_most = 2 * outline.text_length(index) > outline.text_length(outline.body)
    return "Footer" if is_at_end and not is_most else ""
