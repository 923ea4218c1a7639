"""The languages that filters are written in."""

import json
import re
from functools import lru_cache

import jsonpath
from lxml import etree

from pagequilt.engine.html.page import SelectorError, check_syntax
from pagequilt.records.imports import Filter

_QUOTED = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_CONTAINS = re.compile(rf":(?:-soup-)?contains(-own)?\(\s*({_QUOTED}|[^()'\"]*)\s*\)")
_AS_TEXT = re.compile(r"(?:string|normalize-space|string-join)\((.*?)(?:,\s*" + _QUOTED + r")?\)")
_JQ_VALUE = r'"[^"\\]*"|-?\d+(?:\.\d+)?|true|false|null'
_JQ_STEP = re.compile(
    r"\s*\|?\s*(?:\.?\[(?P<index>-?\d+|-?\d*:-?\d*|\"[^\"\\]*\"|)\]|\.(?P<key>[A-Za-z_]\w*|\"[^\"\\]*\")"
    rf"|select\(\s*(?P<field>(?:\.[A-Za-z_]\w*)+)\s*(?P<test>(?:[=!]=|[<>]=?)\s*(?:{_JQ_VALUE}))\s*\)"
    r"|\.(?=\s*(?:\||$)))\??"
)


def css_of(written: str) -> str:
    """With Soup Sieve's tests of text as Lexbor's, which look at an element's own text only."""

    def translated(found: re.Match[str]) -> str:
        text = found[2] if found[2][:1] in "'\"" else json.dumps(found[2], ensure_ascii=False)
        own = f":lexbor-contains({text})"
        return own if found[1] else f":is({own}, :has({own}))"

    return _CONTAINS.sub(translated, written)


def xpath_of(written: str) -> str:
    """Without a call around it that only turns the elements into text."""
    while call := _AS_TEXT.fullmatch(written.strip()):
        written = call[1]
    return written


def jsonpath_of(each: Filter) -> tuple[str, str]:
    """A JSONPath, and the rest of a jq program, which computes and so is not run."""
    if each.kind == "jsonpath":
        return each.expression, ""
    program, path, at = each.expression.strip(), "$", 0
    while step := _JQ_STEP.match(program, at):
        if step["test"] and not path.endswith("[*]"):
            break
        if step["test"]:
            path = f"{path.removesuffix('[*]')}[?(@{step['field']} {step['test']})]"
        elif step["key"]:
            path += '["{}"]'.format(step["key"].strip('"'))
        elif step["index"] is not None:
            path += f"[{step['index'] or '*'}]"
        at = step.end()
    rest = program[at:].strip()
    # In ".a, .b" or ".a + .b", the path so far is not all that the program reads.
    return (path if rest.startswith("|") or not rest else "$"), rest


def alternatives(each: Filter) -> list[Filter]:
    """What a list such as "#price, #stock" names, one by one."""
    separator = {"css": ",", "xpath": "|"}.get(each.kind)
    if separator is None or each.skip or each.most:
        return [each]
    parts, depth = [""], 0
    for token in re.findall(rf"{_QUOTED}|\\.|.", each.expression, re.S):
        depth += (token in ("(", "[")) - (token in (")", "]"))
        if token == separator and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return [each.model_copy(update={"expression": part.strip()}) for part in parts]


@lru_cache(maxsize=4096)  # the watches of one site share their filters
def complaint_about(each: Filter) -> str | None:
    """None if it can be evaluated."""
    try:
        if each.kind == "css":
            check_syntax([css_of(each.expression)])
        elif each.kind == "xpath":
            etree.XPath(xpath_of(each.expression))
        elif each.kind in ("jsonpath", "jq"):
            jsonpath.compile(jsonpath_of(each)[0])
        elif each.kind == "pattern":
            re.compile(each.expression)
    except (SelectorError, etree.XPathError, jsonpath.JSONPathError, re.error, ValueError):
        names = {"css": "CSS selector", "xpath": "XPath 1.0", "pattern": "regular expression"}
        return f"It is not a valid {names.get(each.kind, 'JSONPath')}."
    return None
