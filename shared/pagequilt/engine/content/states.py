"""What markup tells a reader without a word: an icon's label, a strike, a greyed button."""

from collections.abc import Mapping

from selectolax.lexbor import LexborNode

HIDDEN = "hidden"
# Linked stylesheets are not known here. Text under such a class may well be shown, so it is still
# read; but a class that comes or goes is how a server switches "Sold out" on and off.
VEILED = "hidden by a class"
VEILS = frozenset({"hidden", "hide", "d-none", "is-hidden", "u-hidden", "invisible"})
STRIKES = frozenset({"del", "s", "strike"})
_CONTROLS = frozenset({"button", "fieldset", "input", "option", "select"})
# Their labels repeat what their targets or values say.
_NOT_ICONS = frozenset({"a", "area", "iframe", "img", "input", "textarea"})


def state_of(tag: str, attributes: Mapping[str, str | None], classes: list[str]) -> str | None:
    """What holds for the text inside an element."""
    if not VEILS.isdisjoint(classes):
        return VEILED
    if tag in STRIKES:
        return "struck out"
    return "disabled" if tag in _CONTROLS and "disabled" in attributes else None


def icon_label(node: LexborNode, tag: str, attributes: Mapping[str, str | None]) -> str | None:
    """The name of an element that has no words of its own, such as a status light or stars."""
    label = attributes.get("aria-label") or attributes.get("title")
    if not label or tag in _NOT_ICONS:
        return None
    is_wordless = all(not (each.text_content or "").strip() for each in node.traverse(True))
    return label if is_wordless else None
