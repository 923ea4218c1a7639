"""The parts of a page that could be components. Wrappers around the same text count as one."""

from dataclasses import dataclass, field

from pagequilt.engine.html.outline import Outline

_WHOLE_PAGE = frozenset({"html", "body", "main"})
_TABLE_PARTS = frozenset({"tbody", "thead", "tfoot", "tr", "td", "th"})
# Their insides are drawings or choices, not blocks.
_OPAQUE = frozenset({"svg", "math", "select", "textarea", "button", "pre", "datalist"})


@dataclass(eq=False, slots=True)
class Part:
    """Elements that hold exactly the same text, from the outermost inwards."""

    elements: list[int]
    parent: "Part | None" = field(repr=False)
    length: int  # characters of text
    children: "list[Part]" = field(default_factory=list, repr=False)

    def holds(self, other: "Part", outline: Outline) -> bool:
        return outline.holds(self.elements[0], other.elements[0])

    def is_most_of(self, outer: "Part") -> bool:
        """Whether a reader would take the two for the same block."""
        return self.length >= 0.8 * outer.length

    def element(self, outline: Outline) -> int:
        """The one to show: the outermost that can stand alone, as it holds the pictures too."""
        inside = [each for each in self.elements if outline.tags[each] not in _WHOLE_PAGE]
        inside = inside or self.elements[-1:]
        return next((each for each in inside if outline.tags[each] not in _TABLE_PARTS), inside[0])


def find_parts(outline: Outline) -> list[Part]:
    """In document order, from the whole body. What is hidden or has no text is left out."""
    index = outline.body
    root = Part([index], None, outline.text_length(index))
    parts, part_of = [root], {index: root}
    end, index = outline.ends[index], index + 1
    while index < end:
        length = outline.text_length(index)
        if not length or outline.hides(index):
            index = outline.ends[index]
            continue
        part = part_of[outline.parents[index]]
        if length == part.length:
            part.elements.append(index)
        else:
            parts.append(Part([index], part, length))
            part.children.append(parts[-1])
            part = parts[-1]
        part_of[index] = part
        index = outline.ends[index] if outline.tags[index] in _OPAQUE else index + 1
    return parts
