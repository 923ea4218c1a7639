"""Blocks that are offered whatever the model says, because their markup leaves no doubt."""

from pagequilt.engine.segmentation.features import Layout
from pagequilt.engine.segmentation.parts import Part

# Containers outside lists and tables. The model has seen no page this plain.
_SMALL_PAGE = 16
_FEW = 12  # look-alike siblings; more are a list
_BOXES = frozenset({"division", "section", "article", "frame", "form", "list", "table"})
_ROWS = frozenset({"list", "table", "paragraph", "heading", "link"})


def evident_parts(layout: Layout) -> set[Part]:
    boxes = {part for part in layout.parts if _is_box(layout, part)}
    is_small = len(boxes) <= _SMALL_PAGE and not _is_laid_out_by_table(layout)
    return {
        part
        for part in layout.parts
        if _is_data_table(layout, part)
        or _is_section(layout, part)
        or (is_small and _stands_alone(layout, part, boxes))
    }


def _is_box(layout: Layout, part: Part) -> bool:
    traits = layout.traits[part]
    return bool(traits.groups & _BOXES) and not traits.inside & _ROWS and traits.alike <= _FEW


def _is_laid_out_by_table(layout: Layout) -> bool:
    outline = layout.outline
    return any(outline.count("table", table) > 1 for table in outline.tagged("table"))


def _is_data_table(layout: Layout, part: Part) -> bool:
    outline, index = layout.outline, part.elements[0]
    return (
        "table" in layout.traits[part].groups
        and outline.count("table", index) == 1
        and outline.count("th", index) > 1
        and outline.count("tr", index) > 1
    )


def _is_section(layout: Layout, part: Part) -> bool:
    traits = layout.traits[part]
    return (
        "section" in traits.groups
        and traits.titled
        and traits.level <= 2
        and not traits.inside & {"frame", "article", "item"}
        and not part.is_most_of(layout.root)
    )


def _stands_alone(layout: Layout, part: Part, boxes: set[Part]) -> bool:
    traits = layout.traits[part]
    if traits.inside & {"frame"} or traits.alike > _FEW:
        return False
    if traits.titled and part.parent and not traits.inside & {"table"}:
        return not any(
            child in boxes and layout.traits[child].titled for child in part.children
        ) or not part.is_most_of(layout.root)
    if part not in boxes or any(
        child in boxes and child.is_most_of(part) for child in part.children
    ):
        return False
    return traits.level <= 1 and (
        part.parent is not None or bool(traits.groups & {"list", "table"})
    )
