"""Declarative shadow roots, put where a browser shows them."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagequilt.engine.css.sheets import SHADOW_MARK

SHADOW_ROOT = "template[shadowrootmode]"


def flatten_shadow_roots(dom: LexborHTMLParser) -> None:
    """Give each host its shadow tree as children, with its own children in their slots."""
    templates, unslotted = dom.css(SHADOW_ROOT), []
    for template in templates:  # grows as nested roots come to light
        host = template.parent
        if host is None:
            continue
        light = [child for child in host.iter(include_text=True) if child.mem_id != template.mem_id]
        shadow = list(template.template_fragments()[0].iter(include_text=True))
        slots: dict[str, LexborNode] = {}
        for top in shadow:
            for node in top.traverse():
                if node.is_element_node:
                    node.attrs[SHADOW_MARK] = ""
                    if node.tag == "slot":
                        slots.setdefault(node.attrs.get("name") or "", node)
                    elif node.tag == "template" and "shadowrootmode" in node.attrs:
                        templates.append(node)
            template.insert_before(top, move=True)
        unslotted += _fill(slots, light)
        unslotted.append(template)
    for node in unslotted:
        node.decompose(recursive=False)


def _fill(slots: dict[str, LexborNode], light: list[LexborNode]) -> list[LexborNode]:
    """Move each child to its slot. Returns what a browser would not show."""
    fallbacks = {name: list(slot.iter(include_text=True)) for name, slot in slots.items()}
    unshown = []
    for child in light:
        name = (child.attrs.get("slot") or "") if child.is_element_node else ""
        if name in slots:
            unshown += fallbacks.pop(name, [])
            slots[name].insert_child(child, move=True)
        else:
            unshown.append(child)
    return unshown
