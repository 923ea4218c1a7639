"""From scored parts to a nested set of blocks."""

from collections import defaultdict
from statistics import fmean

from pagequilt.engine.segmentation.evident import find_evident
from pagequilt.engine.segmentation.features import Layout
from pagequilt.engine.segmentation.parts import Part

MAX_BLOCKS = 100
MAX_NESTING = 3
# An F1 score gains from every guess whose chance is not far below half of that score.
_LEAST_CHANCE = 0.25
_EVIDENT_CHANCE = 0.5


def choose(layout: Layout, chances: dict[Part, float]) -> dict[Part, float]:
    """The chosen parts with their chances. No two are nearly the same."""
    chances = _evened_out(layout, chances)
    evident = find_evident(layout)
    chances |= dict.fromkeys(evident.fragments, 0.0)
    for part in evident.blocks:
        chances[part] = max(chances.get(part, 0), _EVIDENT_CHANCE)
    likely = [part for part, chance in chances.items() if chance >= _LEAST_CHANCE]
    likely.sort(key=lambda part: (part not in evident.blocks, -chances[part], part.elements[0]))

    depths: dict[Part, int] = {}
    for part in likely:
        around = [each for each in depths if each.holds(part, layout.outline)]
        inside = [each for each in depths if part.holds(each, layout.outline)]
        if (
            any(map(part.is_most_of, around))
            or any(each.is_most_of(part) for each in inside)
            or max([len(around), *map(depths.__getitem__, inside)]) >= MAX_NESTING
        ):
            continue
        depths |= {part: len(around) + 1, **{each: depths[each] + 1 for each in inside}}
        if len(depths) == MAX_BLOCKS:
            break
    if not depths and layout.root.length:
        return {layout.root: _EVIDENT_CHANCE}
    return {part: chances[part] for part in depths}


def _evened_out(layout: Layout, chances: dict[Part, float]) -> dict[Part, float]:
    """Siblings made from one template tend to be blocks together or not at all."""
    families = defaultdict(list)
    for part, chance in chances.items():
        families[part.parent, layout.traits[part].template].append(chance)
    means = {family: fmean(members) for family, members in families.items()}
    return {
        part: (chance + means[part.parent, layout.traits[part].template]) / 2
        for part, chance in chances.items()
    }
