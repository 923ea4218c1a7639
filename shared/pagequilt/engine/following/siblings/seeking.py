"""Finding a block's counterpart on a page: one, or one in each item."""

import re
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from pagequilt.engine.following.answers import Found
from pagequilt.engine.following.matching import follow
from pagequilt.engine.following.names.model import Name
from pagequilt.engine.following.names.subject import front_of
from pagequilt.engine.following.names.wording import count_prices
from pagequilt.engine.following.siblings.descending import Descent
from pagequilt.engine.following.siblings.markup import (
    are_alike,
    beside,
    look_of,
    marks_of,
    opening_of,
    setting_of,
)
from pagequilt.engine.following.siblings.model import Level, Template
from pagequilt.engine.following.signature import Signature
from pagequilt.engine.html.nodes import elements_in
from pagequilt.engine.html.page import Page

# How much of the markup around a hook must be as it was. An id says more than a class does.
_AROUND_A_CLASS, _AROUND_AN_ID = 0.7, 0.3
_FADING = 0.7  # of the weight of each level further out
_MAX_ANCHORS = 3  # more are the cards of a list
_MAX_AROUND = 12  # levels
_PAGE, _BOXES = ("html", "body"), ("div", "span", "section")
_ITEMS = frozenset({"li", "article", "aside", "nav", "footer"})  # a new one holds something else
_OF_AN_OFFER = frozenset({"button", "form", "select", "table", "dl", "img"})
_MAX_HEADINGS = 20
_NOT_FOUND = re.compile(
    r"(?i)\W*(?:oops\W*|sorry\W*|error\W*)?(?:(?:404|410|500|503)\W*)?"
    r"(?:404|error|internal server error|service unavailable|(?:\w+ ){0,2}not found"
    r"|\w+ nicht gefunden|\w+ (?:introuvable|non trouvée?|no encontrad[ao]|non trovat[ao]"
    r"|não encontrad[ao]|niet gevonden|не найден[аo]?))\W*(?:404\W*)?"
)


def find_counterpart(page: Page, signature: Signature) -> LexborNode | None:
    """None if the page lacks the block, or is a page of another kind."""
    template = signature.latest.template
    if template is None:
        return _without_its_subject(page, signature)
    descent = Descent(page, template)
    for start, at in _starts(page, template, 0):
        if block := descent.through(start, at):
            return block if _is_same_kind(page, template, block) else None
    return _by_its_label(page, signature, template)


def find_in_items(
    page: Page, template: Template, level: int
) -> list[tuple[LexborNode, LexborNode]]:
    """Each item that has the block, with that block. `level` is the items' own."""
    descent = Descent(page, template)
    for start, top in _starts(page, template, level + 1):
        items = [start]
        for at in range(top - 1, level - 1, -1):
            items = [each for outer in items for each in descent.resembling(elements_in(outer), at)]
            items = items if at == level else _of_its_list(items, template.levels[at])
        if found := [(item, block) for item in items if (block := descent.through(item, level))]:
            return found
    return []


def is_a_products(page: Page, template: Template) -> bool:
    """Whether the page says so as the example did, or else sets its heading in the same markup."""
    if template.is_product:
        return front_of(page).is_product
    headings = page.dom.css(template.heading[:2]) if template.heading else []
    return template.heading in map(setting_of, headings[:_MAX_HEADINGS])


def _of_its_list(boxes: list[LexborNode], level: Level) -> list[LexborNode]:
    """A grid's rows are all alike, but a column at the side has a class of its own."""
    if level.telling:
        return [each for each in boxes if not marks_of(each).isdisjoint(level.telling)]
    return boxes


def _starts(page: Page, template: Template, lowest: int) -> Iterator[tuple[LexborNode, int]]:
    """Elements that a level may be, to walk down from. The root costs no search."""
    levels = template.levels
    if levels[-1].tag == "html" and page.dom.root and lowest < len(levels):
        yield page.dom.root, len(levels) - 1
    for at, level in islice(enumerate(levels), lowest, None):
        if level.hook and level.hook[1:].encode() in page.dom.raw_html:
            anchors = page.dom.css(level.hook)
            least = _AROUND_AN_ID if level.hook[0] == "#" else _AROUND_A_CLASS
            for anchor in anchors if len(anchors) <= _MAX_ANCHORS else ():
                if _kept_around(anchor, levels[at + 1 :]) >= least:
                    yield anchor, at


