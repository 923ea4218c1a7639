"""The words by which a stylesheet and a clip refer to each other.

A word is a tag (`td`), a class (`.card`), an id (`#top`), an attribute's name (`[href`), a name
used in a value (`~--accent`, `~lato`), or a range of 256 characters (`+4` for Cyrillic). A rule
can apply to a clip only if the clip has all the words that the rule needs. Words are in lower
case, since quirks mode ignores case.
"""

import re
from collections.abc import Iterable

_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|(.))", re.S)
_NAME = r"(?:[\w-]|[^\x00-\x7f]|\\[0-9a-fA-F]{1,6}\s?|\\.)+"
_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_SELECTOR_TOKEN = re.compile(
    rf"""[.#:]?{_NAME}|\[\s*({_NAME})?(?:[^\]"']|{_STRING})*+\]|{_STRING}|[(),]""", re.S
)
_VALUE_NAME = re.compile(r"[\w-]+")


def read_selectors(text: str) -> list[tuple[str, frozenset[str]]]:
    """Each selector of a list, with the words that it needs."""
    selectors = []
    words: list[str] = []
    start = depth = 0
    for found in _SELECTOR_TOKEN.finditer(text):
        token = found[0]
        first = token[0]
        if first == "(":
            depth += 1
        elif first == ")":
            depth -= 1
        elif depth or first in ":\"'":
            continue  # what :not() or :is() names need not be there
        elif first == ",":
            selectors.append((text[start : found.start()].strip(), frozenset(words)))
            start, words = found.end(), []
        else:
            word = f"[{found[1]}" if first == "[" else token
            words.append((unescaped(word) if "\\" in word else word).lower())
    selectors.append((text[start:].strip(), frozenset(words)))
    return selectors


def names_in(value: str) -> set[str]:
    return {f"~{name}" for name in _VALUE_NAME.findall(value.lower())}


def ranges_in(text: str) -> set[str]:
    return set() if text.isascii() else range_words({ord(each) >> 8 for each in set(text)})


def range_words(numbers: Iterable[int]) -> set[str]:
    return {f"+{number:x}" for number in numbers}


def unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: found[2] or _character(int(found[1], 16)), text)


def _character(code: int) -> str:
    return chr(code) if code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"
