"""The declarations that hide an element or strike it out, and those that undo that."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from pagequilt.engine.css.placement import is_suspect, may_put_away, placings_of

STRIKE = "text-decoration"
VISIBILITY = "visibility"
OPACITY = "opacity"
INDENT = "text-indent"
PLACEMENT = "placement"  # no property: it marks a rule that may close a drawer or a fold

_FAR_AWAY = r"-(?:\d{4,}|999)(?:px|r?em)|-\d{3}r?em"
# For each property, the values with which it takes effect.
_EFFECTIVE = {
    name: re.compile(values)
    for name, values in {
        "display": "none",
        VISIBILITY: "hidden|collapse",
        "content-visibility": "hidden",
        OPACITY: r"0(?:\.0*)?%?",
        "clip": r"rect\((?:[\s,]*[01](?:px)?){4}\s*\)",
        "clip-path": r"inset\(\s*(?:50|100)%\s*\)",
        "left": _FAR_AWAY,
        "right": _FAR_AWAY,
        "top": _FAR_AWAY,
        INDENT: _FAR_AWAY,
        STRIKE: r".*\bline-through\b.*",
    }.items()
}
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_DECLARATION = re.compile(
    rf";\s*({'|'.join(_EFFECTIVE)}|animation)(?:-line|-name)?\s*:([^;!]*)(!\s*important)?"
)
_FADES_IN = re.compile(r";\s*(?:-webkit-)?(?:transition|transform|animation)[\w-]*\s*:")


class Effect(NamedTuple):
    property: str
    is_on: bool  # off undoes a weaker declaration of the same property
    important: bool
    value: str = ""  # of a placing, for which `is_on` means that it is suspect


class Declared(NamedTuple):
    effects: tuple[Effect, ...]
    placings: tuple[Effect, ...]  # what `placement.py` needs


@lru_cache(maxsize=2048)
def declared_in(declarations: str) -> Declared:
    """For a rule's body or a `style` attribute, in order."""
    text = f";{declarations}".lower()
    if "/*" in text:
        text = _COMMENT.sub("", text)
    effects = []
    for name, value, important in _DECLARATION.findall(text):
        value = value.strip()
        if name == "animation":
            if value != "none":  # it may end in full view
                effects.append(Effect(OPACITY, False, bool(important)))
        elif value not in ("inherit", "unset") or name != VISIBILITY:
            is_on = bool(_EFFECTIVE[name].fullmatch(value))
            is_on = is_on and not (name == OPACITY and _FADES_IN.search(text))
            effects.append(Effect(name, is_on, bool(important)))
    placings = tuple(
        Effect(name, is_suspect(name, value), important, value)
        for name, value, important in placings_of(text)
    )
    if any(each.is_on for each in placings) and may_put_away(values_of(placings)):
        effects.append(Effect(PLACEMENT, True, False))
    return Declared(tuple(effects), placings)


def values_of(placings: Iterable[Effect]) -> dict[str, str]:
    """Of two values of a property, the later counts."""
    return {each.property: each.value for each in placings}
