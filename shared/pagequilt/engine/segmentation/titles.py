"""A lasting name for a block: what it is, and never what it says today."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from pagequilt.engine.following import Follows
from pagequilt.engine.following.names.subject import front_of
from pagequilt.engine.following.names.wording import (
    has_price,
    is_figure,
    is_time,
)
from pagequilt.engine.formats import ConvertedPage
from pagequilt.engine.html.outline import HEADINGS, Outline
from pagequilt.engine.html.page import Page
from pagequilt.engine.segmentation.fact_titles import bare_title, fact_title
from pagequilt.engine.segmentation.headings import (
    equals_of,
    first_heading,
    heading_above,
    heading_before,
    heading_over,
    headings_of_columns,
    own_heading,
)
from pagequilt.engine.segmentation.kinds import is_in_frame
from pagequilt.engine.segmentation.landmarks import landmark_of, wrappers_of
from pagequilt.engine.segmentation.nouns import (
    noun_for,
    rubric_of,
    topic_of_links,
)
from pagequilt.engine.segmentation.page_names import LONGEST_PAGE_NAME, page_name
from pagequilt.engine.segmentation.phrasing import MAX_TITLE, is_name, joined, listed, tidy
from pagequilt.engine.segmentation.stories import is_headline
from pagequilt.engine.segmentation.topics import labels_of_table, small_print, topic_of
from pagequilt.engine.segmentation.wording import LETTER, lines_of
from pagequilt.engine.shortening import shorten

_LONGEST_LABEL = 32  # characters of words that no markup sets apart as a name
_SENTENCE_WORDS = 7
_MOST_CLIMB = 8
_VAGUE = ("table", "list", "links", "link", "text", "form", "figures", "block")
_FILE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif)$", re.I)
_AMOUNT = re.compile(r"(?<!\S)[-+~]?\d[\d.,:/]*[kKM%+]?(?: ?%)?(?!\S)")


def title_of(page: Page, node: LexborNode, follows: Follows | None = None) -> str:
    if isinstance(page, ConvertedPage) and (declared := page.title_of(node)):
        return shorten(declared, MAX_TITLE)
    if node.is_text_node:
        return joined(*bare_title(page, node))
    index = page.outline.index_of(node)
    if fact := fact_title(page, index, follows):
        return joined(*fact)
    names = map(tidy, _names(page, index))
    if name := next((each for each in names if _can_title(page, each)), None):
        return shorten(name, MAX_TITLE)
    return joined(_section_of(page, index), _kind_of(page, index))


def told_apart(page: Page, index: int, title: str) -> str:
    """For a block whose title another has too."""
    noun = _kind_of(page, index)
    if noun == "picture" and page.outline.text_length(index):
        return title  # its words are all on controls
    if noun in ("figures", "prices", "products") and own_heading(page.outline, index) is not None:
        return title  # a card's few numbers do not say what it is
    return title if ": " in title or "…" in title or title.lower() == noun else joined(title, noun)


def _can_title(page: Page, text: str) -> bool:
    """Words too long for a title are a headline or a sentence, unless the page is named by them."""
    is_long = len(text) > MAX_TITLE and text.count(" ") >= _SENTENCE_WORDS
    return is_name(text) and (not is_long or front_of(page).has_in_title(text))


def _kind_of(page: Page, index: int) -> str:
    """More than "table" or "text", if its labels or its markup say what it holds."""
    noun = noun_for(page, index)
    if noun not in _VAGUE:
        return noun
    labels = listed(labels_of_table(page.outline, index), MAX_TITLE // 2)
    return topic_of(page.outline, index) or labels or noun


def _names(page: Page, index: int) -> Iterator[str]:
    """What the page calls it, the best first. Any may be empty."""
    outline = page.outline
    if index in (0, outline.body):
        yield title if len(title := front_of(page).title) <= MAX_TITLE else ""
        yield page_name(page) or "Whole page"
    wrappers = wrappers_of(outline, index)
    landmark = landmark_of(outline, wrappers)
    if landmark in ("Header", "Footer", "Cookie notice", "Breadcrumbs"):
        yield landmark
    heading = own_heading(outline, index)
    if heading and outline.tags[heading] != "h1":
        columns = headings_of_columns(outline, index)
        if columns[:1] == [heading]:
            yield listed(_wording(outline, each) for each in columns) if columns[1:] else ""
    yield _wording(outline, heading)
    for each in wrappers:
        label = _spoken_name(page, each)
        yield label[:1].upper() + label[1:]
    yield landmark
    if len(firsts := [*filter(outline.is_shown, outline.tagged("h1", index, limit=3))]) == 1:
        yield _wording(outline, firsts[0])
    if not (above := _wording(outline, heading_before(outline, index))).endswith("."):
        yield above
    if outline.tags[index] == "img":
        alt = outline.attributes[index].get("alt") or ""
        is_short = len(alt) <= LONGEST_PAGE_NAME  # a longer one describes today's picture
        yield alt if is_short and not _FILE.search(alt) else ""
    yield small_print(outline, index)
    yield from _inner_names(outline, index)
    if len(tooltip := outline.attributes[index].get("title") or "") <= LONGEST_PAGE_NAME:
        yield tooltip
    if outline.text_length(index) > 0.8 * outline.text_length(outline.body):
        yield page_name(page)


def _spoken_name(page: Page, index: int) -> str:
    """What a screen reader calls it."""
    attributes = page.outline.attributes[index]
    if re.fullmatch(r"[\w-]+", id := attributes.get("aria-labelledby") or ""):
        for label in page.dom.css(f'[id="{id}"]')[:1]:
            at = page.outline.index_of(label)
            return "" if is_headline(page.outline, at) else page.outline.text_of(at)
    return attributes.get("aria-label") or ""


def _inner_names(outline: Outline, index: int) -> Iterator[str]:
    """The headings, column names or labels of its parts, which outlast their contents."""
    lines = list(lines_of(outline, index))
    if not lines:
        return
    for table in outline.tagged("table", index, limit=1):
        if outline.holds(table, lines[0][0]):
            yield _wording(outline, _heading_of_box(outline, index))
            for row in outline.tagged("tr", table, limit=1):
                if outline.count("th", row) == 1 and not outline.count("td", row):
                    yield _wording(outline, row)  # one cell across the table is its caption
            section = tidy(_wording(outline, heading_above(outline, index)))
            columns = listed(labels_of_table(outline, index))
            if (is_name(section) and len(section) <= _LONGEST_LABEL) or columns[:1].islower():
                return  # they say too little alone, and follow the name of its section
            yield columns
    heading = first_heading(outline, index)
    if heading is not None and any(outline.holds(heading, at) for at, _ in lines[:3]):
        equals = equals_of(outline, heading, index)
        is_single = len(equals) == 1 and outline.tags[index] not in ("ul", "ol")
        if 2 < len(equals) <= outline.count("img", index):
            return  # cards with pictures are today's people or goods
        if is_single or not any(_is_linked(outline, each) for each in equals):
            yield listed(_wording(outline, each) for each in equals)
    (holder, lead), rest = lines[0], lines[1:]
    first = outline.texts[outline.text_starts[index]]
    if outline.tags[index] == "p" and first.endswith(":") and _is_label(outline, holder, first):
        yield first
    is_one_of_several = any(_look(outline, each) == _look(outline, holder) for each, _ in rest)
    if outline.count("a", index) > 3 and not (is_one_of_several or is_in_frame(outline, index)):
        yield rubric_of(outline, holder, lead)
    is_news = heading is not None and holder == heading and is_headline(outline, heading)
    if rest and not (is_one_of_several or is_news) and _is_label(outline, holder, lead):
        yield "" if is_in_frame(outline, index) else lead  # there it is a greeting or a state
    yield _wording(outline, _heading_of_box(outline, index))
    is_for_sale = sum(has_price(text) for _, text in lines) > 1 and outline.count("a", index) > 1
    is_dated = any(is_time(text) for _, text in lines[:3])
    if (is_for_sale and any(_is_linked(outline, at) for at, _ in lines[:2])) or (
        is_dated and outline.count("a", index) > 1
    ):
        return  # its labels are today's products or entries
    if 3 * sum(bool(is_figure(text) or _AMOUNT.match(text)) for _, text in lines) >= len(lines):
        labels = [(at, _AMOUNT.sub("", text).strip()) for at, text in lines if not is_time(text)]
        labels = [(at, text) for at, text in labels if _is_label(outline, at, text)]
        if outline.count("a", index) > 4 * len(labels):
            return  # a stray word among links
        yield listed(
            text for at, text in labels if _look(outline, at) == _look(outline, labels[0][0])
        )


def _wording(outline: Outline, heading: int | None) -> str:
    """Without the menu or subtitle that a heading may hold too. A story's headline is no name."""
    if heading is None or is_headline(outline, heading):
        return ""
    return next((line for _, line in lines_of(outline, heading) if LETTER.search(line)), "")


