"""Blocks that are offered whatever the model says, because their markup leaves no doubt."""

from dataclasses import dataclass

from pagequilt.engine.html.tree import IndexNode
from pagequilt.engine.segmentation.features import LONG_LIST, Layout
from pagequilt.engine.segmentation.headings import heading_before
from pagequilt.engine.segmentation.traits import Traits

_SMALL_PAGE = 16  # boxes; the model was fitted to few pages this plain
_SHALLOW = 6  # elements deep; more is the work of a template, as the model knows them
_TINY_PAGE = 30  # nodes, however deep
_FEW = 12  # look-alike siblings; more are a list
_LISTS = frozenset({"list", "table"})
_BOXES = _LISTS | {"division", "section", "article", "frame", "form"}
_CLOSED = _LISTS | {"frame", "form", "paragraph", "heading", "link"}  # what they hold is no box


@dataclass(frozen=True)
class Evident:
    blocks: set[IndexNode]
    fragments: set[IndexNode]  # rows and bare headings, which are no blocks


def find_evident(layout: Layout) -> Evident:
    nodes, outline = layout.nodes, layout.outline
    tests = (_is_data_table, _is_long_list, _is_section, _is_list_under_heading)
    blocks = {node for node in nodes if any(test(layout, node) for test in tests)}
    boxes = {node for node in nodes if _is_box(layout, node)}
    if (
        sum(bool(box.text_children) for box in boxes) > _SMALL_PAGE
        or (len(nodes) > _TINY_PAGE and any(outline.depths[box.index] > _SHALLOW for box in boxes))
        or any(_holds_blocks(layout, each) for each in outline.tagged("table"))
    ):
        return Evident(blocks, set())
    blocks |= {box for box in boxes if _stands_alone(layout, box, boxes)}
    return Evident(blocks, {node for node in nodes if _is_fragment(layout, node)} - boxes)


def _holds_blocks(layout: Layout, table: int) -> bool:
    """Whether a table lays out the page."""
    count = layout.outline.count
    return count("table", table) > 1 or any(count(tag, table) for tag in ("p", "ul", "h2", "br"))


def _is_fragment(layout: Layout, node: IndexNode) -> bool:
    traits = layout.traits[node]
    is_row = bool(traits.inside & _LISTS) and not traits.titled and not traits.groups & _LISTS
    return is_row or "heading" in traits.groups


def _is_data_table(layout: Layout, node: IndexNode) -> bool:
    outline, index = layout.outline, node.index
    return (
        "table" in layout.traits[node].groups
        and outline.count("table", index) == 1
        and outline.count("th", index) > 1
        and outline.count("tr", index) > 1
    )


def _is_long_list(layout: Layout, node: IndexNode) -> bool:
    rows = sum(
        child.text_length for child in node.text_children if layout.traits[child].alike > LONG_LIST
    )
    return rows > layout.root.text_length / 4


def _is_list_under_heading(layout: Layout, node: IndexNode) -> bool:
    """In a run of headings and text, as a wiki's, no box stands around a section."""
    outline = layout.outline
    return (
        outline.tags[node.index] in ("ul", "ol")
        and len(node.text_children) > 1
        and node.parent is not None
        and layout.link_text(node) < 0.6
        and (heading := heading_before(outline, node.index)) is not None
        and outline.tags[heading] == "h2"
        and outline.count("h2", node.parent.index) > 2
    )


def _is_sectioning(traits: Traits) -> bool:
    is_one_of_several = traits.titled and traits.heading <= 2 and traits.alike > 1
    return "section" in traits.groups or ("division" in traits.groups and is_one_of_several)


def _is_section(layout: Layout, node: IndexNode) -> bool:
    traits = layout.traits[node]
    return (
        _is_sectioning(traits)
        and traits.titled
        and traits.level <= 2
        and not traits.inside & {"frame", "article", "item"}
        and not any(
            _is_sectioning(layout.traits[child]) and child.is_most_of(node)
            for child in node.text_children
        )
    )


def _is_box(layout: Layout, node: IndexNode) -> bool:
    traits = layout.traits[node]
    if traits.alike > _FEW or traits.inside & _CLOSED:
        return False
    if traits.groups & _BOXES:
        return True
    # A lone paragraph is a block where nothing but headings divides the page.
    return "paragraph" in traits.groups and traits.alike <= 4 and _is_open(layout, node.parent)


def _is_open(layout: Layout, node: IndexNode | None) -> bool:
    """Whether it is the page or its main area, rather than a box on it."""
    if node is None:
        return False
    tags = {layout.outline.tags[each] for each in node.elements}
    return ("main" in tags or "body" in tags) and not tags & {"section", "article", "aside"}


def _stands_alone(layout: Layout, box: IndexNode, boxes: set[IndexNode]) -> bool:
    traits = layout.traits[box]
    inner = [child for child in box.text_children if child in boxes]
    if traits.groups & _LISTS and _is_open(layout, box):
        return True
    if _is_open(layout, box) or box.parent is None:
        return not inner and not _is_open(layout, box)
    if traits.titled:
        return not any(layout.traits[each].titled and each.is_most_of(box) for each in inner)
    if any(each.is_most_of(box) for each in inner):
        return False
    if _is_open(layout, box.parent) or (traits.alike > 1 and len(box.text_children) > 1):
        return traits.level <= 3
    return traits.level <= 1 and not layout.traits[box.parent].titled
