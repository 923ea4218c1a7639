"""Drawers and folded panels, which several declarations hide only together.

One rule may fix a panel to the window's edge, another give its width, and a third move it out. So
these are judged by their values after the cascade, and only where one of them is suspect.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import cycle
from math import isnan, nan
from typing import NamedTuple

from pagequilt.engine.css.media import DESKTOP_WIDTH

_LEAST_DRAWER = 100  # pixels; a smaller shift is a nudge
_USUAL_DRAWER = 200  # pixels
_LONGEST_VALUE = 400  # characters
_DECLARATION = re.compile(
    r";\s*(position|left|right|top|bottom|inset|width|(?:max-|min-)?height|margin-(?:left|right)"
    r"|transform|(?:--[\w-]*)?translate(?:-[xy])?|overflow(?:-[xy])?|padding(?:-top|-bottom)?"
    r"|flex(?:-grow)?|animation(?:-name)?)\s*:([^;!]*)(!\s*important)?"
)
_LENGTH = re.compile(r"(-?(?:\d+\.?\d*|\.\d+))(px|r?em|%|[dsl]?v[wh]|)")
_NEGATED = re.compile(r"calc\((?:-1\s*\*|0(?:px)?\s*-)\s*(.+)\)|calc\((.+?)\s*\*\s*-1\)")
_TRANSLATE = re.compile(r"translate(x|y|3d|)\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)")
# Tailwind's `transform` is always the same, and its variables hold the shift.
_BY_VARIABLE = re.compile(r"var\(--[\w-]*translate-[xy]\)|var\(--[\w-]*rotate")
_ZERO_HEIGHT = re.compile(r";\s*(?:max-)?height\s*:\s*0(?![.\d])")
_SIDES = ("top", "right", "bottom", "left")
_HEIGHTS = ("height", "max-height")
_MOVING = frozenset({*_SIDES, "margin-left", "margin-right", "x", "y"})
_ZEROS = frozenset({"0px", "0em", "0rem", "0%"})


class _Axis(NamedTuple):
    shift: str
    near: str
    far: str
    size: str
    window: int  # pixels


_ACROSS = _Axis("x", "left", "right", "width", DESKTOP_WIDTH)
_DOWN = _Axis("y", "top", "bottom", "height", 720)


def placings_of(declarations: str) -> Iterator[tuple[str, str, bool]]:
    """Each property, its value, and whether it is important. For a body as `effects.py` has it."""
    is_flat = bool(_ZERO_HEIGHT.search(declarations))
    for name, value, important in _DECLARATION.findall(declarations):
        for longhand, each in _longhands(name, value.strip()[:_LONGEST_VALUE], is_flat):
            yield longhand, "0" if each in _ZEROS else each, bool(important)


def is_suspect(name: str, value: str) -> bool:
    """Whether it may be the part of a drawer or a fold that takes it out of view."""
    if name in _HEIGHTS or name == "width":
        return value == "0"
    if name not in _MOVING or value == "0":
        return False
    length = _pixels(value, whole=_LEAST_DRAWER)
    is_forwards = name in ("x", "y") or value.endswith(("%", "vw", "vh"))
    return (abs(length) if is_forwards else -length) >= _LEAST_DRAWER or bool(_NEGATED.match(value))


def may_put_away(values: Mapping[str, str]) -> bool:
    """For one rule with a suspect. Most are for arrows and menus, and cost a check nothing."""
    position, is_flat = values.get("position", "fixed"), "0" in map(values.get, _HEIGHTS)
    if is_flat:
        return "propped" not in values and (values.get("width") != "0" or "overflow-y" in values)
    return position == "fixed" or (position == "absolute" and is_suspect("x", values.get("x", "0")))


def is_put_away(values: Mapping[str, str]) -> bool:
    """`values` are those of an element's placings that won."""
    if values.get("animation", "none") != "none":
        return False  # it may end in full view
    if _is_folded(values):
        return True
    if values.get("position") == "fixed":
        is_shut = values.get("width") == "0" and values.get("overflow-x") == "hidden"
        return is_shut or _is_outside(values, _ACROSS) or _is_outside(values, _DOWN)
    # The width of its box is not known, so this holds only for a panel that fills it.
    fills_box = values.get("position") == "absolute" and values.get("width") == "100%"
    is_flush = {values.get("left", "0"), values.get("right", "0")} <= {"0", "auto"}
    shift = values.get("x", "")
    return fills_box and is_flush and shift.endswith("%") and abs(_pixels(shift, whole=1)) >= 1


