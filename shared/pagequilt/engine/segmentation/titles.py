"""A lasting name for a block: what it is, and never what it says today."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from pagequilt.engine.following import Follows
from pagequilt.engine.following.names.subject import front_of
from pagequilt.engine.following.names.vocabulary import MONTHS
from pagequilt.engine.following.names.wording import (
    has_price,
    has_words,
    is_figure,
    is_time,
    uncounted,
)
from pagequilt.engine.formats import ConvertedPage
from pagequilt.engine.html.outline import HEADINGS, Outline
from pagequilt.engine.html.page import Page
from pagequilt.engine.segmentation.fact_titles import fact_title
from pagequilt.engine.segmentation.headings import (
    equals_of,
    first_heading,
    heading_above,
    heading_before,
    own_heading,
)
from pagequilt.engine.segmentation.kinds import is_in_frame
from pagequilt.engine.segmentation.landmarks import landmark_of, wrappers_of
from pagequilt.engine.segmentation.nouns import (
    is_headline_link,
    noun_for,
    rubric_of,
    topic_of_links,
)
from pagequilt.engine.segmentation.wording import LETTER, ORNAMENTS, lines_of
from pagequilt.engine.shortening import shorten

MAX_TITLE = 60  # characters
_LONGEST_LABEL = 32  # characters of words that no markup sets apart as a name
_LONGEST_PAGE_NAME = 40
_MOST_LISTED = 3
_MOST_CLIMB = 8
_SPACE_BEFORE_STOP = re.compile(r" (?=[,.:;](?: |$))|\xad")
# From where a heading tells the date or the time, or what to press.
_PASSING = re.compile(
    r"(?:\b(?:as o[fn]|(?:last )?updated|for|on|of|stand|vom|am|du)\b[ :]*)?"
    rf"(?:\b\d\d?:\d\d|\b\d\d?[/.]\d\d?[/.]20\d\d|\b20\d\d-\d\d-|\b\d\d?\.? (?:{MONTHS})\b"
    rf"|\b(?:{MONTHS}) \d\d?\b|\(?\bclick (?:here|to)\b).*",
    re.I,
)
_RATE = re.compile(r"[\d., ]*[A-Za-z]{1,4}/[a-z]{1,3}")  # such as "12 km/h", or its unit alone
_FILE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif)$", re.I)
_AMOUNT = re.compile(r"(?<!\S)[-+~]?\d[\d.,:/]*[kKM%+]?(?: ?%)?(?!\S)")


def title_of(page: Page, node: LexborNode, follows: Follows | None = None) -> str:
    if isinstance(page, ConvertedPage) and (declared := page.title_of(node)):
        return shorten(declared, MAX_TITLE)
    index = page.outline.index_of(node)
    if fact := fact_title(page, index, follows):
        return _joined(*fact)
    if name := next(filter(_is_name, map(_tidy, _names(page, index))), None):
        return shorten(name, MAX_TITLE)
    return _joined(_section_of(page, index), noun_for(page, index))


def told_apart(page: Page, index: int, title: str) -> str:
    """For a block whose title another has too."""
    noun = noun_for(page, index)
    if noun == "picture" and page.outline.text_length(index):
        return title  # its words are all on controls
    if noun in ("figures", "prices", "products") and own_heading(page.outline, index) is not None:
        return title  # a card's few numbers do not say what it is
    return title if ": " in title or "…" in title or title.lower() == noun else _joined(title, noun)


def listed(names: Iterable[str]) -> str:
    """The first few that fit."""
    wanted = [*islice(dict.fromkeys(filter(_is_name, map(_tidy, names))), _MOST_LISTED + 1)]
    count = min(len(wanted), _MOST_LISTED)
    while count > 1 and len(", ".join(wanted[:count])) >= MAX_TITLE:
        count -= 1
    return ", ".join(each.rstrip(".") for each in wanted[:count]) + "…" * (len(wanted) > count)


def _joined(owner: str, what: str) -> str:
    """ "Dune: price". The owner gives way, so that two facts of one product still differ."""
    what = shorten(_tidy(what), MAX_TITLE // 2 if owner else MAX_TITLE)
    if {what, f"{what}s"} & {*owner.lower().split()} or (what == "text" and owner.endswith("?")):
        return shorten(_tidy(owner), MAX_TITLE)
    if not owner:
        return what[:1].upper() + what[1:]
    return f"{shorten(_tidy(owner), MAX_TITLE - len(what) - 2)}: {what}"


def _tidy(name: str) -> str:
    name = _PASSING.sub("", uncounted(" ".join(name[: 4 * MAX_TITLE].split())))
    return _SPACE_BEFORE_STOP.sub("", name).strip(f"{ORNAMENTS},-")


def _is_name(text: str) -> bool:
    is_a_value = is_time(text) or has_price(text) or _RATE.fullmatch(text)
    return bool(LETTER.search(text)) and has_words(text) and not is_a_value


def _names(page: Page, index: int) -> Iterator[str]:
    """What the page calls it, the best first. Any may be empty."""
    outline = page.outline
    if index in (0, outline.body):
        yield front_of(page).title
        yield _page_name(page) or "Whole page"
    wrappers = wrappers_of(outline, index)
    landmark = landmark_of(outline, wrappers)
    if landmark in ("Header", "Footer", "Cookie notice", "Breadcrumbs"):
        yield landmark
    yield _wording(outline, own_heading(outline, index))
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
        is_name = len(alt) <= _LONGEST_PAGE_NAME  # a longer one describes today's picture
        yield alt if is_name and not _FILE.search(alt) else ""
    yield from _inner_names(outline, index)
    yield outline.attributes[index].get("title") or ""
    if outline.text_length(index) > 0.8 * outline.text_length(outline.body):
        yield _page_name(page)


def _spoken_name(page: Page, index: int) -> str:
    """What a screen reader calls it."""
    attributes = page.outline.attributes[index]
    if re.fullmatch(r"[\w-]+", id := attributes.get("aria-labelledby") or ""):
        for label in page.dom.css(f'[id="{id}"]')[:1]:
            at = page.outline.index_of(label)
            return "" if is_headline_link(page.outline, at) else page.outline.text_of(at)
    return attributes.get("aria-label") or ""


def _inner_names(outline: Outline, index: int) -> Iterator[str]:
    """The headings, column names or labels of its parts, which outlast their contents."""
    lines = list(lines_of(outline, index))
    if not lines:
        return
    for table in outline.tagged("table", index, limit=1):
        if outline.holds(table, lines[0][0]):
            yield _wording(outline, _heading_of_box(outline, index))
            section = _tidy(_wording(outline, heading_above(outline, index)))
            if _is_name(section) and len(section) <= _LONGEST_LABEL:
                return  # that says more than its columns do
            for row in outline.tagged("tr", table, limit=1):
                yield listed(_wording(outline, each) for each in outline.tagged("th", row))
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
    if rest and not is_one_of_several and _is_label(outline, holder, lead):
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
    if heading is None or is_headline_link(outline, heading):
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
        heading = own_heading(outline, outer)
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
        heading = own_heading(outline, outer)
        if heading is None and (
            length <= 2 * outline.text_length(index) or outline.tags[outer] == "table"
        ):
            heading = heading_before(outline, outer)
        heading = heading or heading_above(outline, outer)
        name = _tidy(_wording(outline, heading)) if heading and heading < index else ""
        if _is_name(name) and not name.endswith("."):
            return name
        if (landmark := landmark_of(outline, [outer])) in ("Header", "Footer", "Navigation"):
            return landmark
    return topic_of_links(outline, index) or _page_name(page)


def _page_name(page: Page) -> str:
    front, site = front_of(page), page.dom.css_first("meta[property='og:site_name']")
    firsts = [(text, agrees) for node, text, agrees in front.headings if node.tag == "h1"]
    names = [text for text, agrees in firsts if agrees]
    names += [site.attributes.get("content") or ""] if site and not front.is_product else []
    names += [*front.titles, *(text for text, _ in firsts[:1] if len(firsts) == 1)]
    usable = [name.removeprefix("www.") for name in map(_tidy, names) if _is_name(name)]
    return next((name for name in usable if len(name) <= _LONGEST_PAGE_NAME), "".join(usable[:1]))


def _is_label(outline: Outline, holder: int, text: str) -> bool:
    is_short = 3 < len(text) <= _LONGEST_LABEL and text.count(" ") < 4
    is_plain = not re.search(r"\d|[.!?…]$", text)
    return is_short and is_plain and not _is_linked(outline, holder) and _is_name(text)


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
