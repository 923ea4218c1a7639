"""Learning the template around a block from one page."""

import re
from itertools import islice
from operator import itemgetter
from weakref import WeakKeyDictionary

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from pagequilt.engine.following.names.subject import front_of
from pagequilt.engine.following.names.wording import has_price, is_figure, is_price, is_time
from pagequilt.engine.following.showing import state_of
from pagequilt.engine.following.siblings.captions import caption_of
from pagequilt.engine.following.siblings.descending import LONG_LIST, Descent
from pagequilt.engine.following.siblings.markup import (
    are_alike,
    beside,
    look_of,
    marks_of,
    opening_of,
    setting_of,
    texts_in,
)
from pagequilt.engine.following.siblings.model import Kind, Level, Template
from pagequilt.engine.following.spot import spots_of
from pagequilt.engine.html.nodes import elements_in
from pagequilt.engine.html.outline import HEADINGS, UNSEEN
from pagequilt.engine.html.page import Page

MAX_LEVELS = 60
MAX_HOOKS = 3
MAX_FACT = 160  # characters; a longer text has no value of its own
MAX_COMPANY = 10

_PRICE_WORDS = 16  # characters beside a price, such as "incl. VAT", in a box that is still its own
_HOOK = re.compile(r"(?!.*\d{3})[A-Za-z_][A-Za-z0-9_-]*")
_FRAME = UNSEEN | {"header", "nav", "footer", "aside", "br", "hr", "link", "meta", "input"}

_Marked = list[tuple[LexborNode, frozenset[str]]]
# By page, since many blocks may be sampled from one long list.
_children: WeakKeyDictionary[Page, dict[tuple[int, str], _Marked]] = WeakKeyDictionary()


def template_of(page: Page, node: LexborNode) -> Template:
    state, chain, front = state_of(page, node), _chain(node), front_of(page)
    template = Template(
        (),
        _kind_of(node),
        is_struck=state == "struck",
        is_hidden=state == "hidden",
        company=_company_of(node),
        heading=setting_of(max(front.headings, key=itemgetter(2))[0]) if front.headings else "",
        is_product=front.is_product,
    )
    for each in chain:
        template = replace(template, levels=(*template.levels, _level(page, template, chain, each)))
    levels = _with_hooks(page, template.levels, chain)
    return replace(template, levels=levels, item=_item_level(levels, chain))


def _chain(node: LexborNode) -> list[LexborNode]:
    chain = [node]
    while len(chain) < MAX_LEVELS and (parent := chain[-1].parent) and parent.is_element_node:
        chain.append(parent)
    return chain


def _kind_of(node: LexborNode) -> Kind:
    text = opening_of(node, MAX_FACT)
    if len(text) > MAX_FACT or node.tag == "h1":
        return "price" if is_price(text) else "text"
    if has_price(text) and (is_price(text) or node.tag not in HEADINGS | {"a"}):
        return "price"
    said = text.rpartition(":")[2].strip()
    if is_figure(said) and not (is_time(text) and len(text) > 4):
        around = opening_of(node.parent, MAX_FACT) if node.parent else ""
        return "price" if is_price(around) and len(around) - len(text) < 10 else "figure"
    return "text"


def _level(page: Page, below: Template, chain: list[LexborNode], node: LexborNode) -> Level:
    at, tag, marks, parent = len(below.levels), node.tag or "", marks_of(node), node.parent
    if parent is None or tag in ("html", "body"):
        return Level(tag)  # their classes name the page
    marked = _marked_children(page, parent, tag)
    fitting = {each for each in {t for _, t in marked} if are_alike(tag, marks, each)}
    alike = [each for each, theirs in marked if theirs in fitting]
    others = {t for each, t in marked if t in fitting and each.mem_id != node.mem_id}
    level = Level(
        tag,
        tuple(sorted(marks)),
        telling=tuple(sorted(marks.difference(*others))) if others else (),
        caption=caption_of(page, node, chain[0], alike, below.levels),
        fills=all(each.fills for each in below.levels) and _fills(chain[0], parent, below.kind),
    )
    if len(alike) <= LONG_LIST:
        descent = Descent(page, replace(below, levels=(*below.levels, level)))
        alike = [each for each in alike if each.mem_id == node.mem_id or descent.through(each, at)]
    if level.telling:
        return replace(level, repeats=len(alike) - 1)
    place = [each.mem_id for each in alike].index(node.mem_id)
    return replace(level, place=place, count=len(alike), repeats=len(alike) - 1)


def _marked_children(page: Page, parent: LexborNode, tag: str) -> _Marked:
    known = _children.setdefault(page, {})
    if (key := (parent.mem_id, tag)) not in known:
        known[key] = [(each, marks_of(each)) for each in elements_in(parent) if each.tag == tag]
    return known[key]


def _fills(block: LexborNode, parent: LexborNode, kind: Kind) -> bool:
    text, around = opening_of(block, MAX_FACT), opening_of(parent, MAX_FACT)
    if kind != "price":
        return bool(text) and text == around and len(text) <= MAX_FACT
    rest = around.replace(text, "", 1)
    is_bare = len(rest) <= _PRICE_WORDS and not any(map(str.isdigit, rest))
    return is_bare and not parent.css_first("h1, h2, h3, h4, a")


def _with_hooks(
    page: Page, levels: tuple[Level, ...], chain: list[LexborNode]
) -> tuple[Level, ...]:
    """Hooks lead past changes further out. A class must not lead past a row's label."""
    survey, hooked, count = spots_of(page).survey, [*levels], 0
    labelled = [at for at, level in enumerate(levels[:4]) if level.caption and level.caption.rivals]
    for at, node in enumerate(chain):
        if count == MAX_HOOKS or node.tag in ("body", "html"):
            break
        named = node.attributes
        hooks = [(f"#{named.get('id') or ''}", f"id={named.get('id')}")]
        if all(row <= at for row in labelled):
            hooks += [(f".{name}", f".{name}") for name in (named.get("class") or "").split()]
        fit = (
            css for css, mark in hooks if _HOOK.fullmatch(css[1:]) and survey.mark_count(mark) == 1
        )
        if hook := next(fit, None):
            hooked[at], count = replace(levels[at], hook=hook), count + 1
    return tuple(hooked)


def _item_level(levels: tuple[Level, ...], chain: list[LexborNode]) -> int | None:
    """The nearest card or row. Failing that, whatever is repeated most."""
    repeated = [at for at, level in enumerate(levels) if level.repeats]
    for at in repeated:
        level = levels[at]
        is_a_field = level.telling or (level.caption and level.caption.is_firm)
        is_whole = (
            level.tag in ("li", "tr", "article") or len([*islice(texts_in(chain[at]), 2)]) > 1
        )
        if is_whole and not is_a_field and level.tag not in ("td", "span"):
            return at
    return max(
        repeated, key=lambda at: (levels[at].tag != "td", levels[at].repeats, at), default=None
    )


def _company_of(node: LexborNode) -> tuple[str, ...]:
    """The looks of the elements beside it or its wrappers, which tell a kind of page."""
    looks: dict[str, None] = {}
    while len(looks) < 2 and (parent := node.parent) and parent.is_element_node:
        if looks and parent.tag == "body":
            break
        looks |= dict.fromkeys(look_of(each) for each in beside(node) if each.tag not in _FRAME)
        node = parent
    return tuple(looks)[:MAX_COMPANY]