def _heading_of_box(outline: Outline, index: int) -> int | None:
    """That of a box in which the block is the main part, as a card's body is."""
    for outer in islice(outline.ancestors(index), _MOST_CLIMB):
        if (
            outer <= outline.body
            or outline.text_length(outer) > 2 * outline.text_length(index) + 100
        ):
            break
        heading = heading_over(outline, outer, index)
        if heading is not None and heading < index:
            return heading
    return None


def _section_of(page: Page, index: int) -> str:
    """The name of the nearest titled part of the page around it, or else the page's."""
    outline = page.outline
    for outer in (index, *islice(outline.ancestors(index), _MOST_CLIMB)):
        length = outline.text_length(outer)
        if outer <= outline.body or length > max(500, outline.text_length(outline.body) / 2):
            break
        heading = heading_over(outline, outer, index)
        if heading is None and (
            length <= 2 * outline.text_length(index) or outline.tags[outer] == "table"
        ):
            heading = heading_before(outline, outer)
        heading = heading or heading_above(outline, outer)
        name = tidy(_wording(outline, heading)) if heading and heading < index else ""
        if _can_title(page, name) and not name.endswith("."):
            return name
        if (landmark := landmark_of(outline, [outer])) in ("Header", "Footer", "Navigation"):
            return landmark
    return topic_of_links(outline, index) or page_name(page)


def _is_label(outline: Outline, holder: int, text: str) -> bool:
    is_short = 3 < len(text) <= _LONGEST_LABEL and text.count(" ") < 4
    is_plain = not re.search(r"[\d|]|[.!?…]$", text)
    return is_short and is_plain and not _is_linked(outline, holder) and is_name(text)


def _is_linked(outline: Outline, index: int) -> bool:
    around = (index, *islice(outline.ancestors(index), 3))
    has_link = outline.tags[index] in HEADINGS and any(
        2 * outline.text_length(each) > outline.text_length(index)
        for each in outline.tagged("a", index, limit=3)
    )
    return has_link or any(outline.tags[each] == "a" for each in around)


def _look(outline: Outline, index: int) -> tuple[str, int, str]:
    classes = (outline.attributes[index].get("class") or "").split()
    return outline.tags[index], outline.depths[index], "".join(classes[:1])
