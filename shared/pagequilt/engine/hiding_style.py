"""The CSS declarations that hide an element, for readers that have no browser."""

import re

# Not `backface-visibility`, which sliders set on all that they show.
HIDING_STYLE = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|(?:content-)?visibility\s*:\s*hidden)", re.I
)
