"""What stands around a list and only looks like more of it: pagers, legends and controls."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Literal

from pagequilt.engine.html.images import Attributes

Furniture = Literal["pager", "legend", "controls"]

_PAGER_NAME = re.compile(r"(?<!has-)(?<!with-)(?:pager|paginat|paging|page-?(?:numbers|nav))")
_LEGEND_NAME = re.compile(r"(?<!has-)(?<!with-)legend(?![a-z])")
_CONTROLS = frozenset({"nav", "select", "menu", "fieldset"})
_CONTROL_ROLES = frozenset({"navigation", "tablist", "toolbar", "menu", "menubar"})
_LEGEND_TITLE = re.compile(r"(?:legend[ae]?|légende|leyenda|key(?: to \w+)?) ?:?", re.I)
_TURN = (
    "next|prev|previous|older|newer|first|last|weiter|zurück|nächste|vorherige|suivante?"
    "|précédente?|siguiente|anterior|successiva|precedente|próxima|volgende|vorige"
    "|далее|назад|下一页|上一页|次へ|前へ"
)
_MOST_PAGER_WORDS = 5  # first, previous, next, last, and "page 1 of 9"
_PAGE = "page|seite|página|pagina|страница"
_ARROWS = "«»‹›<>←→"
_TURNS_PAGE = re.compile(
    rf"""(?ix)
    [{_ARROWS}\s]* (?:{_TURN}) (?:\s(?:{_PAGE}|posts|entries|\d+))? [{_ARROWS}\s]*
    | (?:{_PAGE}) \s\d+ (?:\s?(?:of|von|de|sur|di|van|из|/)\s?\d+)
    | [{_ARROWS}]+
    """
)
_PAGE_NUMBER = re.compile(rf"(?:(?:{_PAGE}) )?\d{{1,4}}(?: ?\(current\))?|…|\.\.\.", re.I)


def furniture_named(tag: str, attributes: Attributes) -> Furniture | None:
    """What the markup says that an element is."""
    names = f"{attributes.get('class')} {attributes.get('id')} {attributes.get('aria-label')}"
    if _PAGER_NAME.search(names := names.lower()):
        return "pager"
    if _LEGEND_NAME.search(names):
        return "legend"
    is_control = tag in _CONTROLS or attributes.get("role") in _CONTROL_ROLES
    return "controls" if is_control or "breadcrumb" in names else None


def reads_as_pager(texts: Sequence[str]) -> bool:
    """For entries that the markup calls a pager, which may be in any language."""
    worded = [
        text
        for text in texts
        if not _PAGE_NUMBER.fullmatch(text) and not _TURNS_PAGE.fullmatch(text)
    ]
    return len(worded) <= _MOST_PAGER_WORDS and all(
        len(text) < 20 and "\n" not in text for text in worded
    )


def is_legend_title(text: str) -> bool:
    return len(text) < 30 and bool(_LEGEND_TITLE.fullmatch(text))


def pager_length(texts: Iterable[str]) -> int:
    """How many of the first entries make a pager. Numbers alone may well be what is listed."""
    run = list(takewhile(lambda t: _PAGE_NUMBER.fullmatch(t) or _TURNS_PAGE.fullmatch(t), texts))
    return len(run) if any(map(_TURNS_PAGE.fullmatch, run)) else 0
