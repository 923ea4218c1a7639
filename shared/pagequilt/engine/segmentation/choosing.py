"""From scored nodes to a nested set of blocks."""

from collections import defaultdict
from statistics import fmean

from pagequilt.engine.html.tree import IndexNode
from pagequilt.engine.segmentation.evident import find_evident
from pagequilt.engine.segmentation.features import Layout

MAX_BLOCKS = 100
MAX_NESTING = 3
# Offering a block raises the expected F1 score if its chance is above about half of that score.
_LEAST_CHANCE = 0.25
_EVIDENT_CHANCE = 0.5


def choose(layout: Layout, chances: dict[IndexNode, float]) -> dict[IndexNode, float]:
    """The chosen nodes with their chances. No two are nearly the same."""
    chances = _evened_out(layout, chances)
    evident = find_evident(layout)
    chances |= dict.fromkeys(evident.fragments, 0.0)
    for node in evident.blocks:
        chances[node] = max(chances.get(node, 0), _EVIDENT_CHANCE)
    likely = [node for node, chance in chances.items() if chance >= _LEAST_CHANCE]
    likely.sort(key=lambda node: (node not in evident.blocks, -chances[node], node.index))

    depths: dict[IndexNode, int] = {}
    for node in likely:
        around = [each for each in depths if each.holds(node, layout.outline)]
        inside = [each for each in depths if node.holds(each, layout.outline)]
        if (
            any(map(node.is_most_of, around))
            or any(each.is_most_of(node) for each in inside)
            or max([len(around), *map(depths.__getitem__, inside)]) >= MAX_NESTING
        ):
            continue
        depths |= {node: len(around) + 1, **{each: depths[each] + 1 for each in inside}}
        if len(depths) == MAX_BLOCKS:
            break
    if not depths and layout.root.text_length:
        return {layout.root: _EVIDENT_CHANCE}
    return {node: chances[node] for node in depths}


def _evened_out(layout: Layout, chances: dict[IndexNode, float]) -> dict[IndexNode, float]:
    """Siblings made from one template tend to be blocks together or not at all."""
    families = defaultdict(list)
    for node, chance in chances.items():
        families[node.parent, layout.traits[node].template].append(chance)
    means = {family: fmean(members) for family, members in families.items()}
    return {
        node: (chance + means[node.parent, layout.traits[node].template]) / 2
        for node, chance in chances.items()
    }
