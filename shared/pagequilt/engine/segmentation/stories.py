"""Telling a story's headline, which will give way to the next, from a heading that lasts."""

import re
from itertools import islice

from pagequilt.engine.html.outline import Outline
from pagequilt.engine.segmentation.wording import is_dated

HEADLINE = 30  # characters, from which a link is rather a story than a name
_HEADLINE_WORDS = 4  # from which a heading that is no link may be one
_LONGEST_TEASER = 700  # characters
_POST_DEPTH = 4  # elements between a post and its heading
_POST_RUNS = 12  # of text, within which its date stands
_POST = re.compile(r"post|entry|teaser|story|card")
_PERIOD = re.compile(r"\d{4} ?[-–] ?[^\W\d]")  # as of a job, which is no news
_ROLLING = re.compile(r"news(?!letter)|slide|carousel|teaser|(?<![a-z])story")


def is_headline(outline: Outline, heading: int) -> bool:
    length = outline.text_length(heading)
    around = (each for each in islice(outline.ancestors(heading), 4) if outline.tags[each] == "a")
    is_link = any(
        2 * outline.text_length(link) > length and _leads_away(outline, link)
        for link in (*outline.tagged("a", heading, limit=3), *around)
    )
    if is_link and length >= HEADLINE:
        return True
    text = outline.text_of(heading) if length < _LONGEST_TEASER else ""
    words = 0 if text.endswith("?") else len(text.split())
    if not is_link and words < _HEADLINE_WORDS - 1:
        return False
    for box in islice(outline.ancestors(heading), _POST_DEPTH):
        if outline.count(outline.tags[heading], box) > 1:
            break
        is_post = outline.tags[box] == "article" or _POST.search(_classes(outline, box))
        if is_link and is_post and _has_date(outline, box):
            return True
        if words >= _HEADLINE_WORDS - 1 and _is_teaser(outline, box, heading):
            is_news = _has_date(outline, box) or (
                length >= HEADLINE and _ends_in_link(outline, box)
            )
            if _ROLLING.search(_classes(outline, box)) or (is_news and words >= _HEADLINE_WORDS):
                return True
    return False


def is_story(outline: Outline, link: int) -> bool:
    return outline.text_length(link) >= HEADLINE and _leads_away(outline, link)


def address_of(outline: Outline, link: int) -> str:
    return outline.attributes[link].get("href") or "#"


def _is_teaser(outline: Outline, box: int, heading: int) -> bool:
    """A short one of several boxes side by side, each with such a heading."""
    parent, tag = outline.parents[box], outline.tags[heading]
    if not outline.text_length(heading) < outline.text_length(box) <= _LONGEST_TEASER:
        return False
    if any(outline.count(each, box) for each in ("canvas", "text", "table")):
        return False  # its dates are those of a chart or of rows
    links = outline.tagged("a", box, limit=20)
    if len({address_of(outline, link) for link in links if is_story(outline, link)}) > 1:
        return False  # a list of stories
    others = (each for each in outline.tagged(tag, parent, limit=20) if each != heading)
    return outline.tags[box] != "section" and any(
        outline.depths[each] == outline.depths[heading] for each in others
    )


def _has_date(outline: Outline, box: int) -> bool:
    start = outline.text_starts[box]
    runs = outline.texts[start : min(outline.text_ends[box], start + _POST_RUNS)]
    return any(is_dated(run) and not _PERIOD.search(run) for run in runs)


def _ends_in_link(outline: Outline, box: int) -> bool:
    """As in "Read more"."""
    owner = outline.text_owners[outline.text_ends[box] - 1]
    around = (owner, outline.parents[owner])
    return any(outline.tags[each] == "a" and _leads_away(outline, each) for each in around)


def _leads_away(outline: Outline, link: int) -> bool:
    """An app may keep its pages' addresses after "#!" or "#/"."""
    address = address_of(outline, link)
    return not address.startswith("#") or address.startswith(("#!", "#/"))


def _classes(outline: Outline, index: int) -> str:
    return (outline.attributes[index].get("class") or "").lower()
