"""The declarations that hide an element or strike it out, and those that undo that."""

import re
from functools import lru_cache
from typing import NamedTuple

STRIKE = "text-decoration"
VISIBILITY = "visibility"
OPACITY = "opacity"

_FAR_AWAY = r"-(?:\d{4,}|999)(?:px|r?em)|-\d{3}r?em"
_NO_LENGTH = r"0(?:px|r?em)?"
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
        "transform": "(?!)",  # only that of a closed drawer
        "text-indent": _FAR_AWAY,
        "height": _NO_LENGTH,
        "max-height": _NO_LENGTH,
        STRIKE: r".*\bline-through\b.*",
    }.items()
}
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_DECLARATION = re.compile(
    rf";\s*({'|'.join(_EFFECTIVE)}|animation)(?:-line|-name)?\s*:([^;!]*)(!\s*important)?"
)
_FADES_IN = re.compile(r";\s*(?:-webkit-)?(?:transition|transform|animation)[\w-]*\s*:")
_CUTS_OFF = re.compile(r";\s*overflow(?:-y)?\s*:\s*(?:hidden|clip)")
# A box with no height but padding is the old way to keep a picture's proportions.
_PADDED = re.compile(r";\s*padding[\w-]*\s*:[^;]*[1-9(]")
_MOVING = ("left", "right", "transform")
_PLACING = re.compile(r";\s*(position|left|right|top|bottom|width)\s*:\s*([^;!\s]+)")
_SHIFT = re.compile(r"translate(?:x|3d|(y)|)\((?:(0)(?:px|%)?\s*,)?\s*(-?)1\d\d%")


class Effect(NamedTuple):
    property: str
    is_on: bool  # off undoes a weaker declaration of the same property
    important: bool


@lru_cache(maxsize=2048)
def effects_of(declarations: str) -> tuple[Effect, ...]:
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
            effects.append(Effect(name, _is_on(name, value, text), bool(important)))
    return tuple(effects)


def _is_on(name: str, value: str, declarations: str) -> bool:
    if not _EFFECTIVE[name].fullmatch(value):
        return name in _MOVING and _closes_drawer(name, value, declarations)
    if name == OPACITY:
        return not _FADES_IN.search(declarations)
    if name.endswith("height"):
        return bool(_CUTS_OFF.search(declarations)) and not _PADDED.search(declarations)
    return True


def _closes_drawer(name: str, value: str, declarations: str) -> bool:
    """Whether it puts a panel just beyond the edge of the window, or of the box that it fills."""
    if "position" not in declarations:
        return False
    place = dict(_PLACING.findall(declarations))
    is_fixed = place.get("position") == "fixed"
    if name != "transform":
        return is_fixed and value == f"-{place.get('width')}"
    if not (shift := _SHIFT.match(value)):
        return False
    is_vertical = bool(shift[1] or shift[2])
    near, far = ("top", "bottom") if is_vertical else ("left", "right")
    if place.get("position") == "absolute" and place.get("width") == "100%" and not is_vertical:
        return {place.get(near, "0"), place.get(far, "0")} <= {"0", "0px"}
    return is_fixed and place.get(near if shift[3] else far) in ("0", "0px")