def _kept_around(anchor: LexborNode, levels: tuple[Level, ...]) -> float:
    """How much of the markup around it is as it was. New markup tells more than lost markup."""
    around: list[tuple[str, frozenset[str]]] = []
    while len(around) < _MAX_AROUND and (parent := anchor.parent) and parent.is_element_node:
        around.append((parent.tag or "", marks_of(anchor := parent)))
    known = [(each.tag, frozenset(each.marks)) for each in levels[:_MAX_AROUND]]
    if not _ITEMS.isdisjoint({tag for tag, _ in around} - {tag for tag, _ in known}):
        return 0.0
    ours, theirs = (
        [(tag, marks) for tag, marks in each if tag not in _PAGE and (marks or tag not in _BOXES)]
        for each in (known, around)
    )
    if not (ours and theirs):
        return float(not ours and not theirs)
    same = [[tag == other and are_alike(tag, a, b) for other, b in theirs] for tag, a in ours]
    return min(_share([*map(any, same)]) ** 0.5, _share([*map(any, zip(*same, strict=True))]))


def _share(kept: list[bool]) -> float:
    weights = [_FADING**at for at in range(len(kept))]
    return sum(weight for weight, is_kept in zip(weights, kept, strict=True) if is_kept) / sum(
        weights
    )


def _is_same_kind(page: Page, template: Template, block: LexborNode) -> bool:
    """Every page has a heading and a paragraph, an error page and a category's too."""
    near = template.levels[:3]
    if template.kind == "price" or any(each.caption and each.caption.is_firm for each in near):
        return True
    if template.is_hidden:
        return True
    heading = block if block.tag == "h1" else page.dom.css_first("h1")
    if heading and _NOT_FOUND.fullmatch(opening_of(heading, 60)):
        return False
    if template.is_product and any(each.tag in ("h1", "h2") for each in near):
        return front_of(page).is_product
    telling = {look for look in template.company if "." in look or look in _OF_AN_OFFER}
    if template.fact and telling:
        return _has_company(block, telling) and not _heads_a_list(block, telling)
    return not template.company or _has_company(block, {*template.company})


def _has_company(node: LexborNode, wanted: set[str]) -> bool:
    while (parent := node.parent) and parent.is_element_node:
        if not wanted.isdisjoint(map(look_of, beside(node))):
            return True
        node = parent
    return False


def _heads_a_list(node: LexborNode, company: set[str]) -> bool:
    """Whether some of what stood beside a product's name has given way to several prices."""
    while not (siblings := beside(node)) and node.parent:
        node = node.parent
    looks = [*map(look_of, siblings)]
    new = (each for each, look in zip(siblings, looks, strict=True) if look not in company)
    return not company <= {*looks} and any(count_prices(opening_of(e, 400)) > 1 for e in new)


def _by_its_label(page: Page, signature: Signature, template: Template) -> LexborNode | None:
    """Another template for the same kind of thing still prints "ISBN:" before the number."""
    labels = [each for name in signature.names[:1] for each in name.labels if each.role == "label"]
    if not (labels and template.is_product and template.kind != "price"):
        return None
    is_said = labels[0].text.encode() in page.dom.raw_html and front_of(page).is_product
    return _without_its_subject(page, signature) if is_said else None


def _without_its_subject(page: Page, signature: Signature) -> LexborNode | None:
    """Ordinary following, by a name that keeps its label and column, but not whose it is."""
    latest, name = signature.latest, None
    for named in signature.names[:1]:
        labels = tuple(each for each in named.labels if each.role in ("label", "column"))
        name = Name(named.form, labels, named.suffices)
    unnamed = replace(latest, name=name, labels=(), witnesses=[])
    (answer,) = follow(page, [replace(signature, latest=unnamed, picked=name)], learning=False)
    return answer.node if isinstance(answer, Found) else None
