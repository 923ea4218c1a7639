"""Declarative shadow roots, read as a browser lays them out."""

from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

_ROOTS = "template[shadowrootmode]"


class Scope(NamedTuple):
    """Inside a shadow root: the host's children that its slots have yet to take, by slot name."""

    unslotted: dict[str, list[LexborNode]]
    outer: "Scope | None"


def has_shadow_root(node: LexborNode) -> bool:
    """If not, `shown_children` is only a slower `iter` anywhere under this node."""
    return node.css_first(_ROOTS) is not None


def shown_children(
    node: LexborNode, scope: Scope | None = None
) -> Iterator[tuple[LexborNode, Scope | None]]:
    """The nodes laid out inside an element, each with the scope to pass on for its own children.

    A host shows its shadow root, and a `<slot>` shows the host's children assigned to it.
    """
    if scope and node.tag == "slot":
        assigned = scope.unslotted.pop(node.attributes.get("name") or "", None)
        if assigned:
            return ((child, scope.outer) for child in assigned)
    children = list(node.iter(include_text=True))
    root = next(filter(_is_shadow_root, children), None)
    if root is None:
        return ((child, scope) for child in children)
    inner = Scope({}, scope)
    for child in children:
        if child is not root and not child.is_comment_node:
            name = child.attributes.get("slot") if child.is_element_node else None
            inner.unslotted.setdefault(name or "", []).append(child)
    return ((child, inner) for child in root.template_fragments()[0].iter(include_text=True))


def _is_shadow_root(node: LexborNode) -> bool:
    mode = node.attributes.get("shadowrootmode") if node.tag == "template" else None
    return (mode or "").lower() in ("open", "closed")