def _longhands(name: str, value: str, is_flat: bool) -> Iterator[tuple[str, str]]:
    """Shifts are `x` and `y`. What keeps a box of no height open is `propped` or `grows`."""
    if name in ("transform", "translate"):
        if not _BY_VARIABLE.search(value):
            yield from zip("xy", _shifts(name, value), strict=True)
    elif "translate" in name:
        yield from [(name[-1], value)] if name.endswith(("-x", "-y")) else []
    elif name == "inset":
        sides = value.split() or ["auto"]
        sides += sides[1:2] if len(sides) == 3 else []
        yield from zip(_SIDES, cycle(sides))
    elif name.startswith("overflow"):
        axes = value.replace("clip", "hidden").split() or [""]
        both = [("overflow-x", axes[0]), ("overflow-y", axes[-1])]
        yield from (each for each in both if each[0].startswith(name))
    elif name.startswith("padding"):
        # Padding in percent is the old way to keep a picture's proportions.
        upright = " ".join(value.split()[::2])
        is_meant = "%" in upright or "(" in upright or is_flat
        yield from [("propped", "yes")] if is_meant and re.search("[1-9(]", upright) else []
    elif name.startswith("flex"):
        yield from [("grows", "yes")] if re.match("[1-9]|auto", value) else []
    else:
        yield name.removesuffix("-name"), value


def _shifts(name: str, value: str) -> tuple[str, str]:
    if name == "translate":
        x, y, *_ = (*value.replace("none", "").split(), "0", "0")
        return x, y
    shifts = {"x": "0", "y": "0"}
    if re.search("rotate|matrix|var", _TRANSLATE.sub("", value)):
        return "?", "?"
    for axis, arguments in _TRANSLATE.findall(value):
        axes = axis if axis in shifts else "xy"
        shifts |= zip(axes, map(str.strip, arguments.split(",")), strict=False)
    return shifts["x"], shifts["y"]


def _is_folded(values: Mapping[str, str]) -> bool:
    is_flat = values.get("max-height") == "0" or (
        values.get("height") == "0" and "grows" not in values
    )
    is_propped = "propped" in values or values.get("min-height", "0") not in ("0", "auto")
    return is_flat and not is_propped and values.get("overflow-y") == "hidden"


def _is_outside(values: Mapping[str, str], axis: _Axis) -> bool:
    """Whether a fixed box lies beyond the window. A length that is not understood says no."""
    written = values.get(axis.size, "auto")

    def length(name: str, whole: float, size: float) -> float:
        negated = _NEGATED.fullmatch(value := values.get(name, "0"))
        if not negated:
            return _pixels(value, whole, axis.window)
        inner = negated[1] or negated[2]
        return -size if inner == written else -_pixels(inner, whole, axis.window)

    side = next((s for s in (axis.near, axis.far) if values.get(s, "auto") != "auto"), None)
    if side is None:
        return False  # it stands where the text around it has come to
    known = _pixels(written, axis.window, axis.window)
    pushed = -length(side, axis.window, nan)
    is_held = values.get(axis.far, "auto") != "auto" and side == axis.near
    if written == "auto" and axis is _ACROSS and pushed >= _USUAL_DRAWER and not is_held:
        known = pushed  # as wide as its words, and its author pushed it far enough for those
    for size in (1, axis.window) if isnan(known) else (known,):
        offset = length(side, axis.window, size) + length(f"margin-{side}", axis.window, size)
        start = offset if side == axis.near else axis.window - offset - size
        start += length(axis.shift, size, size)
        if not (start + size <= 0 or start >= axis.window):
            return False
    return True


def _pixels(value: str, whole: float, window: float = _LEAST_DRAWER) -> float:
    """`whole` is what 100% stands for. NaN for anything but a plain length."""
    if not (found := _LENGTH.fullmatch(value)):
        return nan
    number, unit = float(found[1]), found[2]
    if unit == "%" or "v" in unit:
        return number / 100 * (whole if unit == "%" else window)
    return number * 16 if "em" in unit else number
