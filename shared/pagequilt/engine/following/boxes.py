"""The element in which a value stood, which often outlasts the value's own."""

from collections.abc import Sequence

from selectolax.lexbor import LexborNode

from pagequilt.engine.following.hallmarks import best_claim
from pagequilt.engine.following.names.claims import Verdict
from pagequilt.engine.following.shortcut import look_of
from pagequilt.engine.following.signature import Signature, Step
from pagequilt.engine.following.spot import spots_of
from pagequilt.engine.html.nodes import elements_in
from pagequilt.engine.html.page import Page

_MOST_RESTYLED = 2  # elements on the way whose classes tell a state, as "sold-out" does
_MOST_BOXES = 60


def boxes_at(page: Page, route: Sequence[Step]) -> list[LexborNode]:
    """The elements at the end of such a route. In a list, each entry has one."""
    nodes, restyled = [page.outline.nodes[0]], 0
    for step in route:
        families = [elements_in(node) for node in nodes[:_MOST_BOXES]]
        nodes = [child for each in families for child in each if look_of(child) == step.look]
        if not nodes and (restyled := restyled + 1) <= _MOST_RESTYLED:
            nodes = [each[step.place] for each in families if len(each) == step.siblings]
    return nodes[:_MOST_BOXES]


def own_box(page: Page, signature: Signature, nodes: list[LexborNode]) -> LexborNode | None:
    """The only one of them, or the only one with the name of the block's card or row."""
    names = signature.names
    if any(label.binds and label.role == "item" for name in names for label in name.labels):
        spots = (spots_of(page).at(page.outline.index_of(each)) for each in nodes)
        claims = zip(nodes, (best_claim(names, spot) for spot in spots), strict=True)
        nodes = [node for node, claim in claims if claim.verdict is Verdict.BEARS]
    return nodes[0] if len(nodes) == 1 else None
