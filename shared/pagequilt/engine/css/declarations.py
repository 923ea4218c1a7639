"""CSS declarations, rewritten so that every URL in them is absolute and easy to find again."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import tinycss2

from pagequilt.web.urls import MAX_URL_LENGTH, is_web_url, resolve

_EMBEDDED = re.compile(r"data:(?:image/|font/|application/(?:x-)?(?:font|octet))", re.I)
_UNSAFE_IN_URL = re.compile(r"""[\x00-\x20'"\\<>]""")
_SCRIPTING_PROPERTIES = frozenset({"behavior", "-ms-behavior", "-moz-binding"})
_REFUSED_FUNCTIONS = frozenset({"expression", "src", "image", "element", "-moz-element"})
_BRACKETS = {"() block": ("(", ")"), "[] block": ("[", "]"), "{} block": ("{", "}")}
_NEEDS_PARSING = re.compile(r"url|image[-(]|src|expression|element|behavior|binding|[\\@]", re.I)


class Declaration(NamedTuple):
    name: str
    value: str
    important: bool = False

    def __str__(self) -> str:
        return f"{self.name}:{self.value}{'!important' if self.important else ''}"


class _RefusedError(Exception):
    """The value is malformed, or could load something."""


def asset_url(base: str, reference: str) -> str | None:
    """A web or embedded image or font, in a form that can stand between any quotes."""
    reference = reference.strip()
    if _EMBEDDED.match(reference):
        url: str | None = reference.replace("\n", "")
    else:
        url = resolve(base, reference) if reference else None
        if url and not (is_web_url(url) and len(url) <= MAX_URL_LENGTH):
            return None
    return url and _percent_encoded(url)


def clean_style(style: str, base: str) -> str:
    """The value of a style attribute. Single quotes in the result enclose URLs only."""
    if "'" not in style and not _NEEDS_PARSING.search(style):
        return style
    parsed = tinycss2.parse_blocks_contents(style)
    return ";".join(str(each) for node in parsed if (each := clean_declaration(node, base)))


def clean_declaration(node: Any, base: str) -> Declaration | None:
    if node.type != "declaration" or node.lower_name in _SCRIPTING_PROPERTIES:
        return None
    value = clean_tokens(node.value, base)
    if value is None:
        return None
    name = node.name if node.name.startswith("--") else node.lower_name
    return Declaration(_identifier(name), value, node.important)


def clean_tokens(tokens: Iterable[Any], base: str) -> str | None:
    try:
        return _encodable(_written(tokens, base).strip())
    except (_RefusedError, RecursionError):
        return None


def _written(tokens: Iterable[Any], base: str, *, strings_are_urls: bool = False) -> str:
    parts = []
    for token in tokens:
        kind = token.type
        if kind == "whitespace":
            parts.append(" ")
        elif kind == "url" or (kind == "string" and strings_are_urls):
            parts.append(_url(token.value, base))
        elif kind == "function":
            if strings_are_urls and token.lower_name in ("var", "attr", "env"):
                raise _RefusedError  # it would bring a URL that we never saw
            parts.append(_function(token, base))
        elif kind in _BRACKETS:
            opening, closing = _BRACKETS[kind]
            parts.append(opening + _written(token.content, base) + closing)
        elif kind in ("error", "at-keyword") or (kind == "literal" and token.value == "\\"):
            raise _RefusedError
        elif kind == "comment":
            parts.append("/**/")  # without it, the tokens on either side could join
        else:
            parts.append(_without_single_quotes(token))
    return "".join(parts)


def _function(token: Any, base: str) -> str:
    name = token.lower_name
    if name in _REFUSED_FUNCTIONS:
        raise _RefusedError
    if name == "url":
        strings = [each.value for each in token.arguments if each.type == "string"]
        return _url(strings[0] if strings else "", base)
    arguments = _written(token.arguments, base, strings_are_urls=name.endswith("image-set"))
    return f"{_identifier(token.name)}({arguments})"


def _url(reference: str, base: str) -> str:
    if reference.startswith("#"):
        return f"url('{_percent_encoded(reference)}')"
    return f"url('{asset_url(base, reference) or 'data:,'}')"


def _percent_encoded(url: str) -> str:
    return _UNSAFE_IN_URL.sub(lambda found: f"%{ord(found[0]):02X}", url)


def _identifier(name: str) -> str:
    return _encodable(tinycss2.serialize_identifier(name)).replace("\\'", "\\27 ")


def _encodable(text: str) -> str:
    """A CSS escape can name half of a surrogate pair."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _without_single_quotes(token: Any) -> str:
    text: str = token.serialize()
    return text.replace("'" if token.type == "string" else "\\'", "\\27 ")
