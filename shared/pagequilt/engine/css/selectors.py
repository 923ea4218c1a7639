"""Taking selectors apart: into a list's members, their words and their specificity.

A word is a tag (`td`), a class (`.card`), an id (`#top`) or an attribute's name (`[href`).
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|(.))", re.S)
_NAME = r"(?:[\w-]++|[^\x00-\x7f]|\\[0-9a-fA-F]{1,6}\s?|\\.)+"
_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_TOKEN = re.compile(
    rf"""(?:[.#]|::?)?{_NAME}|\[\s*({_NAME})?(?:[^\]"']|{_STRING})*+\]|{_STRING}|[(),]|[\s>+~]+""",
    re.S,
)
_COUNT_AS_THEIR_ARGUMENT = (":is", ":not", ":has")

Specificity = tuple[int, int, int]


class Selector(NamedTuple):
    text: str
    # Its simple selectors and combinators, without what stands in brackets, as in `:not()`.
    tokens: list[str]


def split_selectors(text: str) -> Iterator[Selector]:
    tokens: list[str] = []
    start = depth = 0
    for found in _TOKEN.finditer(text):
        token = found[0]
        if token in "()":
            depth += 1 if token == "(" else -1
        elif token == "," and not depth:
            yield Selector(text[start : found.start()].strip(), tokens)
            start, tokens = found.end(), []
        elif not depth and (tokens or not token.isspace()):
            tokens.append(token)
    if tokens and tokens[-1].isspace() and text[-1].isspace():
        tokens.pop()
    yield Selector(text[start:].strip(), tokens)


def is_combinator(token: str) -> bool:
    return token[0] in ">+~" or token[0].isspace()


def word_of(token: str) -> str | None:
    """What an element must have for this token to match; None if that is no word."""
    if token[0] in ":\"'" or is_combinator(token):
        return None
    if token[0] == "[":
        name = _TOKEN.match(token)
        token = f"[{name and name[1]}"
    word = unescaped(token) if "\\" in token else token
    return word if word[0] in ".#" else word.lower()


def nested_in(parents: Sequence[str], prelude: str) -> tuple[str, ...]:
    """The selectors of a nested rule, as they would be written outside its parent."""
    parent = f":is({','.join(parents)})"
    return tuple(
        text.replace("&", parent) if "&" in text else f"{parent} {text}"
        for text, _ in split_selectors(prelude)
    )


def specificity(selector: str) -> Specificity:
    # For each open bracket: its function, the best of its finished arguments, and the next.
    stack = [("", (0, 0, 0), [0, 0, 0])]
    last = ""
    for found in _TOKEN.finditer(selector):
        token = found[0]
        function, best, counts = stack[-1]
        if token == "(":
            counts[1] -= last in (*_COUNT_AS_THEIR_ARGUMENT, ":where")
            stack.append((last, (0, 0, 0), [0, 0, 0]))
        elif token == ",":
            stack[-1] = function, max(best, (counts[0], counts[1], counts[2])), [0, 0, 0]
        elif token == ")" and len(stack) > 1:
            stack.pop()
            if function in _COUNT_AS_THEIR_ARGUMENT:
                for place, count in enumerate(max(best, tuple(counts))):
                    stack[-1][2][place] += count
        elif token[0] not in ")\"'" and not is_combinator(token):
            counts[0 if token[0] == "#" else 1 if token[0] in ".[:" else 2] += 1
        last = token.lower()
    ids, classes, tags = stack[0][2]
    return ids, classes, tags


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: found[2] or character(int(found[1], 16)), text)


def character(code: int) -> str:
    return chr(code) if code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"
