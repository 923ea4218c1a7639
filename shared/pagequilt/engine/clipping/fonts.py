"""The one file of each web font that a clip can use."""

import re

import tinycss2

from pagequilt.engine.clipping.vocabulary import names_in, range_words
from pagequilt.engine.css.declarations import Declaration, clean_declaration
from pagequilt.engine.css.selectors import unescaped

_FAMILY = re.compile(r"font-family\s*:([^;]*)", re.I)
_SOURCE = re.compile(r"""url\('[^']*'\)[^,]*|local\([^()]*\)""")
_RANGE = re.compile(r"u\+([0-9a-f?]{1,6})(?:-([0-9a-f]{1,6}))?", re.I)
_RANGES = re.compile(r"unicode-range\s*:([^;]*)", re.I)
_OBSOLETE = re.compile(r"\.eot\b|\.svg\b|embedded-opentype|format\(.svg")


def font_face(body: str, base: str, used: set[str]) -> str | None:
    """The @font-face rule, if the clip names its family and has characters in its range."""
    family, ranges = _FAMILY.search(body), _RANGES.search(body)
    if not family or not names_in(unescaped(family[1])) <= used:
        return None
    spans = _RANGE.findall(ranges[1]) if ranges else []
    if spans and all(used.isdisjoint(_words_of(*span)) for span in spans):
        return None
    # Text in a fallback font is better than none while the file loads.
    descriptors = {"font-display": "swap"}
    for node in tinycss2.parse_blocks_contents(_RANGES.sub("", body)):
        if declaration := clean_declaration(node, base):
            descriptors[declaration.name] = declaration.value
    if spans:
        descriptors["unicode-range"] = ",".join(f"U+{a}-{b}".rstrip("-") for a, b in spans)
    sources = [s for s in _SOURCE.findall(descriptors.get("src", "")) if not _OBSOLETE.search(s)]
    installed = [source for source in sources if source.startswith("local")]
    files = [source for source in sources if source.startswith("url")]
    smallest = sorted(files, key=lambda source: ("woff2" not in source, "woff" not in source))[:1]
    descriptors["src"] = ",".join(installed + smallest)
    return f"@font-face{{{';'.join(str(Declaration(*each)) for each in descriptors.items())}}}"


def _words_of(first: str, last: str) -> set[str]:
    low, high = int(first.replace("?", "0"), 16), int((last or first).replace("?", "f"), 16)
    return range_words(range(low >> 8, (min(high, 0x10FFFF) >> 8) + 1))
