"""Reading the price or the stock that one element shows."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from pagequilt.engine.content import read_content
from pagequilt.engine.html.page import Page
from pagequilt.engine.values import Reading, Value, find_value, read_values

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NOT_A_LETTER = re.compile(r"[^a-z]+")
_NAMING = ("id", "class", "itemprop", "data-testid", "data-test", "data-price-type")


@dataclass(frozen=True)
class Fact:
    node: LexborNode  # a text node, for a stock line with no element
    value: Value


def reading_of(page: Page, node: LexborNode) -> Reading:
    return read_values(page, node, read_content(page, node))


def value_in(page: Page, node: LexborNode) -> Value | None:
    known = find_value(reading_of(page, node))
    return known.value if known else None


def names_of(node: LexborNode) -> str:
    """What the shop's markup calls an element, as lower-case words between spaces."""
    named = node.attributes
    names = " ".join(filter(None, map(named.get, _NAMING)))[:300]
    return f" {_NOT_A_LETTER.sub(' ', _WORD_START.sub(' ', names).lower())} "
