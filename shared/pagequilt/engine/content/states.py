"""What markup tells a reader without a word: an icon's label, a strike, a greyed button."""

from collections.abc import Mapping

from selectolax.lexbor import LexborNode

HIDDEN = "hidden"
STRUCK = "struck out"
_CONTROLS = frozenset({"button", "fieldset", "input", "option", "select"})
# Their labels repeat what their targets or values say.
_NOT_ICONS = frozenset({"a", "area", "iframe", "img", "input", "textarea"})


def control_state(tag: str, attributes: Mapping[str, str | None]) -> str | None:
    return "disabled" if tag in _CONTROLS and "disabled" in attributes else None


def icon_label(node: LexborNode, tag: str, attributes: Mapping[str, str | None]) -> str | None:
    """The name of an element that has no words of its own, such as a status light or stars."""
    label = attributes.get("aria-label") or attributes.get("title")
    if not label or tag in _NOT_ICONS:
        return None
    is_wordless = all(not (each.text_content or "").strip() for each in node.traverse(True))
    return label if is_wordless else None
