"""The words by which a stylesheet and a clip refer to each other.

A word is a tag (`td`), a class (`.card`), an id (`#top`), an attribute's name (`[href`), a name
used in a value (`~--accent`, `~lato`), or a range of 256 characters (`+4` for Cyrillic). A rule
can apply to a clip only if the clip has all the words that the rule needs. Words are in lower
case, since quirks mode ignores case.
"""

import re
from collections.abc import Container, Iterable
from typing import NamedTuple

from pagequilt.engine.clipping.allowed import RENAMED_TAGS
from pagequilt.engine.css.selectors import character, split_selectors, word_of

_FORM = re.compile(r"(?<![^\s,>+~(])form(?![\w-])")
_CANVAS = re.compile(r"(?<![^\s,>+~(])canvas(?![\w-])")
_ANY_LINK = re.compile(r"\[href\]|(?<![:\\]):(?:any-)?link(?![\w-])")
_HOST = re.compile(r":host(?![\w-])(?:\(((?![a-zA-Z])[^()]*)\))?")
_SLOTTED = re.compile(r"(?:slot)?::slotted\(([^()]*)\)")
_OUTWARD = re.compile(r"""\[href[\^*]=["']?(?:https?:?/*|:?//)["'\]]""")
_RANGE = re.compile(r"\+[0-9a-f]{1,4}")
_ADDED_BY_BROWSERS = "…‐‘’“”„•"
_VALUE_NAME = re.compile(r"(?<![\w.#-])(?:--|[^\W\d])[\w-]*")


class Selector(NamedTuple):
    text: str
    needs: frozenset[str]


def read_selectors(text: str) -> tuple[Selector, ...]:
    """Each selector of a list, as it applies to a clip, with the words that it needs."""
    if "form" in text:
        text = _FORM.sub(RENAMED_TAGS["form"], text)
    if "canvas" in text:
        text = _CANVAS.sub("img:where([data-pq-drawing])", text)
    text = _ANY_LINK.sub(":is([href],[data-pq-inert])", text)
    if ":host" in text or "::slotted" in text:
        text = _SLOTTED.sub(r"slot>\1", _HOST.sub(lambda host: f":scope{host[1] or ''}", text))
    return tuple(Selector(each.text, _needs(each.tokens)) for each in split_selectors(text))


def _needs(tokens: list[str]) -> frozenset[str]:
    # Every link of a clip is absolute, so none may be styled as leaving the site.
    words = (token if _OUTWARD.match(token) else word_of(token) for token in tokens)
    return frozenset(word.lower() for word in words if word)


def names_in(value: str) -> set[str]:
    return {f"~{name}" for name in _VALUE_NAME.findall(value.lower())}


def ranges_in(text: str) -> set[str]:
    return set() if text.isascii() else range_words({ord(each) >> 8 for each in set(text)})


def range_words(numbers: Iterable[int]) -> set[str]:
    return {f"+{number:x}" for number in numbers}


def characters_of(words: str) -> set[str]:
    """Every character in a clip's ranges, in both cases, since a stylesheet can change that."""
    numbers = [0, *(int(word[1:], 16) for word in words.split(" ") if _RANGE.fullmatch(word))]
    text = "".join(character(number << 8 | low) for number in numbers for low in range(256))
    return {*text, *text.upper(), *text.lower(), *_ADDED_BY_BROWSERS}


def significant_words(words: str, selected_on: Container[str]) -> str:
    """Those of a clip's words that make a difference to sheets which select on the given ones."""
    return " ".join(word for word in words.split(" ") if word in selected_on or word[:1] in "~+")
