"""Picked fields in each item of a list."""

from collections.abc import Iterable, Mapping

from pagequilt.engine.fields.likes import extract_like
from pagequilt.engine.fields.model import Field
from pagequilt.engine.fields.reading import read_field
from pagequilt.engine.following import Signature
from pagequilt.engine.following.siblings.model import Template
from pagequilt.engine.following.siblings.seeking import find_in_items
from pagequilt.engine.html.page import Page

Row = dict[str, Field]


def is_in_an_item(signature: Signature) -> bool:
    template = signature.latest.template
    return template is not None and template.item is not None


def are_of_a_list(signatures: Mapping[str, Signature]) -> bool:
    """Whether all were plainly picked in one item of a list, and not in a table of details."""
    templates = [t for each in signatures.values() if (t := each.latest.template)]
    if len(templates) < len(signatures) or any(t.item is None or t.fact for t in templates):
        return False
    depth = _depth_of_items(templates)
    items = {each.levels[len(each.levels) - depth] for each in templates}
    is_a_detail = any(each.caption and each.caption.is_firm for each in items)
    is_one_item = len({(each.place, each.marks) for each in items}) == 1
    is_repeated = all(each.repeats > 1 for each in items)
    return is_one_item and is_repeated and not (is_a_detail or templates[0].is_product)


def _depth_of_items(templates: Iterable[Template]) -> int:
    """A card may hold a list of its own. The outermost item is the one that all fields share."""
    return min((len(each.levels) - (each.item or 0) for each in templates), default=0)


def extract_each(page: Page, signatures: Mapping[str, Signature]) -> list[Row]:
    """A row for each item of the list in which the fields were picked.

    A field that was picked outside the list, such as the page's heading, is in every row.
    """
    templates = {name: each.latest.template for name, each in signatures.items()}
    listed = {name: each for name, each in templates.items() if each and each.item is not None}
    depth = _depth_of_items(listed.values())
    items: dict[int, Row] = {}
    for name, template in listed.items():
        for item, node in find_in_items(page, template, len(template.levels) - depth):
            if (field := read_field(page, node, template.kind)).selector:
                items.setdefault(page.outline.index_of(item), {})[name] = field
    if not items:
        return []
    common = extract_like(page, {n: each for n, each in signatures.items() if n not in listed})
    empty = dict.fromkeys(signatures, Field()) | common
    return [empty | row for row in _joined([items[index] for index in sorted(items)])]


def _joined(parts: list[Row]) -> list[Row]:
    """An item may be several elements in a row, such as a term and its definition."""
    lead = next(iter(parts[0]))
    with_lead = {name for part in parts if lead in part for name in part}
    rows: list[Row] = []
    for part in parts:
        if rows and with_lead.isdisjoint(part) and rows[-1].keys().isdisjoint(part):
            rows[-1] |= part
        else:
            rows.append(part)
    return rows
