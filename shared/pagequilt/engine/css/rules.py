"""Cutting a stylesheet into rules without reading their declarations.

A clip needs a few of a site's thousands of rules, and parsing all of them takes ten times as long
as this. Nothing here is trusted: whatever is kept gets parsed properly before it is written.
"""

import re
from typing import NamedTuple

import tinycss2

from pagequilt.engine.css.declarations import asset_url
from pagequilt.engine.css.sheets import Sheet
from pagequilt.engine.css.vocabulary import Selector, read_selectors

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
    selectors: tuple[Selector, ...] = ()  # none for an at-rule


# The blocks of one page, and their later versions, are styled from the same sheets. The cache is
# bounded by size, since it counts against the memory cap of the worker's next page.
_CACHED_CHARACTERS = 2_000_000
_recent: dict[str, tuple[Rule, ...]] = {}


def split_rules(css: str) -> tuple[Rule, ...]:
    rules = _recent[css] = _recent.pop(css, ()) or _split(css)
    while len(_recent) > 200 or sum(map(len, _recent)) > _CACHED_CHARACTERS:
        del _recent[next(iter(_recent))]
    return rules


def _split(css: str) -> tuple[Rule, ...]:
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
            if prelude.lower().startswith("@layer"):
                rules.append(Rule(conditions, prelude, None))  # its place sets its priority
            conditions += (prelude,)
        else:
            end = _closing_brace(css, at)
            selectors = () if prelude.startswith("@") else read_selectors(prelude)
            rules.append(Rule(conditions, prelude, css[at:end], selectors))
            at = end + 1
    return tuple(rules)


def imports_of(sheet: Sheet) -> list[Sheet]:
    """The sheets that this one imports, which come before it in the cascade."""
    if not sheet.text or not _IMPORT.search(sheet.text):
        return []
    found = []
    for rule in split_rules(sheet.text):
        if rule.body is not None:
            break
        if _IMPORT.match(rule.prelude) and (imported := _imported(sheet, rule.prelude[7:])):
            found.append(imported)
    return found


def _imported(sheet: Sheet, statement: str) -> Sheet | None:
    tokens = tinycss2.parse_component_value_list(statement.strip())
    target = tokens[0] if tokens else None
    if target is not None and target.type == "function":
        target = next((each for each in target.arguments if each.type == "string"), None)
    url = target and target.type in ("url", "string") and asset_url(sheet.url, target.value)
    if not url or not url.startswith("http"):
        return None
    conditions, media = list(sheet.conditions), []
    for token in tokens[1:]:
        if token.type == "ident" and token.lower_value == "layer":
            conditions.append("@layer")
        elif token.type == "function" and token.lower_name == "layer":
            conditions.append(f"@layer {tinycss2.serialize(token.arguments)}")
        elif token.type == "function" and token.lower_name == "supports":
            conditions.append(f"@supports ({tinycss2.serialize(token.arguments)})")
        else:
            media.append(token)
    if query := tinycss2.serialize(media).strip():
        conditions.append(f"@media {query}")
    return Sheet(url.partition("#")[0], None, tuple(conditions))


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
