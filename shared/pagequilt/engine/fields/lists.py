"""Picked fields in each item of a list."""

from collections.abc import Mapping

from pagequilt.engine.fields.likes import extract_like
from pagequilt.engine.fields.model import Field
from pagequilt.engine.fields.reading import read_field
from pagequilt.engine.following import Signature
from pagequilt.engine.following.siblings.seeking import find_in_items
from pagequilt.engine.html.page import Page

Row = dict[str, Field]


def is_in_a_list(signature: Signature) -> bool:
    template = signature.latest.template
    return template is not None and template.item is not None


def extract_each(page: Page, signatures: Mapping[str, Signature]) -> list[Row]:
    """A row for each item of the list in which the fields were picked.

    A field that was picked outside the list, such as the page's heading, is in every row.
    """
    templates = {name: each.latest.template for name, each in signatures.items()}
    listed = {name: each for name, each in templates.items() if each and each.item is not None}
    # A card may hold a list of its own. The outermost item is the one that all fields share.
    depth = min((len(each.levels) - (each.item or 0) for each in listed.values()), default=0)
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
