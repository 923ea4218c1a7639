"""From a user's selectors to parts that can be followed."""

from collections import defaultdict
from collections.abc import Sequence

from selectolax.lexbor import LexborNode

from pagequilt.engine.following import Signature, learn, sample_of
from pagequilt.engine.html.page import Page, SelectorError
from pagequilt.engine.ignoring.kinds import Nodes, classes_of, is_within, kind_of, selector_for
from pagequilt.engine.ignoring.model import Part
from pagequilt.engine.ignoring.wording import text_of, wording_of

MOST_PARTS = 20  # of a block; one that repeats counts once
_MOST_WORDINGS = 8


def parts_inside(page: Page, block: LexborNode, selector: str) -> list[LexborNode]:
    """The outermost elements inside the block that a selector names."""
    inside = [node for node in page.select_all(selector) if is_within(node.parent, {block.mem_id})]
    if not inside:
        raise SelectorError(f"The selector {selector!r} matches nothing inside the block.")
    ids = {node.mem_id for node in inside}
    return [node for node in inside if not is_within(node.parent, ids)]


def choose_parts(page: Page, block: LexborNode, selector: str) -> list[Part]:
    """Several elements of one kind are one part, which then covers later items too."""
    return parts_of(page, block, parts_inside(page, block, selector), selector)


def parts_of(page: Page, block: LexborNode, nodes: Nodes, selector: str) -> list[Part]:
    """For elements that are found already. `selector` names them in a complaint."""
    if part := described(page, block, nodes):
        return [part]
    groups: defaultdict[object, list[LexborNode]] = defaultdict(list)
    for node in nodes:
        groups[node.tag, *classes_of(node)[:1]].append(node)
    parts: list[Part] = []
    for group in groups.values():
        whole = described(page, block, group)
        if len(parts) + (1 if whole else len(group)) > MOST_PARTS:
            raise SelectorError(
                f"The selector {selector!r} matches more than {MOST_PARTS} unlike parts. "
                "Name the same part of each item, or fewer parts."
            )
        parts += [whole] if whole else filter(None, (described(page, block, [n]) for n in group))
    return parts


def described(
    page: Page, block: LexborNode, nodes: Nodes, known: Signature | None = None
) -> Part | None:
    """None if the elements are not of one kind."""
    wordings = _wordings_of(nodes)
    if (kind := kind_of(block, nodes, wordings)) is None:
        return None
    repeats = len(nodes) > 1
    # The first item will be another by the time that its signature is needed.
    sample = sample_of(page, nodes[0], confirmed=not known, follows="place" if repeats else None)
    return Part(
        selector=selector_for(block, nodes, kind),
        signature=learn(known, sample),
        kind=kind,
        repeats=repeats,
        wordings=wordings,
        text=text_of(nodes[0]),
        count=len(nodes),
    )


def _wordings_of(nodes: Sequence[LexborNode]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(wording_of, nodes[:100])))[:_MOST_WORDINGS]
