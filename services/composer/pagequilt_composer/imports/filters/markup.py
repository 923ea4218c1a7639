"""Filters on a web page."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from pagequilt.engine.content import read_content
from pagequilt.engine.following import Follows
from pagequilt.engine.html.outline import UNSEEN
from pagequilt.engine.html.page import Page, SelectorError
from pagequilt.engine.html.xpaths import XPaths
from pagequilt.engine.ignoring import MOST_PARTS, Part, encode_parts, parts_of, read_counted
from pagequilt.engine.products import find_product
from pagequilt.engine.values import read_values
from pagequilt.plurals import counted
from pagequilt.records.imports import Chain, Filter, Role, Wanted
from pagequilt_composer.clips.sizing import size_for
from pagequilt_composer.imports.filters import grouping
from pagequilt_composer.imports.filters.lines import lines_matching
from pagequilt_composer.imports.filters.results import NOTHING, Block, Outcome
from pagequilt_composer.imports.filters.syntax import alternatives, css_of, xpath_of
from pagequilt_composer.imports.wording import filter_in_words

_OF_A_PRODUCT = re.compile(r"price|offers|availability", re.I)


@dataclass
class _Choice:
    element: int
    parts: list[Part] = field(default_factory=list)
    ignored: list[int] = field(default_factory=list)  # the elements of those parts
    follows: Follows | None = None
    role: Role = "any"
    is_list: bool = False


class Resolver:
    """For one watch. Elements are indexes into the page's outline."""

    def __init__(self, page: Page, wanted: Wanted, most_blocks: int) -> None:
        self._page, self._outline, self._xpaths = page, page.outline, XPaths(page)
        self._wanted, self._most_blocks = wanted, most_blocks
        self._outcome = Outcome()
        self._single: dict[int, _Choice] = {}  # each is all that its filter names
        self._several: set[int] = set()
        self._bare: list[Block] = []  # a stock line that has no element

    def resolve(self) -> Outcome:
        if not self._wanted.picks:
            self._single[self._outline.body] = _Choice(self._outline.body)
            self._outcome.came.append(filter_in_words([]))
        for chain in self._wanted.picks:
            try:
                self._outcome.came.append(self._take(chain))
            except SelectorError as error:
                self._outcome.leave(filter_in_words(chain), str(error))
        choices = self._choices()
        self._apply_ignored(choices)
        self._outcome.blocks = [*map(self._block, choices), *self._bare]
        return self._outcome

    def fit(self, selectors: list[str]) -> Outcome:
        """For blocks that were picked by hand, in place of the filters. One block for each."""
        nodes = map(self._page.select, selectors)
        choices = [_Choice(self._outline.index_of(n), role=self._role_of(n)) for n in nodes]
        self._apply_ignored([*choices])  # a copy, since it drops those that lie in an ignored part
        self._outcome.blocks = [self._block(each) for each in choices]
        return self._outcome

    def _role_of(self, node: LexborNode) -> Role:
        if not any(chain[0].kind == "product" for chain in self._wanted.picks):
            return "any"
        values = read_values(self._page, node, read_content(self._page, node))
        figures = [each for each in values.figures or () if each.sign or not values.stock]
        return "price" if figures else "stock"

    def _apply_ignored(self, choices: list[_Choice]) -> None:
        for each in self._wanted.ignore if choices else ():
            self._ignore(each, choices)

    def _take(self, chain: Chain) -> str:
        """Note what it names, and say so."""
        if on_data := [each for each in chain if each.kind not in ("css", "xpath")]:
            if not (on_data[0].kind == "product" or _OF_A_PRODUCT.search(on_data[0].expression)):
                raise SelectorError("It reads JSON, and this is a web page.")
            return self._take_product()
        count, reason = 0, NOTHING
        for last in alternatives(chain[-1]):
            matches = self._matches([*chain[:-1], last])
            found = self._seen_among(matches)
            count += len(found)
            if matches and not found:
                reason = "It names only what a visitor does not see, such as a script."
            if any(each.skip or each.most for each in chain):
                self._single |= {each: _Choice(each, follows="place") for each in found}
            elif len(found) == 1:
                element = grouping.list_around_one(self._outline, found[0])
                self._single[element] = _Choice(element)
            else:
                self._several.update(found)
        if not count:
            raise SelectorError(reason)
        return f"{filter_in_words(chain)}: {counted(count, 'element')}"

    def _take_product(self) -> str:
        product = find_product(self._page)
        facts = {"price": product.price, "stock": product.stock} if product else {}
        roles: list[Role] = [role for role in ("price", "stock") if facts.get(role)]
        for role in roles:
            if (fact := facts[role]) and fact.node.is_text_node:
                self._bare = [Block(self._page.selector_of(fact.node), (1, 1), role=role)]
            elif fact:
                element = self._outline.index_of(fact.node)
                self._single.setdefault(element, _Choice(element, role=role))
        if not roles:
            raise SelectorError("The page shows no one product with a price or its stock.")
        if len(roles) == 1:
            lacking = "stock" if roles == ["price"] else "price"
            self._outcome.leave(
                f"The {lacking}", "The page does not show it. Pick it when it does."
            )
        return f"The {' and '.join(roles)}, as the page shows"

    def _select(self, each: Filter) -> list[LexborNode]:
        if each.kind == "xpath":
            return self._xpaths.select(xpath_of(each.expression))
        return self._page.select_all(css_of(each.expression))

    def _matches(self, chain: Chain) -> list[int]:
        outline, found = self._outline, [0]
        for each in chain:
            within = {at for outer in found for at in range(outer, outline.ends[outer])}
            matches = sorted(within.intersection(map(outline.index_of, self._select(each))))
            found = grouping.outermost(outline, matches[each.skip :][: each.most or None])
        return found

    def _seen_among(self, elements: list[int]) -> list[int]:
        """A hidden element counts only if nothing shown was named, as in a closed tab."""
        outline, body = self._outline, self._outline.body
        inside = [each or body for each in elements if not each or outline.holds(body, each)]
        inside = [each for each in inside if outline.tags[each] not in {*UNSEEN, "meta", "link"}]
        return [each for each in inside if outline.is_shown(each)] or [
            each for each in inside if read_content(self._page, outline.nodes[each]).text
        ]

    def _choices(self) -> list[_Choice]:
        outline = self._outline
        named = grouping.outermost(outline, [*self._single, *self._several])
        if not self._single and len(named) > 1:
            # Items that differ in their markup are still one list, if they have a holder nearby.
            is_near = outline.tags[grouping.holder_of(outline, named)] not in ("body", "main")
            if is_near and (holder := self._holder(named)):
                return [holder]
        lists, alone = grouping.lists_among(outline, [e for e in named if e not in self._single])
        choices = [self._single[each] for each in named if each in self._single]
        choices += map(_Choice, alone)
        is_fixed = False
        for items in lists:
            holder = self._holder(items)
            is_fixed |= holder is None
            choices += [holder] if holder else map(_Choice, items)
        is_clashing = len({each.element for each in choices}) < len(choices)
        if len(choices) > self._most_blocks or is_clashing:
            if holder := self._holder(named):
                return [holder]
            why = "There are too many to follow one by one, so all that is around them counts too."
            self._outcome.leave("Following just those elements", why)
            return [_Choice(grouping.holder_of(outline, named))]
        if is_fixed:
            self._outcome.leave(
                "Elements that come later", "Those of today are followed one by one."
            )
        return sorted(choices, key=lambda each: each.element)

    def _holder(self, elements: list[int]) -> _Choice | None:
        """A block in which only these count."""
        choice = _Choice(grouping.holder_of(self._outline, elements), is_list=True)
        rest = grouping.rest_of(self._outline, choice.element, elements)
        return choice if rest is not None and self._add_parts(choice, rest) else None

    def _add_parts(self, choice: _Choice, elements: list[int]) -> bool:
        """False, and nothing is added, unless exactly these elements would be ignored."""
        outline, page = self._outline, self._page
        ignored = grouping.outermost(outline, [*choice.ignored, *elements])
        if ignored == choice.ignored:
            return True
        block, nodes = outline.nodes[choice.element], [outline.nodes[each] for each in ignored]
        with suppress(SelectorError):
            parts = parts_of(page, block, nodes, "") + [p for p in choice.parts if not p.signature]
            if choice.is_list:  # what one item has today, such as "Sold out", another has tomorrow
                parts = [replace(p, repeats=p.repeats or bool(p.kind.path)) for p in parts]
            meant = read_content(page, block, {node.mem_id for node in nodes})
            read, _ = read_counted(page, block, encode_parts(parts))
            if len(parts) <= MOST_PARTS and read.content.text == meant.text:
                choice.parts, choice.ignored = parts, ignored
                return True
        return False

    def _ignore(self, each: Filter, choices: list[_Choice]) -> None:
        outline, what = self._outline, f"Ignoring {each.expression[:120]}"
        is_about_lines, count = each.kind in ("text", "pattern"), 0
        try:
            on_page = [] if is_about_lines else self._matches([each])
        except SelectorError as error:
            return self._outcome.leave(what, str(error))
        kept = [c for c in choices if not any(outline.holds(at, c.element) for at in on_page)]
        if kept and len(kept) < len(choices):
            count, choices[:] = len(choices) - len(kept), kept
        for choice in choices:
            block = choice.element
            inside = lines_matching(outline, block, each) if is_about_lines else on_page
            inside = [at for at in inside if at != block and outline.holds(block, at)]
            shown = [at for at in inside if outline.is_shown(at) and outline.tags[at] not in UNSEEN]
            if not self._add_parts(choice, shown):
                return self._outcome.leave(what, f"A block ignores {MOST_PARTS} kinds of part.")
            count += len(shown)
            if each.kind == "css" and not on_page and len(choice.parts) < MOST_PARTS // 2:
                choice.parts.append(Part(css_of(each.expression)))  # it waits until it fits
        if count:
            self._outcome.came.append(f"{what}: {counted(count, 'part')}")
        elif each.kind == "css" and not on_page and not each.is_general:
            self._outcome.came.append(f"{what}, once the page has it")
        elif not each.is_general and not on_page:
            self._outcome.leave(what, "No part of the block holds just that at present.")
        return None

    def _block(self, choice: _Choice) -> Block:
        node = self._outline.nodes[choice.element]
        return Block(
            selector=self._page.selector_of(node),
            size=size_for(node.html or "") if choice.role == "any" else (1, 1),
            ignore=encode_parts(choice.parts),
            follows=choice.follows,
            role=choice.role,
        )
