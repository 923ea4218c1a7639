"""From the elements that filters name to the blocks to follow. Elements are outline indexes.

Several alike are a list. Following each would miss the next one to come, so what holds them is
followed, and whatever else it holds is ignored.
"""

from collections import defaultdict
from collections.abc import Iterable

from pagequilt.engine.html.outline import Outline

_ITEMS = ("li", "tr")


def outermost(outline: Outline, elements: Iterable[int]) -> list[int]:
    found: list[int] = []
    for each in sorted(set(elements)):
        if not (found and outline.holds(found[-1], each)):
            found.append(each)
    return found


def holder_of(outline: Outline, elements: list[int]) -> int:
    """The smallest element around all of them, which are in order."""
    around = (elements[0], *outline.ancestors(elements[0]))
    return next(each for each in around if outline.holds(each, elements[-1]))


def lists_among(outline: Outline, elements: list[int]) -> tuple[list[list[int]], list[int]]:
    """The lists, and the elements that have no like. Lists with one holder are one."""
    alike: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for each in elements:
        alike[tuple(outline.tags[at] for at in (each, *outline.ancestors(each)))].append(each)
    lists: defaultdict[int, list[int]] = defaultdict(list)
    for group in alike.values():
        if len(group) > 1:
            lists[holder_of(outline, group)] += group
    alone = [group[0] for group in alike.values() if len(group) == 1]
    return [sorted(each) for each in lists.values()], alone


def list_around_one(outline: Outline, element: int) -> int:
    """A list with one item today may have two tomorrow."""
    parent = outline.parents[element]
    is_item = outline.tags[element] in _ITEMS and not outline.nodes[element].id
    is_alone = [*outline.children(parent)] == [element] if is_item else False
    is_list = is_alone and outline.tags[parent] in ("ul", "ol", "tbody")
    return parent if is_list else element


def rest_of(outline: Outline, holder: int, elements: list[int]) -> list[int] | None:
    """The largest parts of the holder that show something else. None if loose text does."""
    named, ways = set(elements), {holder}
    for each in elements:
        ways.update(at for at in outline.ancestors(each) if at > holder)
    ways -= named
    for run in range(outline.text_starts[holder], outline.text_ends[holder]):
        if outline.text_owners[run] in ways and any(map(str.isalnum, outline.texts[run])):
            return None
    return sorted(
        child
        for way in ways
        for child in outline.children(way)
        if child not in ways
        and child not in named
        and (outline.text_length(child) or outline.count("img", child))
        and outline.is_shown(child)
    )
