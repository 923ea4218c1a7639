"""The elements that hold the lines which another tool would ignore by their text."""

import re

from pagequilt.engine.html.outline import INLINE, Outline
from pagequilt.records.imports import Filter

_WITHIN_A_LINE = INLINE | {"td", "th", "time", "img", "code", "sub", "del", "ins", "s", "label"}


def lines_matching(outline: Outline, block: int, each: Filter) -> list[int]:
    """Only elements that hold one line or less, so that nothing else is ignored with it."""
    text = " ".join(each.expression.split())
    pattern = re.compile(each.expression if each.kind == "pattern" else f"(?i){re.escape(text)}")
    found, index = [], block + 1
    while index < outline.ends[block]:
        inner = range(index + 1, outline.ends[index])
        if outline.hides(index):
            index = outline.ends[index]
        elif all(outline.tags[at] in _WITHIN_A_LINE for at in inner):
            runs = outline.raw_texts[outline.text_starts[index] : outline.text_ends[index]]
            lines = {outline.text_of(index), " ".join("".join(runs).split())}
            if runs and any(map(pattern.search, lines)):
                found.append(index)
            index = outline.ends[index]
        else:
            index += 1
    return found
