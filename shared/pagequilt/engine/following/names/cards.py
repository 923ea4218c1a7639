"""Whether something is in one card of a list, so that it is not the page's own.

A product's page has cards of other products, and also lists its own sizes and formats. So more
counts as a card on a page that does not say that it is a product's.
"""

import re
from collections.abc import Callable
from itertools import islice

from pagequilt.engine.following.names.labels import MAX_CLIMB, labels_of
from pagequilt.engine.following.names.wording import has_price
from pagequilt.engine.following.spot import Spot
from pagequilt.engine.html.outline import HEADINGS, Outline

_MOST_CARD_RUNS = 25
_LONGEST_ENTRY = 2000  # characters
_MOST_SIBLINGS = 40
_LEAST_RESULTS = 3  # beside the one with the name
_NO_PAGE = re.compile(r"(?i)^#|^javascript:|\.(?:jpe?g|png|gif|webp|avif|pdf)(?:\?|$)")


def is_a_card(outline: Outline, index: int) -> bool:
    """On any page. It leads to a page of its own, or it and a twin have a picture and a price."""
    if not _is_small(outline, index):
        return False
    links = {each: to for each in outline.tagged("a", index) if (to := _target(outline, each))}
    for link in (e for e in links if outline.text_starts[e] <= outline.text_starts[index] + 2):
        if outline.tags[outline.parents[link]] in HEADINGS:
            return True
        is_named = any(outline.text_length(e) for e in links if links[e] == links[link])
        if is_named and outline.count("img", link):
            return True

    def is_pictured(each: int) -> bool:
        is_alike = _classes(outline, each)[:1] == _classes(outline, index)[:1]
        is_anothers = _is_small(outline, each) and not outline.count("h1", each)
        return is_alike and is_anothers and outline.count("img", each) > 0

    return bool(links) and _priced_twins(outline, index, is_pictured) > 0


def is_in_a_list(price: Spot, holds_name: Callable[[int], bool]) -> bool:
    """On a page that may be a list of plans or of products: its entry has a title, as others do."""
    outline = price.outline
    entries = [each.item.top for each in labels_of(price) if each.role == "item" and each.item]
    around = islice(outline.ancestors(price.elements[-1]), MAX_CLIMB)
    entries += [each for each in around if _is_one_of_headed(outline, each)]
    # The rows of one offer, such as "RRP", "Price" and "You save", have labels and no titles.
    titled = (each for each in entries if ":" not in outline.text_of(each)[:24])
    return any(_is_one_of_many(outline, each, has_name=holds_name(each)) for each in titled)


def _is_one_of_many(outline: Outline, entry: int, *, has_name: bool) -> bool:
    """Among search results, one may have the page's title for its name."""
    if has_name and outline.count("h1", entry) == outline.count("h1") > 0:
        return False
    return _priced_twins(outline, entry, lambda _: True) >= (_LEAST_RESULTS if has_name else 1)


def _is_one_of_headed(outline: Outline, index: int) -> bool:
    def is_headed(each: int) -> bool:
        is_alike = _classes(outline, each) == classes
        return is_alike and sum(outline.count(tag, each) for tag in HEADINGS) == 1

    classes = _classes(outline, index)
    return bool(classes) and _priced_twins(outline, index, is_headed) > 1


def _priced_twins(outline: Outline, index: int, fits: Callable[[int], bool]) -> int:
    """How many siblings with its tag fit and have a price, as it does itself."""

    def counts(each: int) -> bool:
        is_fit = outline.tags[each] == outline.tags[index] and fits(each)
        is_short = is_fit and outline.text_length(each) < _LONGEST_ENTRY
        return is_short and has_price(outline.text_of(each))

    if not index or not counts(index):
        return 0
    siblings = islice(outline.children(outline.parents[index]), _MOST_SIBLINGS)
    return sum(counts(each) for each in siblings if each != index)


def _is_small(outline: Outline, index: int) -> bool:
    return 1 < outline.text_ends[index] - outline.text_starts[index] <= _MOST_CARD_RUNS


def _classes(outline: Outline, index: int) -> list[str]:
    return (outline.attributes[index].get("class") or "").split()


def _target(outline: Outline, link: int) -> str:
    target = (outline.attributes[link].get("href") or "").strip()
    return "" if _NO_PAGE.search(target) else target
