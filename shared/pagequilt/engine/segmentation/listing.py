"""The list that a page exists for: a shop's goods, a wiki's recent changes, search results."""

from collections import Counter

from pagequilt.engine.following.names.wording import has_price
from pagequilt.engine.html.outline import Outline
from pagequilt.engine.html.tree import IndexNode
from pagequilt.engine.segmentation.features import Layout
from pagequilt.engine.segmentation.kinds import is_in_frame
from pagequilt.engine.segmentation.wording import is_dated

_LEAST_ENTRIES = 4
_LEAST_SHARE = 0.2  # of the page's text, its menus and what they hide included
_ENTRIES_READ = 12
_MOST_RUNS = 40  # of one entry
_LONGEST_FACT = 40  # characters


def main_listing(layout: Layout) -> int | None:
    """The largest run of look-alike entries, each with a link and a price or a time."""
    lengths: Counter[tuple[IndexNode, str]] = Counter()
    for node, traits in layout.traits.items():
        if node.parent and traits.alike >= _LEAST_ENTRIES:
            lengths[node.parent, traits.template] += node.text_length
    outline = layout.outline
    for (holder, template), length in lengths.most_common():
        if length < _LEAST_SHARE * layout.root.text_length:
            break
        alike = [each for each in holder.text_children if layout.traits[each].template == template]
        entries = [_is_entry(outline, each.index) for each in alike[:_ENTRIES_READ]]
        is_all_list = length > 0.7 * holder.text_length
        if is_all_list and 2 * sum(entries) > len(entries):
            index = holder.element(outline)
            return None if is_in_frame(outline, index) else index
    return None


def _is_entry(outline: Outline, index: int) -> bool:
    runs = outline.texts[outline.text_starts[index] : outline.text_ends[index]]
    facts = (run for run in runs if len(run) <= _LONGEST_FACT)
    return (
        1 < len(runs) <= _MOST_RUNS
        and outline.count("a", index) > 0
        and any(has_price(each) or is_dated(each) for each in facts)
    )
