"""Cutting a stylesheet into rules without reading their declarations.

A clip needs a few of a site's thousands of rules, and parsing all of them takes ten times as long
as this. Nothing here is trusted: whatever is kept gets parsed properly before it is written.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple
from zlib import crc32

import tinycss2

from pagequilt.engine.css.declarations import asset_url
from pagequilt.engine.css.selectors import nested_in, split_selectors
from pagequilt.engine.css.sheets import Sheet

GROUPING_RULES = ("@media", "@supports", "@layer", "@container", "@scope")

_OPAQUE = r"""/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|\\.|url\([^()"']*+\)"""
_PRELUDE = re.compile(rf"""(?:[^{{}};/"'\\u]++|{_OPAQUE}|[/u])*+""", re.S)
_UP_TO_BRACE = re.compile(rf"""(?:[^{{}}/"'\\u]++|{_OPAQUE}|[/u])*+""", re.S)
_IGNORED = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->|\ufeff", re.S)
_IMPORT = re.compile(r"@import", re.I)


class Rule(NamedTuple):
    conditions: tuple[str, ...]  # the at-rules that it stands under, outermost first
    prelude: str
    body: str | None  # None for a statement, such as @import


def split_rules(css: str) -> tuple[Rule, ...]:
    rules = []
    conditions: tuple[str, ...] = ()
    at = 0
    while at < len(css):
        end = _end_of(_PRELUDE, css, at)
        prelude, sign = _IGNORED.sub("", css[at:end]).strip(), css[end : end + 1]
        at = end + 1
        if sign == "}":
            conditions = conditions[:-1]
        elif sign != "{":
            if prelude.startswith("@"):
                rules.append(Rule(conditions, prelude, None))
        elif prelude.lower().startswith(GROUPING_RULES):
            if prelude.lower() == "@layer":
                prelude = _anonymous_layer(f"{len(css)} {css[at : at + 200]} {at}")
            if prelude.lower().startswith("@layer"):
                rules.append(Rule(conditions, prelude, None))  # its place sets its priority
            conditions += (prelude,)
        else:
            end = _closing_brace(css, at)
            rules.append(Rule(conditions, prelude, css[at:end]))
            at = end + 1
    return tuple(rules)


def unnested(rules: Iterable[Rule]) -> Iterator[tuple[tuple[str, ...], str, str]]:
    """The conditions, selectors and declarations of each style rule, nested ones included."""
    for conditions, prelude, body in rules:
        if body is not None and not prelude.startswith("@"):
            yield from _unnested(conditions, prelude, body)


def _unnested(
    conditions: tuple[str, ...], selectors: str, body: str
) -> Iterator[tuple[tuple[str, ...], str, str]]:
    start = at = 0
    while "{" in body and (end := _end_of(_PRELUDE, body, at)) < len(body):
        if body[end] == "{":
            yield conditions, selectors, body[start:at]
            prelude, closing = _IGNORED.sub("", body[at:end]).strip(), _closing_brace(body, end + 1)
            inner = body[end + 1 : closing]
            if prelude.lower().startswith(GROUPING_RULES):
                yield from _unnested((*conditions, prelude), selectors, inner)
            elif not prelude.startswith("@"):
                parents = [each.text for each in split_selectors(selectors)]
                yield from _unnested(conditions, ",".join(nested_in(parents, prelude)), inner)
            start, end = closing + 1, closing
        at = min(end + 1, len(body))
    yield conditions, selectors, body[start:]


def import_statements(rules: Iterable[Rule]) -> list[str]:
    """What follows each `@import` that counts: those before the first rule."""
    opening = takewhile(lambda rule: rule.body is None, rules)
    return [rule.prelude[7:] for rule in opening if _IMPORT.match(rule.prelude)]


def layers_before_imports(rules: Iterable[Rule]) -> str:
    """The statements that rank a sheet's layers ahead of those in its imports."""
    opening = takewhile(lambda rule: rule.body is None and not _IMPORT.match(rule.prelude), rules)
    return "".join(f"{rule.prelude};" for rule in opening if rule.prelude[:6].lower() == "@layer")


def imported(sheet: Sheet, statement: str) -> Sheet | None:
    """The sheet that one of this sheet's import statements names."""
    return _imported(sheet.url, sheet.conditions, statement)


@lru_cache(maxsize=128)  # every page of a site asks the same
def _imported(base: str, outer: tuple[str, ...], statement: str) -> Sheet | None:
    tokens = tinycss2.parse_component_value_list(statement.strip())
    target = tokens[0] if tokens else None
    if target is not None and target.type == "function":
        target = next((each for each in target.arguments if each.type == "string"), None)
    url = target and target.type in ("url", "string") and asset_url(base, target.value)
    if not url or not url.startswith("http"):
        return None
    conditions, media = list(outer), []
    for token in tokens[1:]:
        if token.type == "ident" and token.lower_value == "layer":
            conditions.append(_anonymous_layer(url))
        elif token.type == "function" and token.lower_name == "layer":
            conditions.append(f"@layer {tinycss2.serialize(token.arguments)}")
        elif token.type == "function" and token.lower_name == "supports":
            conditions.append(f"@supports ({tinycss2.serialize(token.arguments)})")
        else:
            media.append(token)
    if query := tinycss2.serialize(media).strip():
        conditions.append(f"@media {query}")
    return Sheet(url.partition("#")[0], None, tuple(conditions))


def _anonymous_layer(origin: str) -> str:
    """With a name, it keeps its rank wherever its rules are written out."""
    return f"@layer unnamed-{crc32(origin.encode(errors='replace')):x}"


def _closing_brace(css: str, at: int) -> int:
    depth = 1
    while (at := _end_of(_UP_TO_BRACE, css, at)) < len(css):
        depth += 1 if css[at] == "{" else -1
        if not depth:
            break
        at += 1
    return at


def _end_of(pattern: re.Pattern[str], css: str, at: int) -> int:
    found = pattern.match(css, at)
    assert found  # both patterns match the empty string
    return found.end()
