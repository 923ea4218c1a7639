"""The parts that every page of a site has, as its markup names them."""

import re
from itertools import chain, takewhile

from pagequilt.engine.html.outline import Outline

_MAX_WRAPPERS = 20
_LANDMARKS = {
    "header": re.compile(r"header|banner|masthead|(?:site|page|global|main|top)[-_]*head(?:er)?"),
    "footer": re.compile(r"contentinfo|(?:(?:site|page|global|main)[-_]*)?foot(?:er)?"),
    "navigation": re.compile(r"(?:\w{0,8}[-_]*)(?:nav|navbar|navigation|menu)"),
    "sidebar": re.compile(r"complementary|side[-_]?bar"),
    "search": re.compile(r"search(?:[-_]?(?:box|form|bar))?"),
    "cookie notice": re.compile(
        r"[\w-]{0,12}cookies?[-_]*(?:banner|bar|consent|message|notice)|onetrust-consent-sdk"
    ),
    "breadcrumbs": re.compile(r"breadcrumbs?"),
}
FRAME = frozenset(name.capitalize() for name in _LANDMARKS)


def wrappers_of(outline: Outline, index: int) -> list[int]:
    """The element, and those inside it that hold all of its text."""
    length, wrappers = outline.text_length(index), [index]
    if length:
        owner = outline.text_owners[outline.text_starts[index]]
        inside = takewhile(index.__lt__, chain([owner], outline.ancestors(owner)))
        wrappers += reversed([each for each in inside if outline.text_length(each) == length])
    return wrappers[:_MAX_WRAPPERS]


def landmark_of(outline: Outline, wrappers: list[int]) -> str:
    for each in wrappers:
        attributes = outline.attributes[each]
        names = " ".join(attributes.get(name) or "" for name in ("role", "id", "class"))
        for name in (outline.tags[each], *names.lower().split()[:6]):
            for landmark, pattern in _LANDMARKS.items():
                if pattern.fullmatch(name) and _is_of_the_page(outline, each, landmark):
                    return landmark.capitalize()
    return ""


def _is_of_the_page(outline: Outline, index: int, landmark: str) -> bool:
    """Articles and boxes have headers and footers too."""
    first, last = outline.text_starts[outline.body], outline.text_ends[outline.body]
    if landmark == "header":
        if outline.tags[index] == "header" and outline.parents[index] == outline.body:
            return index == outline.tagged("header", limit=1)[0]
        return outline.text_starts[index] - first <= max(2, (last - first) // 20)
    if landmark == "footer":
        around = {outline.tags[each] for each in outline.ancestors(index)}
        if (
            outline.tags[index] == "footer"
            and not around & {"article", "section", "aside", "main", "li", "blockquote"}
            and outline.count("footer") == 1
        ):
            return True
        return last - outline.text_ends[index] <= max(2, (last - first) // 10)
    return True
