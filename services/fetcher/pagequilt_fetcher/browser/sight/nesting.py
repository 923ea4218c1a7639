"""Which nestings survive HTML's parser.

Scripts, frames and shadow roots build trees that markup cannot express, such as a link in a link.
Written out as they are, they would be read back in another shape.
"""

import re

from pagequilt.engine.html.outline import HEADINGS
from pagequilt_fetcher.browser.sight.snapshot import TEXT, Document


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


VOID = _names(
    "area base basefont bgsound br col embed hr img input keygen link meta param source track wbr"
)
IN_HEAD = _names("base link meta script style title")
CLOSES_P = HEADINGS | _names(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption "
    "figure footer form header hgroup hr li main menu nav ol p pre search section summary table ul"
)
_SECTIONS = _names("thead tbody tfoot")
_TABLE_CHILDREN = {
    "table": _SECTIONS | {"caption", "colgroup", "tr"},
    "colgroup": _names("col"),
    "tr": _names("td th"),
} | dict.fromkeys(_SECTIONS, _names("tr"))
TABLE_FRAME = frozenset(_TABLE_CHILDREN)  # these hold no content of their own
TABLE_PARTS = frozenset().union(*_TABLE_CHILDREN.values())
_LEAVES_DRAWING = HEADINGS | _names(
    "b big blockquote body br center code dd div dl dt em embed font head hr i img li listing menu "
    "meta nobr ol p pre ruby s small span strike strong sub sup table tt u ul var"
)
_HOLDS_HTML = _names("foreignobject desc title mi mo mn ms mtext")
_STAND_INS = {"xmp": "pre", "plaintext": "pre", "listing": "pre", "image": "img"} | dict.fromkeys(
    ("html", "head", "body", "frameset", "frame", "iframe"), "div"
)
_WRITABLE = re.compile(r"[a-z][^\s/>\0]*")

# What is open around an element, as bits.
LINK, FORM, BUTTON, NOBR, ITEM, TERM, SELECT, DRAWING = (1 << bit for bit in range(8))
_OPENS = {
    "a": LINK,
    "form": FORM,
    "button": BUTTON,
    "nobr": NOBR,
    "li": ITEM,
    "dd": TERM,
    "dt": TERM,
    "select": SELECT,
    "svg": DRAWING,
    "math": DRAWING,
}
_SHIELDS = (
    dict.fromkeys(CLOSES_P - {"address", "div", "p", "dialog", "search"}, ITEM | TERM)
    | dict.fromkeys(("td", "th", "caption"), LINK | BUTTON | NOBR | ITEM | TERM)
    | dict.fromkeys(_HOLDS_HTML, DRAWING)
)
_OPTIONS = {"select": ("option", "optgroup"), "optgroup": ("option",)}
_RUBY = _names("rb rp rt rtc")


def name_for(tag: str, parent: str, around: int) -> str:
    """The name under which the parser will leave an element where it is; "" to unwrap it."""
    if around & DRAWING:
        return "g" if tag in _LEAVES_DRAWING or not _WRITABLE.fullmatch(tag) else tag
    if around & SELECT:
        return tag if tag in _OPTIONS.get(parent, ()) else ""
    if tag == "slot":
        return ""
    if tag in TABLE_PARTS:
        return tag if tag in _TABLE_CHILDREN.get(parent, ()) else "div"
    if around & _OPENS.get(tag, 0) or (tag in HEADINGS and parent in HEADINGS):
        return "div" if tag in CLOSES_P else "span"
    if tag in _RUBY and parent != "ruby":
        return "span"
    if parent == "option" and tag in ("option", "optgroup"):
        return "span"
    return _STAND_INS.get(tag, tag) if _WRITABLE.fullmatch(tag) else "span"


def opened_by(name: str, around: int) -> int:
    if around & DRAWING:
        return around & ~DRAWING if name in _HOLDS_HTML else around
    return around & ~_SHIELDS.get(name, 0) | _OPENS.get(name, 0)


def is_sound_table(document: Document, node: int) -> bool:
    """Whether it holds nothing that the parser would move out, bar what shows nothing."""
    allowed = _TABLE_CHILDREN[document.tags[node]]
    for child in document.children(node):
        tag = document.tags[child]
        if tag in allowed:
            is_sound = tag not in TABLE_FRAME or is_sound_table(document, child)
        elif tag == TEXT:
            is_sound = not document.text(child).strip(" \t\n\r\f")
        else:
            is_empty_form = tag == "form" and document.ends[child] == child + 1
            is_sound = document.places[child] < 0 and tag in (
                "input",
                "script",
                "style",
                "template",
            )
            is_sound = is_sound or is_empty_form or tag[0] in "#:"
        if not is_sound:
            return False
    return True
