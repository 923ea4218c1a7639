"""What each node is: its tags, its heading, and how it stands among its siblings."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass

from pagequilt.engine.html.outline import HEADINGS, Outline
from pagequilt.engine.html.tree import IndexNode

NO_HEADING = 7
_TAG_GROUPS = {
    "division": {"div", "center"},
    "list": {"ul", "ol", "dl", "menu"},
    "item": {"li", "dd", "dt"},
    "table": {"table"},
    "row": {"tr"},
    "cell": {"td", "th"},
    "paragraph": {"p", "blockquote", "pre", "address"},
    "heading": HEADINGS,
    "link": {"a"},
    "form": {"form", "fieldset"},
    "section": {"section", "aside", "main"},
    "article": {"article"},
    "frame": {"header", "footer", "nav"},
}
_GROUP_OF = {tag: group for group, tags in _TAG_GROUPS.items() for tag in tags}


@dataclass(slots=True)
class Traits:
    groups: frozenset[str]  # of its tags
    inside: frozenset[str] = frozenset()  # and of its ancestors' tags
    template: str = ""  # equal for siblings made from one template
    alike: int = 1  # siblings from its template, itself included
    level: int = 0  # how many times the page splits above it
    headings: int = 0
    heading: int = NO_HEADING  # the rank of the heading that it starts with
    title_length: int = 0  # of that heading
    rivals: int = 0  # further headings of that rank or a higher one
    titled: bool = False  # it starts with a heading that covers all the rest of it


def traits_of(outline: Outline, nodes: list[IndexNode]) -> dict[IndexNode, Traits]:
    headings = sorted(
        index for tag in HEADINGS for index in outline.tagged(tag) if outline.text_length(index)
    )
    up_to_rank = {tag: [each for each in headings if outline.tags[each] <= tag] for tag in HEADINGS}
    found: dict[IndexNode, Traits] = {}
    for node in nodes:
        index = node.index
        end = outline.ends[index]
        tags = [outline.tags[each] for each in node.elements]
        groups = frozenset(
            _GROUP_OF.get(tag, "division" if "-" in tag else "other") for tag in tags
        )
        classes = (outline.attributes[index].get("class") or "").split(maxsplit=1)
        traits = found[node] = Traits(groups, template=".".join([tags[0], *classes[:1]]))
        if node.parent:
            above = found[node.parent]
            traits.inside = above.inside | above.groups
            traits.level = above.level + (not node.is_most_of(node.parent))
        at = bisect_left(headings, index)
        traits.headings = bisect_left(headings, end) - at
        # One run of text may come first: a date, a section's name or a picture's credit.
        if traits.headings and outline.text_starts[headings[at]] - outline.text_starts[index] <= 1:
            tag = outline.tags[headings[at]]
            traits.heading, traits.title_length = int(tag[1]), outline.text_length(headings[at])
            traits.rivals = (
                bisect_left(up_to_rank[tag], end) - bisect_left(up_to_rank[tag], index) - 1
            )
            traits.titled = traits.title_length < node.text_length and not traits.rivals
    templates = Counter((node.parent, traits.template) for node, traits in found.items())
    for node, traits in found.items():
        traits.alike = templates[node.parent, traits.template]
    return found
