"""The part of a page's CSS that can apply to a clip, parsed and sanitised."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import tinycss2

from pagequilt.engine.clipping.fonts import font_face
from pagequilt.engine.clipping.vocabulary import (
    Selector,
    names_in,
    ranges_in,
    read_selectors,
)
from pagequilt.engine.css.declarations import Declaration, clean_declaration, clean_tokens
from pagequilt.engine.css.rules import GROUPING_RULES, Rule, split_rules
from pagequilt.engine.css.selectors import nested_in, unescaped
from pagequilt.engine.css.sheets import Sheet

_PRINT_ONLY = re.compile(r"@media\s+(?:only\s+)?print\b[^,]*", re.I)
_NAMED_AT_RULE = re.compile(r"@(keyframes|property|counter-style)\s+([\w-]+)", re.I)
_NAMING_PROPERTIES = ("font", "animation", "list-style", "content")


class Styled(NamedTuple):
    """A style rule with its nesting undone."""

    conditions: tuple[str, ...]
    selectors: tuple[str, ...]
    declarations: tuple[Declaration, ...]


class Pruned(NamedTuple):
    layers: list[str]  # statements that fix the order of cascade layers
    rules: list[Styled]
    definitions: list[tuple[tuple[str, ...], str]]  # fonts, animations and the like in use


# The blocks of one page, and their later versions, are styled from the same sheets. The cache is
# bounded by size, since it counts against the memory cap of the worker's next page.
_CACHED_CHARACTERS = 2_000_000
_recent: dict[str, list[tuple[Rule, tuple[Selector, ...]]]] = {}


def _rules_of(css: str) -> list[tuple[Rule, tuple[Selector, ...]]]:
    """Each with its selectors, of which an at-rule has none."""
    rules = _recent[css] = _recent.pop(css, []) or [
        (rule, () if rule.prelude.startswith("@") else read_selectors(rule.prelude))
        for rule in split_rules(css)
    ]
    while len(_recent) > 200 or sum(map(len, _recent)) > _CACHED_CHARACTERS:
        del _recent[next(iter(_recent))]
    return rules


def selected_on(sheets: Sequence[Sheet]) -> set[str]:
    """Every word that a selector of these sheets needs."""
    words: set[str] = set()
    for sheet in sheets:
        for _, selectors in _rules_of(sheet.text or ""):
            for selector in selectors:
                words |= selector.needs
    return words


def prune(sheets: Sequence[Sheet], words: frozenset[str]) -> Pruned:
    layers: dict[str, None] = {}
    rules: list[Styled] = []
    at_rules: list[tuple[tuple[str, ...], Rule, str]] = []
    for sheet in sheets:
        for place, condition in enumerate(sheet.conditions):
            if condition.startswith("@layer "):
                layers[_layer_statement(sheet.conditions[:place], condition)] = None
        for rule, selectors in _rules_of(sheet.text or ""):
            if selectors:
                if kept := tuple(text for text, needs in selectors if needs <= words):
                    conditions = sheet.conditions + rule.conditions
                    rules += _styled(conditions, kept, rule.body or "", sheet.url)
            elif rule.body is not None:
                at_rules.append((sheet.conditions + rule.conditions, rule, sheet.url))
            elif rule.prelude.lower().startswith("@layer "):
                layers[_layer_statement(sheet.conditions + rule.conditions, rule.prelude)] = None
    used = _names_in_use(rules, words)
    definitions = [
        (cleaned, text)
        for conditions, rule, base in at_rules
        if (cleaned := _clean_conditions(conditions)) is not None
        and (text := _definition(rule, base, used))
    ]
    return Pruned(list(layers), [_without_unused(rule, used) for rule in rules], definitions)


def _styled(
    conditions: tuple[str, ...], selectors: tuple[str, ...], body: Any, base: str
) -> Iterator[Styled]:
    cleaned = _clean_conditions(conditions)
    selectors = tuple(filter(None, map(_clean_prelude, selectors)))
    if cleaned is None or not selectors:
        return
    declarations = []
    for node in tinycss2.parse_blocks_contents(body, skip_whitespace=True):
        if declaration := clean_declaration(node, base):
            declarations.append(declaration)
        elif node.type in ("qualified-rule", "at-rule") and node.content is not None:
            yield Styled(cleaned, selectors, tuple(declarations))
            declarations = []
            prelude = tinycss2.serialize(node.prelude).strip()
            if node.type == "qualified-rule":
                renamed = ",".join(each.text for each in read_selectors(prelude))
                yield from _styled(conditions, nested_in(selectors, renamed), node.content, base)
            elif (keyword := f"@{node.lower_at_keyword}") in GROUPING_RULES:
                inner = (*conditions, f"{keyword} {prelude}")
                yield from _styled(inner, selectors, node.content, base)
    yield Styled(cleaned, selectors, tuple(declarations))


def _clean_prelude(text: str) -> str | None:
    """A selector, or what follows an at-rule's name; None if it is malformed."""
    tokens = tinycss2.parse_component_value_list(text)
    if any(token.type == "{} block" or token == ";" for token in tokens):
        return None
    return clean_tokens(tokens, "")


def _clean_conditions(conditions: tuple[str, ...]) -> tuple[str, ...] | None:
    """None if what stands under them is never shown."""
    cleaned = []
    for condition in conditions:
        keyword = next(each for each in GROUPING_RULES if condition.lower().startswith(each))
        rest = _clean_prelude(condition[len(keyword) :])
        if rest is None or _PRINT_ONLY.fullmatch(condition):
            return None
        cleaned.append(f"{keyword} {rest}")
    return tuple(cleaned)


def _layer_statement(conditions: tuple[str, ...], statement: str) -> str:
    outer = "".join(f"{each[7:].strip()}." for each in conditions if each.startswith("@layer "))
    names = _clean_prelude(",".join(outer + name.strip() for name in statement[7:].split(",")))
    return f"@layer {names};" if names else ""


def _names_in_use(rules: list[Styled], words: frozenset[str]) -> set[str]:
    """The variables, fonts, animations and ranges of characters that the clip may use."""
    variables: dict[str, list[str]] = {}
    used = {word for word in words if word[:1] in "~+"} | {"+0"}
    for rule in rules:
        for name, value, _ in rule.declarations:
            if name.startswith("--"):
                variables.setdefault(f"~{name.lower()}", []).append(value)
            elif "--" in value or name.startswith(_NAMING_PROPERTIES):
                used |= _names_and_characters(value)
    while reached := used & variables.keys():
        for name in reached:
            used.update(*map(_names_and_characters, variables.pop(name)))
    return used


def _names_and_characters(value: str) -> set[str]:
    value = unescaped(value)
    return names_in(value) | ranges_in(value)


def _without_unused(rule: Styled, used: set[str]) -> Styled:
    return rule._replace(
        declarations=tuple(
            each
            for each in rule.declarations
            if not each.name.startswith("--") or names_in(unescaped(each.name)) <= used
        )
    )


def _definition(rule: Rule, base: str, used: set[str]) -> str | None:
    if rule.prelude.lower() == "@font-face":
        return font_face(rule.body or "", base, used)
    named = _NAMED_AT_RULE.fullmatch(rule.prelude)
    if not named or not names_in(named[2]) <= used:
        return None
    body = clean_tokens(tinycss2.parse_component_value_list(rule.body), base)
    return body and f"{rule.prelude}{{{body}}}"
