"""Find the parts of a block again, or say that they are lost."""

from functools import cached_property

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from pagequilt.engine.following import Found, follow
from pagequilt.engine.html.page import Page, SelectorError
from pagequilt.engine.ignoring import kinds
from pagequilt.engine.ignoring.choosing import choose_parts, described, parts_inside
from pagequilt.engine.ignoring.kinds import Nodes
from pagequilt.engine.ignoring.model import Part
from pagequilt.engine.ignoring.wording import could_follow, text_of, worded_in, wording, wording_of

MIN_CONFIDENCE = 0.8  # more than a block needs: a wrong part would silence what counts
_MOST_CHECKED = 20  # of the elements of a part that repeats


class Finder:
    def __init__(self, page: Page, block: LexborNode, counted_before: str) -> None:
        """`counted_before` is the text of the block's last version, without its parts."""
        self.nodes: dict[int, LexborNode] = {}
        self._page = page
        self._block = block
        self._counted_before = counted_before

    def find(self, part: Part) -> list[Part]:
        """Add the part's elements to `nodes`, and return what is now known of it."""
        if part.signature is None:
            return self._by_selector(part)
        # Like the matcher's own shortcut: markup that is as it was needs no survey of the page.
        marked = self._by_markup(part)
        nodes = self._with_same_wording(part, marked)
        if not part.repeats and len(nodes) > 1:
            nodes = [node for node in nodes if part.kind.by_wording and _is_worded_as(part, node)]
        is_as_before = any(node.mem_id == each.mem_id for node in nodes[:1] for each in marked)
        nodes = nodes or self._by_signature(part)
        if not nodes:
            return [replace(part, count=0)]
        self.nodes |= {node.mem_id: node for node in nodes}
        known = None if part.is_imported else part.signature
        if not is_as_before and (anew := described(self._page, self._block, nodes, known)):
            return [replace(anew, repeats=anew.repeats or part.repeats)]
        selector = (
            part.selector if part.repeats else kinds.selector_for(self._block, nodes[:1], part.kind)
        )
        return [replace(part, selector=selector, text=text_of(nodes[0]), count=len(nodes))]

    def _by_selector(self, part: Part) -> list[Part]:
        """One that was named before there was a snapshot waits for the first that it fits."""
        try:
            nodes = parts_inside(self._page, self._block, part.selector)
            parts = choose_parts(self._page, self._block, part.selector)
        except SelectorError:
            return [part]
        self.nodes |= {node.mem_id: node for node in nodes}
        return parts

    def _by_markup(self, part: Part) -> list[LexborNode]:
        block, kind = self._block, part.kind
        ways = (
            kinds.with_step(block, kind.own) if kind.own else [],
            kinds.along(block, kind.path),
            *(kinds.along(block, [*kind.path[:-1], step]) for step in kind.variants),
            kinds.in_column(block, kind.column) if kind.column else [],
        )
        found = {n.mem_id: n for nodes in ways if not self._counted(part, nodes) for n in nodes}
        return [node for node in found.values() if kind.column or _could_be(part, node)]

    def _with_same_wording(self, part: Part, nodes: list[LexborNode]) -> list[LexborNode]:
        if not part.kind.by_wording:
            return nodes
        ids = {node.mem_id for node in nodes}
        worded = {each.mem_id: each for each in worded_in(self._block, part.wordings)}
        return [*nodes, *(each for each in worded.values() if not kinds.is_within(each, ids))]

    def _by_signature(self, part: Part) -> list[LexborNode]:
        assert part.signature
        try:
            (answer,) = follow(self._page, [part.signature], learning=False)
        except Exception:
            if not part.is_imported:
                raise
            return []  # it came from a file, and must not cost the block its reading
        if not isinstance(answer, Found) or answer.confidence < MIN_CONFIDENCE:
            return []
        if (node := answer.node).is_text_node:
            return []  # only an element can be left out
        if not (kinds.is_within(node.parent, {self._block.mem_id}) and _could_be(part, node)):
            return []
        nodes = kinds.repeats_of(self._block, node)[1] if part.repeats else [node]
        return [] if self._counted(part, nodes) else nodes

    def _counted(self, part: Part, nodes: Nodes) -> bool:
        """Whether these say what counted last time, and so have only taken the part's place."""
        wordings = [wording_of(node) for node in nodes[:_MOST_CHECKED]]
        if not wordings or any(each in part.wordings for each in wordings):
            return False
        counted = [each for each in wordings if each and f" {each} " in self._wording_before]
        return 2 * len(counted) > len(wordings)

    @cached_property
    def _wording_before(self) -> str:
        return f" {wording(self._counted_before)} "


def _is_worded_as(part: Part, node: LexborNode) -> bool:
    return wording_of(node) in part.wordings


def _could_be(part: Part, node: LexborNode) -> bool:
    """An element that still has the part's classes may say anything."""
    own = part.kind.own.classes if part.kind.own else ()
    has_classes = bool(own) and {*own} <= {*kinds.classes_of(node)}
    return has_classes or could_follow(part.wordings, wording_of(node))
